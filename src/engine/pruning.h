#pragma once

#include <duckdb/common/multi_file/multi_file_list.hpp>
#include <duckdb/planner/expression.hpp>
#include <duckdb/planner/table_filter.hpp>

#include "engine/scan_warnings.h"
#include "iceberg/predicate.h"
#include "iceberg/schema.h"

// Turns DuckDB's conditions into predicates for skipping files. A predicate holds for every row that the
// condition accepts, and maybe for more: DuckDB still applies the condition itself.
namespace tarn::engine {

/// For a condition of a WHERE or ON clause, over the scan of a table with this schema.
iceberg::Predicate ToPredicate(duckdb::ClientContext& context, const duckdb::Expression& condition,
                               const iceberg::Schema& schema, const duckdb::MultiFilePushdownInfo& scan);

/// Holds for every row that the condition does not accept: for which it is false or NULL.
iceberg::Predicate ToOppositePredicate(duckdb::ClientContext& context, const duckdb::Expression& condition,
                                       const iceberg::Schema& schema,
                                       const duckdb::MultiFilePushdownInfo& scan);

/// The columns by which the condition cannot prune, because of a cast or a function.
std::vector<WrappedColumn> WrappedColumns(duckdb::ClientContext& context, const duckdb::Expression& condition,
                                          const iceberg::Schema& schema,
                                          const duckdb::MultiFilePushdownInfo& scan);

/// For a filter on one column, such as the range of a join's other side.
iceberg::Predicate ToPredicate(const duckdb::TableFilter& filter, const iceberg::Field& column);

/// Adds `predicate` to the children of a kAnd. False if it adds nothing that is not there.
bool Narrow(iceberg::Predicate& conjunction, const iceberg::Predicate& predicate);

}  // namespace tarn::engine
