#pragma once

#include <duckdb/common/types.hpp>
#include <duckdb/common/types/value.hpp>
#include <duckdb/common/types/vector.hpp>
#include <optional>
#include <span>

#include "iceberg/literal.h"
#include "iceberg/schema.h"

namespace tarn::engine {

duckdb::LogicalType ToDuckDb(const iceberg::Type& type);

/// The nearest type that holds every value, with no field ids. Throws kUnsupported, naming `column`.
iceberg::Type ToIceberg(const duckdb::LogicalType& type, const std::string& column);

/// One value of a vector whose type is that of a primitive column.
iceberg::Literal LiteralAt(const duckdb::UnifiedVectorFormat& values, const duckdb::LogicalType& type,
                           duckdb::idx_t row);

/// The lowest bytes of a decimal, or all 16 of a uuid, as Parquet and Iceberg store them.
void ToBigEndian(duckdb::hugeint_t value, iceberg::TypeId type, std::span<std::uint8_t> into);

duckdb::Value ToValue(const iceberg::Literal& literal, const iceberg::Type& type);

/// Empty for NULL, for an infinite time, and for a type that Iceberg lacks or orders differently.
std::optional<iceberg::Literal> ToLiteral(const duckdb::Value& value);

}  // namespace tarn::engine
