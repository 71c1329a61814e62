#pragma once

#include <string>
#include <vector>

#include "iceberg/schema.h"

// Columns as statements name them: whatever the letter case.
namespace tarn::iceberg {

/// A column's name, then those of the fields in it. A list's member is "element", and a map's are "key" and
/// "value". "element" and "value" may be left out before a field of theirs.
using ColumnPath = std::vector<std::string>;

/// Null if there is none.
const Field* FindColumn(const Schema& schema, const ColumnPath& path);
/// Throws kNotFound.
const Field& RequireColumn(const Schema& schema, const ColumnPath& path);

/// Empty if the schema has no such field.
ColumnPath PathOf(const Schema& schema, int field_id);
/// The path with dots.
std::string ColumnName(const Schema& schema, int field_id);

/// Throws kInvalidSql if, at any depth, two names differ at most in letter case, or a struct is empty.
void CheckColumnNames(const std::vector<Field>& fields);

}  // namespace tarn::iceberg
