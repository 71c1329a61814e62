#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "iceberg/append_files.h"
#include "iceberg/data_file_writer.h"
#include "iceberg/metadata_file.h"
#include "index/fields.h"
#include "index/lookup.h"
#include "index/maintenance.h"
#include "index/writer.h"
#include "unit/index/memory_store.h"

namespace tarn::testing {

inline constexpr int kIp = 1, kHost = 2, kSha = 3, kUid = 4, kMessage = 5;

/// Texts by field id. A column is NULL in the rows after its last.
using Cells = std::map<int, std::vector<std::string>>;
/// Files are numbered in the order in which they were added.
using Numbers = std::set<std::size_t>;

inline iceberg::Schema IndicatorSchema() {
  return {.fields = {{kIp, "ip"}, {kHost, "host"}, {kSha, "sha256"}, {kUid, "uid"}, {kMessage, "message"}}};
}

/// A table of real Parquet files, with a field of each scheme.
struct IndexedTable {
  iceberg::TableMetadata& metadata() { return version.metadata; }

  /// Writes files as one commit does, each in `row_groups` row groups.
  std::vector<iceberg::DataFile> Write(const std::vector<Cells>& contents, bool indexed = true,
                                       std::size_t row_groups = 1) {
    const iceberg::DataFileFormat format(metadata(), metadata().schema());
    index::IndexWriter writer(*store, metadata(), writer_memory);
    std::vector<iceberg::DataFile> written;
    for (const Cells& cells : contents) {
      iceberg::DataFileWriter file(*store, format, {}, indexed ? writer.Watch() : nullptr);
      std::size_t rows = row_groups;
      for (const auto& [id, texts] : cells) rows = std::max(rows, texts.size());
      for (std::size_t group = 0; group < row_groups; ++group)
        WriteRows(file, cells, rows * group / row_groups, rows * (group + 1) / row_groups);
      file.Finish();
      files.push_back(written.emplace_back(file.Commit()));
    }
    writer.Flush();
    return written;
  }

  void Append(const std::vector<iceberg::DataFile>& written) {
    iceberg::AppendFiles append(*store, metadata());
    for (const iceberg::DataFile& file : written) append.Add(file);
    version = append.Prepare(version);
    append.Settle(iceberg::CommitOutcome::kCommitted);
  }

  /// The files that a scan would still read.
  Numbers Kept(const index::Probe& probe) {
    std::vector<iceberg::ScanTask> tasks;
    tasks.reserve(files.size());
    for (std::size_t number = 0; number < files.size(); ++number)
      tasks.push_back({files[number], static_cast<std::int64_t>(number)});
    bytes_read = index::SkipFiles(*store, metadata(), probe, tasks);
    Numbers kept;
    for (const iceberg::ScanTask& task : tasks) kept.insert(task.sequence_number);
    return kept;
  }

  std::vector<storage::ObjectInfo> Objects() { return store->List(index::FolderOf(metadata())); }
  index::Health Check(index::Depth depth = index::Depth::kData) {
    return index::Check(*store, metadata(), depth);
  }

  std::unique_ptr<MemoryStore> store = std::make_unique<MemoryStore>();
  iceberg::TableVersion version = iceberg::WriteTableVersion(
      *store,
      iceberg::NewTableMetadata("/table", IndicatorSchema(), {},
                                {{index::kEnabledProperty, "true"}, {index::kWordsProperty, "message"}}),
      nullptr);
  std::vector<iceberg::DataFile> files;
  std::int64_t bytes_read = 0;
  std::size_t writer_memory = index::IndexWriter::kUsualMemory;

 private:
  void WriteRows(iceberg::DataFileWriter& file, const Cells& cells, std::size_t first, std::size_t end) {
    constexpr std::size_t kBatchRows = 512;
    for (std::size_t start = first; start < end; start += kBatchRows) {
      for (int leaf = 0; const iceberg::Field& field : metadata().schema().fields) {
        const auto texts = cells.find(field.id);
        std::vector<std::int16_t> levels;
        std::vector<parquet::ByteArray> values;
        for (std::size_t row = start; row < std::min(end, start + kBatchRows); ++row) {
          levels.push_back(texts != cells.end() && row < texts->second.size() ? 1 : 0);
          if (levels.back() == 1) values.emplace_back(texts->second[row]);
        }
        file.Write(leaf++, {std::ssize(levels), levels.data(), nullptr, values.data()});
      }
    }
    file.EndRowGroup();
  }
};

inline index::Probe Equals(int field, std::vector<std::string> values) {
  return {index::Probe::Op::kEquals, {field}, std::move(values)};
}

}  // namespace tarn::testing
