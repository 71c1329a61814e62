#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "iceberg/literal.h"

namespace tarn::iceberg {

/// What a manifest says of one leaf column in one file. Bounds are in single-value binary form.
struct ColumnMetrics {
  int field_id = 0;
  std::optional<std::int64_t> size;
  std::optional<std::int64_t> value_count;  ///< Nulls and NaNs included.
  std::optional<std::int64_t> null_count;
  std::optional<std::int64_t> nan_count;
  std::optional<std::string> lower_bound;
  std::optional<std::string> upper_bound;
};

enum class FileContent : std::uint8_t { kData, kPositionDeletes, kEqualityDeletes };

struct DataFile {
  FileContent content = FileContent::kData;
  std::string location;
  std::string format = "PARQUET";
  int spec_id = 0;
  std::vector<Literal> partition;
  std::int64_t record_count = 0;
  std::int64_t size = 0;
  std::vector<ColumnMetrics> metrics;  ///< Sorted by field id.
  std::vector<std::int64_t> split_offsets;
  std::vector<int> equality_ids;
  std::optional<int> sort_order_id;
};

}  // namespace tarn::iceberg
