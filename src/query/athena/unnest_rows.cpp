// _rows(names, numbered, list, ...) is the rows of an UNNEST, as a list of structs with a field for each
// column. `names` is how many columns the query names, which tells whether it wants a row's fields as
// columns. It is -1 for zip_with(), which wants whole elements, and NULL where a list is.

#include <algorithm>
#include <duckdb/common/exception/binder_exception.hpp>
#include <duckdb/common/vector_operations/vector_operations.hpp>
#include <duckdb/planner/expression/bound_constant_expression.hpp>
#include <numeric>
#include <span>

#include "query/athena/function_list.h"

namespace tarn::query::athena {
namespace {

using duckdb::FlatVector;
using duckdb::idx_t;
using duckdb::list_entry_t;
using duckdb::ListType;
using duckdb::ListVector;
using duckdb::LogicalType;
using duckdb::LogicalTypeId;
using duckdb::Vector;

constexpr std::size_t kFirstList = 2;

struct Shape {
  Shape(const duckdb::Value& name_count, const duckdb::Value& ordinality, std::span<const LogicalType> lists)
      : names(name_count.GetValue<std::int64_t>()), numbered(ordinality.GetValue<bool>()) {
    const auto maps = std::ranges::count(lists, LogicalTypeId::MAP, &LogicalType::id);
    expands_rows = names == 0 || names > std::ssize(lists) + maps + (numbered ? 1 : 0);
  }

  bool Expands(const LogicalType& list) const {
    return list.id() == LogicalTypeId::MAP ||
           (expands_rows && ListType::GetChildType(list).id() == LogicalTypeId::STRUCT);
  }

