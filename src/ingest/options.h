#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "base/cancel.h"
#include "base/limits.h"

namespace tarn::ingest {

/// The `tables` section of tarn.yml: how a new log table is laid out.
struct TableOptions {
  bool daily_partitions = false;
  std::size_t target_file_size = 128 * kMiB;
  std::string compression = "zstd";
};

/// The `ingest` section of tarn.yml, and what ingest needs of the others.
struct Options {
  std::size_t memory = kGiB;
  std::size_t threads = 0;  ///< 0 is one a core.
  /// A commit follows the first file that ends after this many bytes of logs, counted after decompression.
  std::size_t commit_every = 16 * kGiB;
  std::filesystem::path scratch_folder;
  TableOptions tables;
  Limits limits;
};

struct Progress {
  std::int64_t files_done = 0;
  std::int64_t files_total = 0;
  std::int64_t bytes_done = 0;  ///< As stored, before decompression.
  std::int64_t bytes_total = 0;
  std::int64_t records_read = 0;
  std::int64_t records_written = 0;
};

struct Request {
  std::string source;
  /// Files, folders, globs, s3:// locations, or "-" for standard input.
  std::vector<std::string> paths;
  /// The field order of delimited files that have no header, as a header would give it.
  std::string fields;
  /// Called a few times a second on the calling thread.
  std::function<void(const Progress&)> on_progress;
  const CancelToken* cancel = nullptr;
};

struct FileNote {
  std::string file;
  std::string text;
};

struct ReasonCount {
  std::string reason;
  std::int64_t records = 0;
};

/// `records = stored + quarantined + dropped + duplicates`. Skipped and failed files add no records.
struct Summary {
  std::string table;
  std::int64_t files = 0;  ///< All that were found, skipped and failed ones too.
  std::int64_t skipped_files = 0;
  std::int64_t failed_files = 0;
  std::int64_t records = 0;
  std::int64_t stored = 0;
  std::int64_t quarantined = 0;
  std::int64_t dropped = 0;
  std::int64_t duplicates = 0;

  std::int64_t bytes_read = 0;  ///< After decompression.
  std::int64_t data_files = 0;
  std::int64_t data_bytes = 0;
  std::vector<FileNote> failures;
  std::vector<FileNote> warnings;
  std::vector<ReasonCount> quarantine_reasons;  ///< The commonest first.
};

struct SourceInfo {
  std::string name;
  std::string description;
};

}  // namespace tarn::ingest
