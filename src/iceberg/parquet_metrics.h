#pragma once

#include <parquet/type_fwd.h>

#include <optional>
#include <string>
#include <string_view>

#include "iceberg/data_file.h"

namespace tarn::iceberg {

/// Fills in the record count, column metrics and split offsets of `file` from its Parquet footer.
void DescribeParquetFile(const parquet::FileMetaData& footer, const Schema& schema, DataFile& file);

/// At most 16 characters (or bytes, unless `text`) that sort no later than `value`.
std::string ShortLowerBound(std::string_view value, bool text);
/// At most 16 that sort no earlier, if there are any.
std::optional<std::string> ShortUpperBound(std::string_view value, bool text);

}  // namespace tarn::iceberg
