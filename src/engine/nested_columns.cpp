#include "engine/nested_columns.h"

#include <duckdb/parser/expression/constant_expression.hpp>
#include <duckdb/planner/expression/bound_cast_expression.hpp>
#include <duckdb/planner/expression/bound_function_expression.hpp>
#include <optional>

#include "engine/fitting.h"

namespace tarn::engine {
namespace {

using duckdb::LogicalTypeId;
using duckdb::MultiFileColumnDefinition;

Fitting Plan(const MultiFileColumnDefinition& wanted, const ColumnDefinitions& stored);

std::vector<Fitting> PlanFields(const ColumnDefinitions& wanted, const ColumnDefinitions& stored) {
  std::vector<Fitting> fields;
  for (const MultiFileColumnDefinition& field : wanted) fields.push_back(Plan(field, stored));
  return fields;
}

Fitting Plan(const MultiFileColumnDefinition& wanted, const ColumnDefinitions& stored) {
  const std::optional<std::size_t> source = PlaceOf(wanted, stored);
  if (!source) return {.absent = wanted.default_expression->Cast<duckdb::ConstantExpression>().value};
  const MultiFileColumnDefinition& found = stored[*source];
  // Taken as it is, it keeps its dictionaries, also once a filter has chosen rows.
  if (found.type.id() != wanted.type.id() || SameColumn(found, wanted)) return {.source = source};
  if (wanted.type.id() != LogicalTypeId::MAP)
    return {.source = source, .members = PlanFields(wanted.children, found.children)};
  // A file's map has a level for the entry, which the table's has not.
  return {.source = source,
          .members = {{.source = 0, .members = PlanFields(wanted.children, found.children[0].children)}}};
}

void TakeOver(duckdb::Expression& expression, const MultiFileColumnDefinition& column,
              const ColumnDefinitions& stored) {
  if (expression.GetExpressionClass() != duckdb::ExpressionClass::BOUND_FUNCTION) return;
  auto& call = expression.Cast<duckdb::BoundFunctionExpression>();
  if (call.function.name != "remap_struct") return;
  call.children.resize(1);
  auto& input = call.children[0];
  if (input->GetExpressionClass() == duckdb::ExpressionClass::BOUND_CAST)
    input = std::move(input->Cast<duckdb::BoundCastExpression>().child);
  call.function = FitFunction(input->return_type, column.type, Plan(column, stored));
  call.bind_info.reset();
}

}  // namespace

void FitNestedColumns(duckdb::MultiFileReaderData& file, const ColumnDefinitions& table_columns,
                      const duckdb::vector<duckdb::ColumnIndex>& scanned) {
  const ColumnDefinitions& stored = file.reader->GetColumns();
  for (std::size_t i = 0; i < file.expressions.size(); ++i) {
    if (scanned[i].IsVirtualColumn()) continue;
    const MultiFileColumnDefinition& column = table_columns[scanned[i].GetPrimaryIndex()];
    if (!column.type.IsNested()) continue;
    TakeOver(*file.expressions[i], column, stored);
    // The reader itself runs the expression of a column whose filter it cannot apply as stored.
    const std::optional<std::size_t> place = PlaceOf(column, stored);
    if (place && file.reader->expression_map.contains(*place))
      TakeOver(*file.reader->expression_map.at(*place), column, stored);
  }
}

}  // namespace tarn::engine
