#include "engine/guards.h"

#include <algorithm>
#include <array>
#include <duckdb/planner/expression/bound_columnref_expression.hpp>
#include <duckdb/planner/operator/logical_get.hpp>
#include <string_view>

#include "engine/plans.h"
#include "engine/statement_io.h"
#include "engine/table_scan.h"

namespace tarn::engine {
namespace {

using duckdb::Expression;
using duckdb::LogicalGet;
using Bound = duckdb::unique_ptr<Expression>;

constexpr auto kNeverFail =
    std::to_array<std::string_view>({"~~", "~~*", "!~~", "!~~*", "prefix", "suffix", "starts_with",
                                     "ends_with", "contains", "lower", "upper", "length"});

bool ReadsLeaf(const Expression& condition, const LogicalGet& scan) {
  const std::size_t first_leaf = ScannedTable(scan.function)->schema().fields.size();
  bool found = false;
  duckdb::ExpressionIterator::VisitExpression<duckdb::BoundColumnRefExpression>(
      condition, [&](const duckdb::BoundColumnRefExpression& column) {
        if (column.binding.table_index != scan.table_index) return;
        const duckdb::ColumnIndex& read = scan.GetColumnIds()[column.binding.column_index];
        found = found || (!read.IsVirtualColumn() && read.GetPrimaryIndex() >= first_leaf);
      });
  return found;
}

void Distrust(Bound& value) {
  if (value->GetExpressionClass() != duckdb::ExpressionClass::BOUND_FUNCTION) return;
  duckdb::ScalarFunction& function = value->Cast<duckdb::BoundFunctionExpression>().function;
  if (std::ranges::count(kNeverFail, function.name) == 0) function.SetFallible();
}

void TakeConditions(duckdb::ClientContext& context, LogicalGet& scan, duckdb::FunctionData* data,
                    duckdb::vector<Bound>& conditions) {
  StatementIo::Of(context).parquet_scan().pushdown_complex_filter(context, scan, data, conditions);
  for (Bound& condition : conditions) {
    if (ReadsLeaf(*condition, scan)) RewriteEach(condition, Distrust);
  }
}

/// DuckDB offers a fallible condition once it is the last, even if the scan has taken the others.
bool MayRunInScan(duckdb::ClientContext& /*context*/, const LogicalGet& scan, Expression& condition) {
  return !condition.CanThrow() || scan.table_filters.filters.empty() || !ReadsLeaf(condition, scan);
}

}  // namespace

void KeepGuardsFirst(duckdb::TableFunction& scan) {
  scan.pushdown_complex_filter = TakeConditions;
  scan.pushdown_expression = MayRunInScan;
}

}  // namespace tarn::engine
