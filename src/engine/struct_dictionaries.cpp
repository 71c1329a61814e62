#include "engine/struct_dictionaries.h"

#include <algorithm>
#include <duckdb/planner/expression/bound_function_expression.hpp>
#include <duckdb/planner/expression/bound_reference_expression.hpp>
#include <duckdb/planner/filter/conjunction_filter.hpp>
#include <duckdb/planner/filter/expression_filter.hpp>
#include <duckdb/planner/table_filter.hpp>

namespace tarn::engine {
namespace {

/// DuckDB flattens only a struct from which no rows have been selected.
void SelectAll(duckdb::DataChunk& input, duckdb::ExpressionState& /*state*/, duckdb::Vector& result) {
  static const duckdb::SelectionVector kAll(0, STANDARD_VECTOR_SIZE);
  result.Slice(input.data[0], kAll, input.size());
}

bool CanFail(const duckdb::TableFilter& filter) {
  if (filter.filter_type == duckdb::TableFilterType::EXPRESSION_FILTER)
    return filter.Cast<duckdb::ExpressionFilter>().expr->CanThrow();
  return filter.filter_type == duckdb::TableFilterType::CONJUNCTION_AND &&
         std::ranges::any_of(filter.Cast<duckdb::ConjunctionAndFilter>().child_filters,
                             [](const auto& part) { return CanFail(*part); });
}

}  // namespace

void KeepStructDictionaries(duckdb::BaseFileReader& reader, bool one_row_group) {
  if (!reader.filters) return;
  for (const auto& [position, filter] : reader.filters->filters) {
    const duckdb::idx_t place = reader.column_ids[duckdb::MultiFileLocalIndex(position)].GetId();
    if (place >= reader.columns.size() || reader.expression_map.contains(place)) continue;
    const duckdb::LogicalType& type = reader.columns[place].type;
    const bool gains =
        type.id() == duckdb::LogicalTypeId::STRUCT
            ? one_row_group || filter->filter_type == duckdb::TableFilterType::EXPRESSION_FILTER
            : CanFail(*filter);
    if (!gains) continue;
    duckdb::vector<duckdb::unique_ptr<duckdb::Expression>> column;
    column.push_back(duckdb::make_uniq<duckdb::BoundReferenceExpression>(type, 0));
    reader.expression_map[place] = duckdb::make_uniq<duckdb::BoundFunctionExpression>(
        type, duckdb::ScalarFunction("select_all", {type}, type, SelectAll), std::move(column), nullptr);
  }
}

}  // namespace tarn::engine
