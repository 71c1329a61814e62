#include "query/athena/zones.h"

#include <algorithm>
#include <array>
#include <duckdb/parser/expression/cast_expression.hpp>
#include <duckdb/parser/expression/type_expression.hpp>
#include <duckdb/parser/parsed_expression_iterator.hpp>

#include "query/athena/rules.h"

namespace tarn::query::athena {
namespace {

using duckdb::ExpressionClass;
using duckdb::ParsedExpression;

// What the parser makes of INTERVAL n UNIT.
constexpr auto kDays =
    std::to_array<std::string_view>({"to_days", "to_weeks", "to_months", "to_quarters", "to_years"});
constexpr auto kPartsOfDays =
    std::to_array<std::string_view>({"to_hours", "to_minutes", "to_seconds", "to_milliseconds"});

bool IsInterval(ParsedExpression& expression) {
  return IsWholeDays(expression) ||
         std::ranges::any_of(kPartsOfDays, [&](auto name) { return AsCall(expression, name, 1) != nullptr; });
}

Node Ours(const char* name, Nodes arguments) {
  return duckdb::make_uniq<duckdb::FunctionExpression>(SYSTEM_CATALOG, kSchema, name, std::move(arguments));
}

/// Spells as at_timezone() the other ways to put a time in a zone.
bool Normalize(Node& expression) {
  duckdb::FunctionExpression* call = AsCall(*expression);
  if (call == nullptr) return false;
  Nodes& in = call->children;
  if (call->function_name == "timezone" && !call->schema.empty() && in.size() == 2) {
    Replace(expression, MakeCall("at_timezone", std::move(in[1]), std::move(in[0])));
    return true;
  }
  if (call->function_name != "from_unixtime" || in.size() < 2 || in.size() > 3) return false;
  Node zone = std::move(in[1]);
  if (in.size() == 3)
    zone = Ours("_offset_name",
                MakeNodes(MakeCall("+", MakeCall("*", std::move(zone), MakeConstant(60)), std::move(in[2]))));
  Replace(expression, MakeCall("at_timezone", MakeCall("from_unixtime", std::move(in[0])), std::move(zone)));
  return true;
}

/// Of a time that was put in a zone, and perhaps then moved or truncated. Else null.
const ParsedExpression* ZoneOf(Node& time) {
  Normalize(time);
  if (auto* call = AsCall(*time, "at_timezone", 2)) return call->children[1].get();
  if (auto* call = AsCall(*time, "date_add", 3)) return ZoneOf(call->children[2]);
  if (auto* call = AsCall(*time, "date_trunc", 2)) return ZoneOf(call->children[1]);
  for (const char* sign : {"+", "-"}) {
    if (auto* call = AsCall(*time, sign, 2); call != nullptr && IsInterval(*call->children[1]))
      return ZoneOf(call->children[0]);
  }
  return nullptr;
}

/// Returns the zone that `time` was in, or null if it is unchanged.
Node ToInstant(Node& time) {
  const ParsedExpression* zone = ZoneOf(time);
  if (zone == nullptr) return nullptr;
  if (auto* call = AsCall(*time, "at_timezone", 2)) {
    Node name = std::move(call->children[1]);
    ToInstant(call->children[0]);
    Replace(time, duckdb::make_uniq<duckdb::CastExpression>(duckdb::LogicalType::TIMESTAMP_TZ,
                                                            std::move(call->children[0])));
    return name;
  }
  // Anything else could not be evaluated twice.
  if (zone->GetExpressionClass() != ExpressionClass::CONSTANT &&
      zone->GetExpressionClass() != ExpressionClass::COLUMN_REF)
    return nullptr;
  Node name = zone->Copy();
  time = MakeCall("with_timezone", std::move(time), name->Copy());
  return name;
}

bool NeedsInstants(ParsedExpression& expression) {
  using enum duckdb::ExpressionType;
  if (expression.GetExpressionClass() == ExpressionClass::CAST) {
    const duckdb::LogicalType& type = expression.Cast<duckdb::CastExpression>().cast_type;
    return type.id() == duckdb::LogicalTypeId::UNBOUND &&
           duckdb::UnboundType::GetTypeExpression(type)->ToString().find("WITH TIME ZONE") !=
               std::string::npos;
  }
  if (auto* difference = AsCall(expression, "-", 2)) return !IsInterval(*difference->children[1]);
  return expression.GetExpressionClass() == ExpressionClass::COMPARISON ||
         expression.GetExpressionClass() == ExpressionClass::BETWEEN ||
         expression.GetExpressionType() == COMPARE_IN || expression.GetExpressionType() == COMPARE_NOT_IN ||
         AsCall(expression, "to_unixtime", 1) != nullptr || AsCall(expression, "date_diff", 3) != nullptr ||
         AsCall(expression, "at_timezone", 2) != nullptr;
}

}  // namespace

bool KeepZones(Node& expression) {
  bool changed = Normalize(expression);
  if (NeedsInstants(*expression)) {
    duckdb::ParsedExpressionIterator::EnumerateChildren(
        *expression, [&](Node& operand) { changed |= ToInstant(operand) != nullptr; });
    return changed;
  }
  const bool hours = AsCall(*expression, "timezone_hour", 1) != nullptr;
  const bool minutes = AsCall(*expression, "timezone_minute", 1) != nullptr;
  if (!hours && !minutes && AsCall(*expression, "to_iso8601", 1) == nullptr &&
      AsCall(*expression, "format_datetime", 2) == nullptr)
    return changed;
  Nodes& arguments = AsCall(*expression)->children;
  Node zone = ToInstant(arguments[0]);
  if (!zone) return changed;
  arguments.push_back(std::move(zone));
  if (hours || minutes)
    Replace(expression,
            MakeCall(hours ? "/" : "%", Ours("_offset_minutes", std::move(arguments)), MakeConstant(60)));
  return true;
}

bool IsWholeDays(ParsedExpression& expression) {
  if (auto* sum = AsCall(expression, "+", 2))
    return IsWholeDays(*sum->children[1]) && IsWholeDays(*sum->children[0]);
  return std::ranges::any_of(kDays, [&](auto name) { return AsCall(expression, name, 1) != nullptr; });
}

}  // namespace tarn::query::athena
