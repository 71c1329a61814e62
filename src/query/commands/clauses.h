#pragma once

#include <string>
#include <vector>

#include "iceberg/table_metadata.h"
#include "query/commands/cursor.h"

// The clauses that several kinds of statement share.
namespace tarn::query {

/// A type as Hive, Trino or DuckDB spells it: `array<struct<a:int>>`, `array(row(a integer))`, `INTEGER[]`.
/// Its fields have no ids yet.
iceberg::Type ReadType(Cursor& sql);

/// `name type [NOT NULL] [COMMENT 'text']`.
iceberg::Field ReadColumn(Cursor& sql);

/// `(column, ...)`.
std::vector<iceberg::Field> ReadColumns(Cursor& sql);

/// `('key' = 'value', ...)`. A key may be bare, and a value a bare word or number.
iceberg::Properties ReadProperties(Cursor& sql);

/// `(key = value, key = ARRAY['a', 'b'], ...)`, by key in lower case.
std::map<std::string, std::vector<std::string>> ReadOptions(Cursor& sql);

/// A location as the store and other engines take it, with no slash at its end. A local one becomes an
/// absolute file:// location. Throws kUsage.
std::string NormalLocation(const std::string& location);

/// The name as SQL that means just that, in double quotes only where it needs them.
std::string QuoteName(const std::string& name);
std::string QuoteString(const std::string& text);

}  // namespace tarn::query
