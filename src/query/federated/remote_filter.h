#pragma once

#include <string>

#include "iceberg/predicate.h"

namespace tarn::query::federated {

/// How one database tests a column. A `test` is a predicate without children.
class FilterDialect {
 public:
  virtual ~FilterDialect() = default;

  /// Whether the database is sure to accept every row that DuckDB would.
  virtual bool Agrees(const iceberg::Predicate& test) const = 0;
  virtual std::string Operand(const iceberg::Predicate& test) const = 0;
  /// Adds a parameter, and returns its placeholder.
  virtual std::string Bind(int column_id, const iceberg::Literal& value) = 0;
};

/// " WHERE ..." with as much of `filter` as the database agrees on, or nothing. It holds no value.
std::string WhereClause(const iceberg::Predicate& filter, FilterDialect& dialect);

/// Whether the test is for NULL or for equality, and so does not depend on how values are ordered.
bool IsEquality(const iceberg::Predicate& test);

}  // namespace tarn::query::federated
