#include "engine/write_functions.h"

#include <fmt/format.h>

#include <algorithm>
#include <duckdb/catalog/catalog.hpp>
#include <duckdb/execution/expression_executor.hpp>
#include <duckdb/main/connection.hpp>
#include <duckdb/parser/parsed_data/create_scalar_function_info.hpp>
#include <duckdb/parser/parsed_data/create_table_function_info.hpp>
#include <duckdb/planner/expression/bound_cast_expression.hpp>
#include <duckdb/planner/expression/bound_function_expression.hpp>

#include "base/text.h"
#include "engine/errors.h"
#include "engine/table_scan.h"
#include "engine/types.h"
#include "iceberg/partition_spec.h"

namespace tarn::engine {
namespace {

using duckdb::DataChunk;
using duckdb::idx_t;
using duckdb::LogicalType;
using duckdb::LogicalTypeId;
using duckdb::ScalarFunction;
using duckdb::string_t;
using duckdb::Vector;

void SetBytes(Vector& result, idx_t row, const std::string& bytes) {
  duckdb::FlatVector::GetData<string_t>(result)[row] = duckdb::StringVector::AddStringOrBlob(result, bytes);
}

void KeepConstant(DataChunk& arguments, Vector& result) {
  if (arguments.AllConstant()) result.SetVectorType(duckdb::VectorType::CONSTANT_VECTOR);
}

void PartitionKey(DataChunk& arguments, duckdb::ExpressionState& /*state*/, Vector& result) {
  InsideDuckDb([&] {
    const auto transform = iceberg::Transform::Parse(arguments.GetValue(0, 0).ToString());
    const LogicalType& type = arguments.data[1].GetType();
    const iceberg::Type source = ToIceberg(type, "of a partition");
    if (ToDuckDb(source) != type)
      throw Error(ErrorCode::kUnsupported, "no column has the type " + type.ToString());
    duckdb::UnifiedVectorFormat values;
    arguments.data[1].ToUnifiedFormat(arguments.size(), values);
    for (idx_t row = 0; row < arguments.size(); ++row) {
      const iceberg::Literal partition = transform.Apply(LiteralAt(values, type, row), source);
      SetBytes(result, row, iceberg::KeyOf({&partition, 1}));
    }
  });
  KeepConstant(arguments, result);
}

/// DuckDB casts one struct to another by name, and drops without a word what the other has no name for.
void RequireEveryField(const LogicalType& from, const LogicalType& to, const std::string& path) {
  using duckdb::StructType;
  if (from.id() != to.id()) return;
  if (from.InternalType() == duckdb::PhysicalType::LIST)
    RequireEveryField(duckdb::ListType::GetChildType(from), duckdb::ListType::GetChildType(to), path);
  if (from.id() != LogicalTypeId::STRUCT) return;
  const auto& fields = StructType::GetChildTypes(to);
  if (StructType::IsUnnamed(from)) {
    for (idx_t i = 0; i < std::min(fields.size(), StructType::GetChildCount(from)); ++i)
      RequireEveryField(StructType::GetChildType(from, i), fields[i].second,
                        fmt::format("{}.{}", path, fields[i].first));
    return;
  }
  for (const auto& [name, type] : StructType::GetChildTypes(from)) {
    const auto field =
        std::ranges::find_if(fields, [&](const auto& f) { return EqualsIgnoreCase(f.first, name); });
    if (field == fields.end())
      ThrowThroughDuckDb(
          Error(ErrorCode::kInvalidSql, fmt::format("the column {} has no field {:?}", path, name)));
    RequireEveryField(type, field->second, fmt::format("{}.{}", path, name));
  }
}

duckdb::unique_ptr<duckdb::Expression> BindAssign(duckdb::FunctionBindExpressionInput& input) {
  const LogicalType type = input.children[1]->return_type;
  if (!input.children[2]->IsFoldable()) throw duckdb::BinderException("%s takes a constant name", kAssign);
  const duckdb::Value name = duckdb::ExpressionExecutor::EvaluateScalar(input.context, *input.children[2]);
  RequireEveryField(input.children[0]->return_type, type, name.ToString());
  return duckdb::BoundCastExpression::AddCastToType(input.context, std::move(input.children[0]), type);
}

void ZValue(DataChunk& arguments, duckdb::ExpressionState& /*state*/, Vector& result) {
  constexpr idx_t kBits = 16;
  const idx_t dimensions = arguments.ColumnCount() / 2;
  std::vector<std::string> values(arguments.size(), std::string(dimensions * kBits / 8, '\0'));
  for (idx_t dimension = 0; dimension < dimensions; ++dimension) {
    Vector& keys = arguments.data[2 * dimension];
    const duckdb::Value list = arguments.GetValue((2 * dimension) + 1, 0);
    if (keys.GetType() != LogicalType::BLOB || list.type() != LogicalType::LIST(LogicalType::BLOB) ||
        list.IsNull())
      throw duckdb::InvalidInputException("%s takes pairs of a key and a list of keys", kZValue);
    const duckdb::vector<duckdb::Value>& sample = duckdb::ListValue::GetChildren(list);
    duckdb::UnifiedVectorFormat format;
    keys.ToUnifiedFormat(arguments.size(), format);
    for (idx_t row = 0; row < arguments.size() && !sample.empty(); ++row) {
      const iceberg::Literal key = LiteralAt(format, LogicalType::BLOB, row);
      if (iceberg::IsNull(key)) continue;
      const auto above =
          std::ranges::upper_bound(sample, std::get<std::string>(key), {}, duckdb::StringValue::Get);
      const idx_t rank =
          (static_cast<idx_t>(std::max<std::ptrdiff_t>(above - sample.begin() - 1, 0)) << kBits) /
          sample.size();
      for (idx_t bit = 0; bit < kBits; ++bit) {
        const idx_t place = (bit * dimensions) + dimension;
        char& byte = values[row][place / 8];
        byte = static_cast<char>(byte | (((rank >> (kBits - 1 - bit)) & 1) << (7 - (place % 8))));
      }
    }
  }
  for (idx_t row = 0; row < arguments.size(); ++row) SetBytes(result, row, values[row]);
  KeepConstant(arguments, result);
}

}  // namespace

void AddWriteFunctions(duckdb::Connection& setup) {
  const ScalarFunction key(kPartitionKey, {LogicalType::VARCHAR, LogicalType::ANY}, LogicalType::BLOB,
                           PartitionKey);
  ScalarFunction assign(kAssign, {LogicalType::ANY, LogicalType::ANY, LogicalType::VARCHAR}, LogicalType::ANY,
                        nullptr);
  assign.bind_expression = BindAssign;
  ScalarFunction z_value(kZValue, {}, LogicalType::BLOB, ZValue);
  z_value.varargs = LogicalType::ANY;

  duckdb::ClientContext& context = *setup.context;
  context.RunFunctionInTransaction([&] {
    duckdb::Catalog& system = duckdb::Catalog::GetSystemCatalog(context);
    for (ScalarFunction function : {key, assign, z_value}) {
      function.null_handling = duckdb::FunctionNullHandling::SPECIAL_HANDLING;
      function.SetFallible();
      duckdb::CreateScalarFunctionInfo info(std::move(function));
      system.CreateFunction(context, info);
    }
    duckdb::CreateTableFunctionInfo chosen(ChosenFilesFunction());
    system.CreateTableFunction(context, chosen);
  });
}

}  // namespace tarn::engine
