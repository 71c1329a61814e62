#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "query/federated/postgres_connection.h"

// PostgreSQL's types and their binary forms.
namespace tarn::query::federated {

/// A column's type beneath its domains and arrays.
struct PostgresType {
  Oid oid = 0;
  int modifier = -1;
  int dimensions = 0;
};

RemoteColumn DescribeColumn(std::string name, std::string spelling, const PostgresType& type);

bool PostgresConverts(const RemoteColumn& column, const iceberg::Type& type);

/// The expression whose binary form DecodeValue() reads as `type`.
std::string FetchExpression(const std::string& column, const PostgresType& from, const iceberg::Type& type);

/// Throws Misfit().
RemoteValue DecodeValue(std::string_view bytes, const Definition& table, const iceberg::Field& column);

/// A value of a column that is read as `type`, such that the server compares it with the column as DuckDB
/// does. Empty if there is no such form. Text is compared so only under the "C" collation, in UTF-8.
std::optional<PostgresParameter> EncodeValue(const iceberg::Literal& value, const iceberg::Type& type,
                                             const PostgresType& column);

/// Whether the column's values reach DuckDB as they are, when read as `type`.
bool IsReadUnchanged(const PostgresType& column, const iceberg::Type& type);

}  // namespace tarn::query::federated
