#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine/syntax.h"
#include "iceberg/columns.h"
#include "iceberg/literal.h"
#include "upkeep/erase/mentions.h"

namespace tarn::query {

/// A column and the text or whole number that it must equal.
struct Equality {
  iceberg::ColumnPath column;
  iceberg::Literal value;
};
/// A row matches if it meets all the equalities of any one alternative.
using Alternatives = std::vector<std::vector<Equality>>;

/// What an erasure's rows have in common. It depends on nothing but the row and the time.
class ErasureCondition {
 public:
  /// Throws kInvalidSql or kUnsupported, quoting nothing of `text`.
  explicit ErasureCondition(const std::string& text);

  /// In it, each part that AND and OR join is false where it tests one of `unless_null` and that is NULL.
  engine::Expression Copy(const std::vector<iceberg::ColumnPath>& unless_null) const;
  /// The same whatever the spacing, and the letter case of keywords.
  std::string ToString() const { return expression_->ToString(); }
  /// In lower case, each once. Never empty.
  const std::vector<iceberg::ColumnPath>& columns() const { return columns_; }
  /// What it asks columns to equal or to contain.
  upkeep::ValueTree Values() const;
  /// Empty unless it is only `column = constant` and `column IN (constants)`, joined by AND and OR, where
  /// each constant is of the kind of its column in `schema`.
  std::optional<Alternatives> AsEqualities(const iceberg::Schema& schema) const;

 private:
  engine::Expression expression_;
  std::vector<iceberg::ColumnPath> columns_;
};

}  // namespace tarn::query