  std::int64_t names;
  bool numbered;
  bool expands_rows;
};

const duckdb::Value& ConstantOf(const duckdb::Expression& argument) {
  if (argument.GetExpressionClass() != duckdb::ExpressionClass::BOUND_CONSTANT)
    throw duckdb::BinderException("expected a constant");
  return argument.Cast<duckdb::BoundConstantExpression>().value;
}

LogicalType ListTypeOf(const duckdb::Expression& argument) {
  const LogicalType& type = argument.return_type;
  if (type.id() == LogicalTypeId::LIST || type.id() == LogicalTypeId::MAP) return type;
  if (type.id() == LogicalTypeId::ARRAY) return LogicalType::LIST(duckdb::ArrayType::GetChildType(type));
  if (type.id() == LogicalTypeId::SQLNULL) return LogicalType::LIST(LogicalType::INTEGER);
  throw duckdb::BinderException(
      argument.GetQueryLocation(), "expected an array or a map, not %s%s", type.ToString(),
      type.id() == LogicalTypeId::VARCHAR ? ": for JSON, write CAST(json_parse(...) AS array(json))" : "");
}

duckdb::unique_ptr<duckdb::FunctionData> Bind(
    duckdb::ClientContext& /*context*/, duckdb::ScalarFunction& function,
    duckdb::vector<duckdb::unique_ptr<duckdb::Expression>>& arguments) {
  function.arguments.resize(kFirstList);
  for (std::size_t i = kFirstList; i < arguments.size(); ++i)
    function.arguments.push_back(ListTypeOf(*arguments[i]));
  const auto lists = std::span<const LogicalType>(function.arguments).subspan(kFirstList);
  const Shape shape(ConstantOf(*arguments[0]), ConstantOf(*arguments[1]), lists);

  duckdb::child_list_t<LogicalType> columns;
  duckdb::case_insensitive_set_t taken;
  const auto add = [&](const std::string& wanted, const LogicalType& type) {
    std::string name = wanted.empty() ? "unnest" : wanted;
    while (!taken.insert(name).second) name += "_" + std::to_string(columns.size() + 1);
    columns.emplace_back(name, type);
  };
  for (const LogicalType& list : lists) {
    const LogicalType& element = ListType::GetChildType(list);
    if (shape.Expands(list)) {
      for (const auto& [name, type] : duckdb::StructType::GetChildTypes(element)) add(name, type);
    } else {
      add("", element);
    }
  }
  if (shape.numbered) add("ordinality", LogicalType::BIGINT);
  if (columns.empty()) throw duckdb::BinderException("UNNEST needs an array or a map");
  function.return_type = LogicalType::LIST(LogicalType::STRUCT(std::move(columns)));
  return nullptr;
}

list_entry_t ListAt(Vector& lists, idx_t row) {
  return FlatVector::IsNull(lists, row) ? list_entry_t(0, 0) : FlatVector::GetData<list_entry_t>(lists)[row];
}

/// `values` has one for each element of `lists`. A list that is shorter than its row's longest is padded with
/// NULL.
void FillColumn(Vector& lists, Vector& values, std::span<const list_entry_t> rows, idx_t total,
                Vector& column) {
  duckdb::SelectionVector sources(total);
  std::vector<idx_t> padding;
  idx_t any_source = 0;
  for (idx_t row = 0; row < rows.size(); ++row) {
    const list_entry_t list = ListAt(lists, row);
    if (list.length > 0) any_source = list.offset;
    for (idx_t i = 0; i < list.length; ++i) sources.set_index(rows[row].offset + i, list.offset + i);
    for (idx_t i = list.length; i < rows[row].length; ++i) padding.push_back(rows[row].offset + i);
  }
  for (const idx_t at : padding) sources.set_index(at, any_source);
  if (padding.size() < total) duckdb::VectorOperations::Copy(values, column, sources, total, 0, 0);
  for (const idx_t at : padding) FlatVector::SetNull(column, at, true);
}

void Run(duckdb::DataChunk& input, duckdb::ExpressionState& /*state*/, Vector& result) {
  const bool constant = input.AllConstant();
  input.Flatten();
  const auto types = input.GetTypes();
  const Shape shape(input.GetValue(0, 0), input.GetValue(1, 0), std::span(types).subspan(kFirstList));
  const auto arguments = std::span(input.data).subspan(kFirstList);

  const std::span rows(FlatVector::GetData<list_entry_t>(result), input.size());
  idx_t total = 0;
  for (idx_t row = 0; row < rows.size(); ++row) {
    rows[row] = {total, 0};
    for (Vector& lists : arguments) {
      rows[row].length = std::max(rows[row].length, ListAt(lists, row).length);
      if (shape.names < 0 && FlatVector::IsNull(lists, row)) FlatVector::SetNull(result, row, true);
    }
    total += rows[row].length;
  }
  ListVector::Reserve(result, total);
  ListVector::SetListSize(result, total);

  auto column = duckdb::StructVector::GetEntries(ListVector::GetEntry(result)).begin();
  for (Vector& lists : arguments) {
    Vector& elements = ListVector::GetEntry(lists);
    elements.Flatten(ListVector::GetListSize(lists));
    if (shape.Expands(lists.GetType())) {
      for (const auto& field : duckdb::StructVector::GetEntries(elements))
        FillColumn(lists, *field, rows, total, **column++);
    } else {
      FillColumn(lists, elements, rows, total, **column++);
    }
  }
  for (idx_t row = 0; shape.numbered && row < rows.size(); ++row) {
    auto* numbers = FlatVector::GetData<std::int64_t>(**column) + rows[row].offset;
    std::iota(numbers, numbers + rows[row].length, 1);
  }
  if (constant) result.SetVectorType(duckdb::VectorType::CONSTANT_VECTOR);
}

}  // namespace

void AddUnnestRows(FunctionList& functions) {
  auto& function =
      functions.emplace_back("_rows", duckdb::vector<LogicalType>{LogicalType::ANY, LogicalType::ANY},
                             duckdb::LogicalTypeId::LIST, Run, Bind);
  function.varargs = LogicalType::ANY;
  function.SetNullHandling(duckdb::FunctionNullHandling::SPECIAL_HANDLING);
}

}  // namespace tarn::query::athena
