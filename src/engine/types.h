#pragma once

#include <duckdb/common/types.hpp>
#include <duckdb/common/types/value.hpp>
#include <optional>

#include "iceberg/literal.h"
#include "iceberg/schema.h"

namespace tarn::engine {

duckdb::LogicalType ToDuckDb(const iceberg::Type& type);

duckdb::Value ToValue(const iceberg::Literal& literal, const iceberg::Type& type);

/// Empty for NULL, for an infinite time, and for a type that Iceberg lacks or orders differently.
std::optional<iceberg::Literal> ToLiteral(const duckdb::Value& value);

}  // namespace tarn::engine
