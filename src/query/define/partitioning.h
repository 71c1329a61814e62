#pragma once

#include <string>
#include <vector>

#include "iceberg/columns.h"
#include "iceberg/partition_spec.h"
#include "query/commands/cursor.h"

namespace tarn::query {

/// A partition field as it is written.
struct PartitionTerm {
  iceberg::ColumnPath column;
  iceberg::Transform transform;
  /// Empty for the usual one.
  std::string name;
};

/// `column`, `day(column)`, `bucket(16, column)` or `bucket(column, 16)`, then perhaps `AS name`.
PartitionTerm ReadPartitionTerm(Cursor& sql);

/// `(term, ...)`, which may be empty. Given `columns`, a term may define one in Hive's way: `(dt string)`.
std::vector<PartitionTerm> ReadPartitionTerms(Cursor& sql, std::vector<iceberg::Field>* columns = nullptr);

/// Terms in strings, as WITH (partitioning = ARRAY[...]) has them.
std::vector<PartitionTerm> ParsePartitionTerms(const std::vector<std::string>& texts);

/// The field has no id yet. Throws kNotFound.
iceberg::PartitionField BindTerm(const PartitionTerm& term, const iceberg::Schema& schema);
std::vector<iceberg::PartitionField> BindTerms(const std::vector<PartitionTerm>& terms,
                                               const iceberg::Schema& schema);

/// The field as Athena writes it, without its name.
std::string TermText(const iceberg::PartitionField& field, const iceberg::Schema& schema);

}  // namespace tarn::query
