#pragma once

#include <nlohmann/json.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "catalog/warehouse.h"
#include "iceberg/data_file.h"
#include "ingest/ingest.h"
#include "support/temp_dir.h"

namespace tarn::testing {

using Json = nlohmann::json;

/// A source of JSON records with a time `t` and a number `n`.
inline constexpr const char* kJsonSource = R"(
name: events
format: {type: json, records: Records, not_events: {has_field: digest}}
columns:
  ts: {from: t, type: timestamp}
  n: {from: n, type: long}
  text: text
)";

/// The same as lines.
inline constexpr const char* kLineSource = R"(
name: events
format:
  type: delimited
  absent: "-"
  quoted: true
  comment: "#"
  header: true
  layouts: [{name: usual, first_field: "17*", fields: [t, n, free-text]}]
columns:
  ts: {from: t, type: timestamp}
  n: {from: n, type: long}
  text: free-text
)";

inline constexpr std::int64_t kStart = 1767225600;

std::string JsonEvent(std::int64_t n, std::int64_t hour = 0);
/// The events from `first` up to `end`, one a line.
std::string JsonEvents(std::int64_t first, std::int64_t end);
std::string LineEvents(std::int64_t first, std::int64_t end);
std::vector<std::int64_t> Range(std::int64_t first, std::int64_t end);
std::string Gzip(std::string_view bytes);
std::string Zstd(std::string_view bytes);

/// A lake with one source, whose tables are read back by Arrow's Parquet reader.
class TestLake {
 public:
  explicit TestLake(const std::string& source = kJsonSource);

  std::string Write(const std::string& name, std::string_view bytes) const {
    return folder.Write("in/" + name, bytes);
  }
  std::string inputs() const { return folder.path() / "in"; }

  ingest::Summary Ingest(std::vector<std::string> paths);
  /// Ingests one new file.
  ingest::Summary Take(std::string_view bytes);

  /// Rows leave out their NULLs.
  std::vector<Json> Rows() const { return Read({"logs", "events"}); }
  /// By position.
  std::vector<Json> Quarantine() const;
  /// The column `n`, sorted.
  std::vector<std::int64_t> Numbers() const;
  std::vector<iceberg::DataFile> Files(const catalog::TableName& table = {"logs", "events"}) const;
  /// Parquet files on disk, committed or not.
  std::size_t FilesOnDisk() const;

  TempDir folder;
  catalog::Warehouse warehouse;
  ingest::SourceDefinition definition;
  ingest::Options options;
  ingest::Request request;

 private:
  std::vector<Json> Read(const catalog::TableName& table) const;

  int taken_ = 0;
};

}  // namespace tarn::testing
