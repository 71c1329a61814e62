#include "query/trino/expressions.h"

#include <fmt/args.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <duckdb/execution/expression_executor.hpp>
#include <duckdb/planner/expression/bound_between_expression.hpp>
#include <duckdb/planner/expression/bound_cast_expression.hpp>
#include <duckdb/planner/expression/bound_columnref_expression.hpp>
#include <duckdb/planner/expression/bound_function_expression.hpp>
#include <duckdb/planner/expression_iterator.hpp>
#include <map>
#include <span>

#include "base/limits.h"
#include "base/sql_text.h"
#include "engine/plans.h"
#include "query/access/cell_functions.h"
#include "query/trino/text.h"
#include "query/trino/unfit.h"

namespace tarn::query::trino {
namespace {

using duckdb::Expression;
using duckdb::ExpressionType;
using duckdb::LogicalType;
using duckdb::Value;
using Id = duckdb::LogicalTypeId;
using Texts = std::vector<std::string>;
using Types = std::vector<LogicalType>;

/// Trino takes no longer query. Without a limit, forms that repeat an argument would multiply as they nest.
constexpr std::size_t kLongest = kMiB;

/// It names nothing, since what a filter says is hidden from its readers.
void Require(bool can_be_said) {
  if (!can_be_said) throw Unfit("a data filter or a mask on its tables cannot be said in Trino's SQL");
}

bool IsText(const LogicalType& type) {
  return type.id() == Id::VARCHAR && !type.HasAlias() && duckdb::StringType::GetCollation(type).empty();
}
bool IsWhole(const LogicalType& type) { return type.id() == Id::INTEGER || type.id() == Id::BIGINT; }
bool IsExact(const LogicalType& type) { return IsWhole(type) || type.id() == Id::DECIMAL; }
bool IsTime(const LogicalType& type) {
  return type.id() == Id::DATE || type.id() == Id::TIMESTAMP || type.id() == Id::TIMESTAMP_TZ;
}
/// The engines differ on NaN, and on NULL inside what is nested.
bool ComparesAlike(const LogicalType& type) {
  return IsText(type) || IsExact(type) || IsTime(type) || type.id() == Id::BOOLEAN;
}

std::string SpellValue(const Value& value) {
  const LogicalType& type = value.type();
  if (type.id() == Id::SQLNULL) return "NULL";
  if (value.IsNull()) return fmt::format("CAST(NULL AS {})", SpellType(type));
  if (type.id() == Id::LIST) {
    Texts elements;
    std::ranges::transform(duckdb::ListValue::GetChildren(value), std::back_inserter(elements), SpellValue);
    return fmt::format("CAST(ARRAY[{}] AS {})", fmt::join(elements, ", "), SpellType(type));
  }
  Require(ComparesAlike(type));
  if (type.id() == Id::BOOLEAN) return value.ToString();
  if (IsText(type)) return SqlString(duckdb::StringValue::Get(value));
  if (IsExact(type)) return fmt::format("CAST('{}' AS {})", value.ToString(), SpellType(type));
  const bool zoned = type.id() == Id::TIMESTAMP_TZ;
  const std::string time =
      (zoned ? Value::TIMESTAMP(duckdb::timestamp_t(value.GetValueUnsafe<std::int64_t>())) : value)
          .ToString();
  Require(time.find('-') == 4 && time.find('(') == std::string::npos);
  if (type.id() == Id::DATE) return fmt::format("DATE '{}'", time);
  return fmt::format("CAST(TIMESTAMP '{}{}' AS {})", time, zoned ? " UTC" : "", SpellType(type));
}

std::string Fill(std::string_view form, const Texts& arguments) {
  fmt::dynamic_format_arg_store<fmt::format_context> store;
  for (const std::string& argument : arguments) store.push_back(argument);
  return fmt::vformat(form, store);
}

std::string SpellMask(const policy::Mask& mask, const std::string& text) {
  // The key of a HASH never leaves Tarn.
  Require(mask.kind == policy::Mask::Kind::kPartial);
  return fmt::format(
      "IF(length({0}) <= {1} + {2}, '***', substr({0}, 1, {1}) || '***' || substr({0}, length({0}) - {2} + "
      "1))",
      text, mask.first, mask.last);
}

std::string SpellCall(const duckdb::BoundFunctionExpression& call, const Texts& in, const Types& types) {
  using Forms = std::map<std::pair<std::string_view, std::size_t>, std::string_view>;
  constexpr std::string_view kEndsWith = "starts_with(reverse({}), reverse({}))";
  static const Forms of_texts = {
      {{"!~~", 2}, "({} NOT LIKE {})"},
      {{"contains", 2}, "(strpos({}, {}) > 0)"},
      {{"ends_with", 2}, kEndsWith},
      {{"length", 1}, "length({})"},
      {{"lower", 1}, "lower({})"},
      {{"prefix", 2}, "starts_with({}, {})"},
      {{"starts_with", 2}, "starts_with({}, {})"},
      {{"suffix", 2}, kEndsWith},
      {{"upper", 1}, "replace(upper({}), U&'\\00DF', U&'\\1E9E')"},  // Trino leaves the sharp s small.
      {{"||", 2}, "({} || {})"},
      {{"~~", 2}, "({} LIKE {})"},
  };
  static const Forms of_whole_numbers = {
      {{"-", 1}, "(0 - {})"},
      {{"*", 2}, "({} * {})"},
      {{"+", 2}, "({} + {})"},
      {{"-", 2}, "({} - {})"},
      {{"_modulus", 2}, "({} % {})"},
      {{"_quotient", 2}, "({} / {})"},
      // DuckDB's own, which a constant divisor gets, give NULL for zero.
      {{"%", 2}, "({} % nullif({}, 0))"},
      {{"//", 2}, "({} / nullif({}, 0))"},
  };
  const std::string& name = call.function.name;
  if (const policy::Mask* mask = MaskOf(call)) return SpellMask(*mask, in.at(0));
  if (name == "struct_pack")
    return fmt::format("CAST(ROW({}) AS {})", fmt::join(in, ", "), SpellType(call.return_type));
  if (const std::optional<duckdb::idx_t> member = engine::MemberTaken(call))
    return in.at(0) + "." + SqlIdentifier(duckdb::StructType::GetChildName(types.at(0), *member));
  if ((name == "list_contains" || name == "array_contains" || name == "contains") &&
      types.at(0).id() == Id::LIST && ComparesAlike(types.at(1)))
    return Fill("IF({0} IS NOT NULL AND {1} IS NOT NULL, coalesce(contains({0}, {1}), false))", in);
  const bool texts = std::ranges::all_of(types, IsText);
  Require(texts || std::ranges::all_of(types, IsWhole));
  const Forms& forms = texts ? of_texts : of_whole_numbers;
  const auto form = forms.find({name, in.size()});
  Require(form != forms.end());
  return Fill(form->second, in);
}

std::string SpellCast(const duckdb::BoundCastExpression& cast, const std::string& value) {
  const LogicalType& from = cast.child->return_type;
  const LogicalType& to = cast.return_type;
  Require((IsExact(from) && IsExact(to)) || (IsTime(from) && IsTime(to)) ||
          (IsText(to) && (IsWhole(from) || IsText(from))));
  return fmt::format("{}({} AS {})", cast.try_cast ? "TRY_CAST" : "CAST", value, SpellType(to));
}

std::string SpellComparison(const Expression& comparison, const Texts& in) {
  using enum ExpressionType;
  static const std::map<ExpressionType, std::string_view> operators = {
      {COMPARE_EQUAL, "="},
      {COMPARE_NOTEQUAL, "<>"},
      {COMPARE_LESSTHAN, "<"},
      {COMPARE_LESSTHANOREQUALTO, "<="},
      {COMPARE_GREATERTHAN, ">"},
      {COMPARE_GREATERTHANOREQUALTO, ">="},
      {COMPARE_DISTINCT_FROM, "IS DISTINCT FROM"},
      {COMPARE_NOT_DISTINCT_FROM, "IS NOT DISTINCT FROM"},
  };
  const ExpressionType type = comparison.GetExpressionType();
  if (type == COMPARE_IN || type == COMPARE_NOT_IN) {
    return fmt::format("({} {} ({}))", in.at(0), type == COMPARE_IN ? "IN" : "NOT IN",
                       fmt::join(std::span(in).subspan(1), ", "));
  }
  if (const auto* between = dynamic_cast<const duckdb::BoundBetweenExpression*>(&comparison)) {
    return fmt::format("({0} {1} {2} AND {0} {3} {4})", in.at(0), between->lower_inclusive ? ">=" : ">",
                       in.at(1), between->upper_inclusive ? "<=" : "<", in.at(2));
  }
  Require(operators.contains(type));
  return fmt::format("({} {} {})", in.at(0), operators.at(type), in.at(1));
}

std::string SpellOver(const Expression& expression, const Texts& in, const Types& types) {
  using enum ExpressionType;
  switch (expression.GetExpressionType()) {
    case BOUND_FUNCTION:
      return SpellCall(expression.Cast<duckdb::BoundFunctionExpression>(), in, types);
    case CASE_EXPR: {
      std::string text = "CASE";
      for (std::size_t i = 0; i + 1 < in.size(); i += 2)
        text += fmt::format(" WHEN {} THEN {}", in[i], in[i + 1]);
      return fmt::format("({} ELSE {} END)", text, in.back());
    }
    case CONJUNCTION_AND:
      return fmt::format("({})", fmt::join(in, " AND "));
    case CONJUNCTION_OR:
      return fmt::format("({})", fmt::join(in, " OR "));
    case OPERATOR_CAST:
      return SpellCast(expression.Cast<duckdb::BoundCastExpression>(), in.at(0));
    case OPERATOR_COALESCE:
      return fmt::format("coalesce({}, NULL)", fmt::join(in, ", "));
    case OPERATOR_IS_NOT_NULL:
      return Fill("({} IS NOT NULL)", in);
    case OPERATOR_IS_NULL:
      return Fill("({} IS NULL)", in);
    case OPERATOR_NOT:
      return Fill("(NOT {})", in);
    case OPERATOR_TRY:
      return Fill("TRY({})", in);
    default:
      Require(std::ranges::all_of(types, ComparesAlike));
      return SpellComparison(expression, in);
  }
}

}  // namespace

std::string SpellType(const LogicalType& type) {
  static const std::map<Id, const char*> names = {
      {Id::BIGINT, "bigint"},   {Id::BLOB, "varbinary"},
      {Id::BOOLEAN, "boolean"}, {Id::DATE, "date"},
      {Id::DOUBLE, "double"},   {Id::FLOAT, "real"},
      {Id::INTEGER, "integer"}, {Id::TIME, "time(6)"},
      {Id::UUID, "uuid"},       {Id::TIMESTAMP, "timestamp(6)"},
      {Id::VARCHAR, "varchar"}, {Id::TIMESTAMP_TZ, "timestamp(6) with time zone"},
  };
  switch (type.id()) {
    case Id::DECIMAL:
      return type.ToString();
    case Id::LIST:
      return fmt::format("array({})", SpellType(duckdb::ListType::GetChildType(type)));
    case Id::MAP:
      return fmt::format("map({}, {})", SpellType(duckdb::MapType::KeyType(type)),
                         SpellType(duckdb::MapType::ValueType(type)));
    case Id::STRUCT: {
      Texts fields;
      for (const auto& [name, field] : duckdb::StructType::GetChildTypes(type))
        fields.push_back(SqlIdentifier(name) + " " + SpellType(field));
      return fmt::format("row({})", fmt::join(fields, ", "));
    }
    default:
      Require(names.contains(type.id()));
      return names.at(type.id());
  }
}

std::string SpellBound(duckdb::ClientContext& context, const Expression& expression, const Texts& columns) {
  if (const auto* column = dynamic_cast<const duckdb::BoundColumnRefExpression*>(&expression))
    return columns.at(column->binding.column_index);
  // So now(), current_user and has_role() are Tarn's.
  if (expression.IsFoldable()) {
    Value value;
    Require(duckdb::ExpressionExecutor::TryEvaluateScalar(context, expression, value));
    return SpellValue(value);
  }
  Texts arguments;
  Types types;
  duckdb::ExpressionIterator::EnumerateChildren(expression, [&](const Expression& child) {
    arguments.push_back(SpellBound(context, child, columns));
    types.push_back(child.return_type);
  });
  std::string text = SpellOver(expression, arguments, types);
  Require(text.size() <= kLongest);
  return text;
}

}  // namespace tarn::query::trino
