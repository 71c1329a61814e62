#pragma once

#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "catalog/external/table.h"
#include "ingest/crawl/csv_layout.h"
#include "ingest/crawl/request.h"

namespace tarn::ingest {

inline constexpr std::size_t kSampledFiles = 500;
inline constexpr std::size_t kSampledBytes = kMiB;
/// A crawled table always unwraps this, since a file that was not sampled may have it.
inline constexpr const char* kRecordsKey = "Records";

/// What one file, or its start, was found to hold.
struct Sample {
  const storage::ObjectInfo* file = nullptr;
  /// Empty if it has none that a table can have, or could not be fetched.
  std::optional<catalog::external::FileFormat> format;
  /// It is nothing but white space, which suits any text table.
  bool blank = false;
  iceberg::Type rows{iceberg::TypeId::kStruct};
  CsvLayout csv;
  /// Why it has no format, or the first thing in it that a query would fail on.
  std::string fault;
  /// The fault is the store's, and may pass.
  bool unreachable = false;
  /// What is read, though perhaps not as its writer meant.
  std::set<std::string> doubts;
};

struct Sampler {
  /// A CSV file's header is first looked for as one that names some of `columns`. Thread-safe.
  Sample Read(const storage::ObjectInfo& file, std::optional<bool> header,
              const std::vector<iceberg::Field>& columns) const;

  storage::ObjectStore& store;
  const CrawlRequest& request;
  Limits limits;
};

/// The positions of the newest files and of others from all over the list, sorted.
std::vector<std::size_t> ChooseSample(std::span<const storage::ObjectInfo> files);

}  // namespace tarn::ingest
