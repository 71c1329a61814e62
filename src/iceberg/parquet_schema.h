#pragma once

#include <parquet/schema.h>

#include <memory>

#include "iceberg/schema.h"

namespace tarn::iceberg {

/// The spec's Parquet form of a schema, with field ids.
/// Throws kUnsupported for decimal, uuid and fixed columns.
std::shared_ptr<parquet::schema::GroupNode> ToParquetSchema(const Schema& schema);

}  // namespace tarn::iceberg
