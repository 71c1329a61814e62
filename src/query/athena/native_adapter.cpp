#include <duckdb/common/exception/binder_exception.hpp>
#include <duckdb/common/string_util.hpp>
#include <duckdb/planner/expression/bound_function_expression.hpp>
#include <optional>

#include "base/error.h"
#include "base/time.h"
#include "query/athena/function_list.h"
#include "query/athena/native.h"

namespace tarn::query::athena {
namespace {

using duckdb::FlatVector;
using duckdb::idx_t;
using duckdb::LogicalType;
using duckdb::LogicalTypeId;
using duckdb::UnifiedVectorFormat;
using duckdb::Vector;

struct NativeInfo final : duckdb::ScalarFunctionInfo {
  NativeInfo(const Native& function, duckdb::vector<std::string> types)
      : run(function.run), signature(std::move(types)) {}
  Result (*run)(Arguments);
  duckdb::vector<std::string> signature;
};

LogicalType TypeNamed(std::string_view name) {
  if (name.ends_with("[]")) return LogicalType::LIST(TypeNamed(name.substr(0, name.size() - 2)));
  if (name == "time") return LogicalType::ANY;
  if (name == "json") return LogicalType::JSON();
  if (name == "ipaddress") return IpAddressType();
  if (name == "ipprefix") return IpPrefixType();
  return duckdb::TransformStringToLogicalTypeId(std::string(name));
}

/// Nothing if `given` is not a time.
std::optional<LogicalType> TimeTypeFor(const LogicalType& given) {
  using enum LogicalTypeId;
  switch (given.id()) {
    case DATE:
    case TIMESTAMP_TZ:
      return given;
    case TIMESTAMP:
    case TIMESTAMP_SEC:
    case TIMESTAMP_MS:
    case TIMESTAMP_NS:
    case VARCHAR:
    case SQLNULL:
      return TIMESTAMP;
    default:
      return std::nullopt;
  }
}

/// Overloads for the times would make a string ambiguous, and BIGINT would refuse the HUGEINT that sum()
/// gives.
duckdb::unique_ptr<duckdb::FunctionData> Bind(
    duckdb::ClientContext& /*context*/, duckdb::ScalarFunction& function,
    duckdb::vector<duckdb::unique_ptr<duckdb::Expression>>& arguments) {
  const auto& signature = function.GetExtraFunctionInfo().Cast<NativeInfo>().signature;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    if (function.arguments[i].id() != LogicalTypeId::ANY) continue;
    const LogicalType& given = arguments[i]->return_type;
    const bool time = signature[i] == "time";
    std::optional<LogicalType> type = time ? TimeTypeFor(given) : std::nullopt;
    if (!time && (given.IsIntegral() || given.id() == LogicalTypeId::SQLNULL)) type = LogicalType::BIGINT;
    if (!type) {
      throw duckdb::BinderException(arguments[i]->GetQueryLocation(), "%s() needs %s here, not %s",
                                    function.name, time ? "a date or a timestamp" : "a whole number",
                                    given.ToString());
    }
    function.arguments[i] = *type;
    if (time && signature.back() == "time") function.return_type = *type;
  }
  return nullptr;
}

/// False for NULL.
bool Read(LogicalTypeId type, const UnifiedVectorFormat& column, idx_t row, Argument& argument) {
  const idx_t at = column.sel->get_index(row);
  if (!column.validity.RowIsValid(at)) return false;
  switch (type) {
    case LogicalTypeId::VARCHAR:
    case LogicalTypeId::BLOB: {
      const duckdb::string_t& text = UnifiedVectorFormat::GetData<duckdb::string_t>(column)[at];
      argument.text = {text.GetData(), text.GetSize()};
      break;
    }
    case LogicalTypeId::DOUBLE:
      argument.real = UnifiedVectorFormat::GetData<double>(column)[at];
      break;
    case LogicalTypeId::DATE:
      argument.kind = TimeKind::kDate;
      if (__builtin_mul_overflow(UnifiedVectorFormat::GetData<std::int32_t>(column)[at], kMicrosPerDay,
                                 &argument.integer))
        Reject("the date is out of range");
      break;
    default:
      if (type == LogicalTypeId::TIMESTAMP) argument.kind = TimeKind::kTimestamp;
      argument.integer = UnifiedVectorFormat::GetData<std::int64_t>(column)[at];
  }
  return true;
}

struct Writer {
  Vector& column;
  idx_t row;

  void operator()(std::monostate /*null*/) const { FlatVector::SetNull(column, row, true); }
  void operator()(bool value) const { FlatVector::GetData<bool>(column)[row] = value; }
  void operator()(double value) const { FlatVector::GetData<double>(column)[row] = value; }
  void operator()(std::int64_t value) const {
    if (column.GetType().id() == LogicalTypeId::DATE) {
      FlatVector::GetData<std::int32_t>(column)[row] =
          static_cast<std::int32_t>(FloorDiv(value, kMicrosPerDay));
    } else {
      FlatVector::GetData<std::int64_t>(column)[row] = value;
    }
  }
  void operator()(const std::string& text) const {
    FlatVector::GetData<duckdb::string_t>(column)[row] = duckdb::StringVector::AddStringOrBlob(column, text);
  }
  void operator()(const std::vector<std::string>& texts) const {
    idx_t size = duckdb::ListVector::GetListSize(column);
    FlatVector::GetData<duckdb::list_entry_t>(column)[row] = {size, texts.size()};
    duckdb::ListVector::Reserve(column, size + texts.size());
    for (const std::string& text : texts) Writer{duckdb::ListVector::GetEntry(column), size++}(text);
    duckdb::ListVector::SetListSize(column, size);
  }
};

void RunRows(duckdb::DataChunk& input, duckdb::ExpressionState& state, Vector& result) {
  const duckdb::ScalarFunction& function = state.expr.Cast<duckdb::BoundFunctionExpression>().function;
  const auto run = function.GetExtraFunctionInfo().Cast<NativeInfo>().run;
  const bool constant = input.AllConstant();
  const auto columns = input.ToUnifiedFormat();
  std::vector<Argument> arguments(input.ColumnCount());
  try {
    for (idx_t row = 0; row < (constant ? 1 : input.size()); ++row) {
      bool known = true;
      for (std::size_t i = 0; known && i < arguments.size(); ++i)
        known = Read(input.data[i].GetType().id(), columns[i], row, arguments[i]);
      std::visit(Writer{result, row}, known ? run(arguments) : Result());
    }
  } catch (const Error& error) {
    throw duckdb::InvalidInputException(
        "%s: %s", function.name.substr(function.name.starts_with('_') ? 1 : 0), error.what());
  }
  if (constant) result.SetVectorType(duckdb::VectorType::CONSTANT_VECTOR);
}

}  // namespace

void AddNatives(FunctionList& functions) {
  for (const Native& native : Natives()) {
    const auto signature = duckdb::StringUtil::Split(std::string(native.signature), ' ');
    duckdb::vector<LogicalType> types;
    for (std::size_t i = 0; i + 1 < signature.size(); ++i)
      types.push_back(signature[i] == "bigint" ? LogicalType::ANY : TypeNamed(signature[i]));
    auto& function =
        functions.emplace_back(std::string(native.name), types, TypeNamed(signature.back()), RunRows, Bind);
    function.SetExtraFunctionInfo<NativeInfo>(native, signature);
    // Or DuckDB may run it on rows that an earlier condition was written to keep from it.
    function.SetFallible();
  }
}

}  // namespace tarn::query::athena
