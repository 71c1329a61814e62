#include "engine/nested_columns.h"

#include <algorithm>
#include <duckdb/common/vector_operations/vector_operations.hpp>
#include <duckdb/execution/expression_executor_state.hpp>
#include <duckdb/parser/expression/constant_expression.hpp>
#include <duckdb/planner/expression/bound_cast_expression.hpp>
#include <duckdb/planner/expression/bound_function_expression.hpp>
#include <optional>

namespace tarn::engine {
namespace {

using duckdb::FlatVector;
using duckdb::idx_t;
using duckdb::ListVector;
using duckdb::LogicalTypeId;
using duckdb::MultiFileColumnDefinition;
using duckdb::Value;
using duckdb::Vector;

/// How one of the table's fields comes from a file's.
struct Fitting {
  /// Its place among the file's fields. Empty if the file lacks it, and then it is `absent`.
  std::optional<std::size_t> source;
  Value absent = Value();
  /// A struct's fields, or the one element or entry of a list or a map. None for what is only cast.
  std::vector<Fitting> members;
};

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
  if (found.type.id() != wanted.type.id()) return {.source = source};
  if (wanted.type.id() != LogicalTypeId::MAP)
    return {.source = source, .members = PlanFields(wanted.children, found.children)};
  // A file's map has a level for the entry, which the table's has not.
  return {.source = source,
          .members = {{.source = 0, .members = PlanFields(wanted.children, found.children[0].children)}}};
}

void Fill(Vector& result, idx_t count, const Value& value) {
  // Not a constant vector, which inside a list has too little room to be flattened.
  for (idx_t row = 0; row < count; ++row) {
    if (value.IsNull()) {
      FlatVector::SetNull(result, row, true);
    } else {
      result.SetValue(row, value);
    }
  }
}

void Fit(duckdb::ClientContext& context, const Fitting& fitting, Vector& input, Vector& result, idx_t count) {
  if (fitting.members.empty()) {
    if (input.GetType() == result.GetType()) return result.Reference(input);
    return duckdb::VectorOperations::Cast(context, input, result, count);
  }
  // A field that the query does not use is not read.
  if (input.GetVectorType() == duckdb::VectorType::CONSTANT_VECTOR && duckdb::ConstantVector::IsNull(input))
    return result.Reference(Value(result.GetType()));
  if (input.GetVectorType() != duckdb::VectorType::FLAT_VECTOR) input.Flatten(count);
  FlatVector::Validity(result).Copy(FlatVector::Validity(input), count);

  const bool is_struct = result.GetType().id() == LogicalTypeId::STRUCT;
  if (!is_struct) {
    std::copy_n(FlatVector::GetData<duckdb::list_entry_t>(input), count,
                FlatVector::GetData<duckdb::list_entry_t>(result));
    count = ListVector::GetListSize(input);
    ListVector::Reserve(result, count);
    ListVector::SetListSize(result, count);
  }
  const auto member_of = [&](Vector& nested, std::size_t place) -> Vector& {
    return is_struct ? *duckdb::StructVector::GetEntries(nested)[place] : ListVector::GetEntry(nested);
  };
  for (std::size_t i = 0; i < fitting.members.size(); ++i) {
    const Fitting& member = fitting.members[i];
    if (member.source) {
      Fit(context, member, member_of(input, *member.source), member_of(result, i), count);
    } else {
      Fill(member_of(result, i), count, member.absent);
    }
  }
}

struct FittingInfo final : duckdb::ScalarFunctionInfo {
  explicit FittingInfo(Fitting planned) : fitting(std::move(planned)) {}
  Fitting fitting;
};

void Run(duckdb::DataChunk& input, duckdb::ExpressionState& state, Vector& result) {
  const duckdb::ScalarFunction& function = state.expr.Cast<duckdb::BoundFunctionExpression>().function;
  Fit(state.GetContext(), function.GetExtraFunctionInfo().Cast<FittingInfo>().fitting, input.data[0], result,
      input.size());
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
  call.function = duckdb::ScalarFunction("fit_nested", {input->return_type}, column.type, Run);
  call.function.SetExtraFunctionInfo<FittingInfo>(Plan(column, stored));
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
