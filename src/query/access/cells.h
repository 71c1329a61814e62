#pragma once

#include <duckdb/common/column_index.hpp>
#include <duckdb/planner/binder.hpp>

#include "query/access/governed_table.h"

namespace tarn::query {

/// Writes the expressions that turn a source's rows into what its reader sees.
class Cells {
 public:
  using Bound = duckdb::unique_ptr<duckdb::Expression>;

  /// `columns` are those of the source's plan.
  Cells(duckdb::Binder& binder, const Reading& reading, duckdb::vector<duckdb::ColumnBinding> columns);

  /// True for the rows that show. Null if all do.
  Bound Rows() const;
  /// The field's true value.
  Bound Stored(const SourceField& field) const;
  /// Its value for the reader, in a row that shows. Of a struct, only the `wanted` fields need be right, if
  /// any are listed.
  Bound Shown(const SourceField& field, const duckdb::vector<duckdb::ColumnIndex>& wanted) const;

 private:
  Bound ValueOf(const policy::FieldRef& field) const;
  Bound ShownLeaf(const SourceField& leaf) const;

  duckdb::Binder& binder_;
  const Reading& reading_;
  duckdb::vector<duckdb::ColumnBinding> columns_;
  std::vector<Bound> conditions_;  ///< By window; null for one that has every row.
};

}  // namespace tarn::query
