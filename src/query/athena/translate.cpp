#include "query/athena/translate.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <duckdb/common/exception/parser_exception.hpp>
#include <duckdb/parser/expression/cast_expression.hpp>
#include <duckdb/parser/expression/lambda_expression.hpp>
#include <duckdb/parser/expression/operator_expression.hpp>
#include <duckdb/parser/expression/type_expression.hpp>
#include <duckdb/parser/expression/window_expression.hpp>
#include <duckdb/parser/parsed_expression_iterator.hpp>
#include <duckdb/parser/query_node/select_node.hpp>
#include <duckdb/parser/tableref/basetableref.hpp>
#include <duckdb/parser/tableref/emptytableref.hpp>
#include <duckdb/parser/tableref/subqueryref.hpp>
#include <duckdb/parser/tableref/table_function_ref.hpp>
#include <span>

#include "base/error.h"
#include "base/text.h"
#include "query/athena/expansion.h"
#include "query/athena/rules.h"
#include "query/athena/time_pattern.h"
#include "query/athena/zones.h"

namespace tarn::query::athena {
namespace {

using duckdb::CastExpression;
using duckdb::ExpressionClass;
using duckdb::FunctionExpression;
using duckdb::LogicalType;
using duckdb::ParsedExpression;
using duckdb::ParsedExpressionIterator;
using duckdb::TypeExpression;

constexpr std::size_t kDeepestLambda = 10;

constexpr auto kExtractFields =
    std::to_array<std::pair<std::string_view, const char*>>({{"dow", "isodow"},
                                                             {"day_of_week", "isodow"},
                                                             {"day_of_month", "day"},
                                                             {"day_of_year", "doy"},
                                                             {"yow", "isoyear"},
                                                             {"year_of_week", "isoyear"}});

bool HasStar(const ParsedExpression& expression) {
  bool found = expression.GetExpressionClass() == ExpressionClass::STAR;
  ParsedExpressionIterator::EnumerateChildren(
      expression, [&](const ParsedExpression& child) { found = found || HasStar(child); });
  return found;
}

Node MakeDuckDbCall(const char* schema, const std::string& name, Nodes arguments) {
  return duckdb::make_uniq<FunctionExpression>(SYSTEM_CATALOG, schema, name, std::move(arguments));
}

/// Balanced, so that many arguments do not make it deep.
Node Concatenation(std::span<Node> parts) {
  if (parts.size() == 1) return std::move(parts[0]);
  return MakeDuckDbCall(kSchema, "_concat",
                        MakeNodes(Concatenation(parts.first(parts.size() / 2)),
                                  Concatenation(parts.subspan(parts.size() / 2))));
}

/// Trino's format() is DuckDB's printf(), but that its %s takes any type.
bool ToPrintf(FunctionExpression& call) {
  const std::string* format = call.children.empty() ? nullptr : AsText(*call.children[0]);
  if (format == nullptr || format->find('%') == std::string::npos ||
      format->find("{}") != std::string::npos || format->find("{:") != std::string::npos ||
      format->find("{0") != std::string::npos) {
    return false;
  }
  std::size_t next = 1;
  for (std::size_t at = format->find('%'); at < format->size(); at = format->find('%', at + 1)) {
    const std::size_t start = at + 1;
    at = format->find_first_not_of("0123456789$.,+-# ", start);
    if (at == std::string::npos) break;
    if ((*format)[at] == '%') continue;
    const bool numbered = format->substr(start, at - start).find('$') != std::string::npos;
    const std::size_t argument = numbered ? std::strtoul(&(*format)[start], nullptr, 10) : next++;
    if ((*format)[at] != 's' || argument == 0 || argument >= call.children.size()) continue;
    Node& value = call.children[argument];
    if (value->GetExpressionClass() == ExpressionClass::CAST &&
        value->Cast<CastExpression>().cast_type == LogicalType::VARCHAR)
      continue;
    value = duckdb::make_uniq<CastExpression>(LogicalType::VARCHAR, std::move(value));
  }
  call.function_name = "printf";
  return true;
}

bool IsTime(const TypeExpression& type) { return type.GetTypeName().starts_with("TIME"); }

/// Takes the 3 from timestamp(3) or varchar(3), and drops those of the times that are inside `type`.
Node TakeSize(TypeExpression& type) {
  Nodes& parameters = type.GetChildren();
  for (Node& parameter : parameters) {
    if (parameter->GetExpressionClass() == ExpressionClass::TYPE) TakeSize(parameter->Cast<TypeExpression>());
  }
  if (parameters.size() != 1 || !parameters[0]->GetAlias().empty() ||
      (!IsTime(type) && type.GetTypeName() != "VARCHAR"))
    return nullptr;
  return std::move(std::exchange(parameters, {})[0]);
}

/// The cast of text to TIMESTAMP is ours, and applies a zone.
void ReadAsTimestamp(CastExpression& cast) {
  cast.child =
      duckdb::make_uniq<CastExpression>(LogicalType::TIMESTAMP, std::move(cast.child), cast.try_cast);
  cast.child->SetQueryLocation(cast.GetQueryLocation());
}

void TranslateCast(Node& expression) {
  auto& cast = expression->Cast<CastExpression>();
  // The parser's own casts have their types bound.
  if (cast.cast_type.id() != duckdb::LogicalTypeId::UNBOUND) return;
  Node type = duckdb::UnboundType::GetTypeExpression(cast.cast_type)->Copy();
  if (type->GetExpressionClass() != ExpressionClass::TYPE) return;
  const std::string name = type->Cast<TypeExpression>().GetTypeName();
  const bool varbinary = name == "BLOB" && type->Cast<TypeExpression>().GetSchema() == kSchema;
  Node size = TakeSize(type->Cast<TypeExpression>());
  cast.cast_type = LogicalType::UNBOUND(std::move(type));

  if (name == "TIMESTAMP_S" || name == "TIMESTAMP_MS") {
    ReadAsTimestamp(cast);
  } else if (varbinary) {
    // DuckDB's cast reads \x41 as an escape, and refuses what is not ASCII.
    cast.child = MakeDuckDbCall(kSchema, "_as_bytes", MakeNodes(std::move(cast.child)));
    cast.cast_type = LogicalType::BLOB;
  } else if (const std::string* text = AsText(*cast.child)) {
    const std::size_t space = text->rfind(' ');
    if (name == "TIMESTAMP" && space != std::string::npos && Zone::Find(text->substr(space + 1))) {
      ReadAsTimestamp(cast);
      cast.cast_type = LogicalType::TIMESTAMP_TZ;
    } else if (name == "TIMESTAMP WITH TIME ZONE") {
      Replace(cast.child, MakeConstant(TidyTimestamp(*text)));
    }
  } else if (cast.child->GetExpressionClass() != ExpressionClass::DEFAULT) {
    Node target = duckdb::make_uniq<CastExpression>(cast.cast_type, MakeConstant(duckdb::Value()));
    cast.child = MakeDuckDbCall(kSchema, "_cast_source", MakeNodes(std::move(cast.child), std::move(target)));
    cast.child->SetQueryLocation(cast.GetQueryLocation());
  }

  if (!size || (name != "VARCHAR" && !name.starts_with("TIMESTAMP"))) return;
  const std::string alias = expression->GetAlias();
  expression->ClearAlias();
  Nodes arguments = MakeNodes(std::move(expression), std::move(size));
  expression = name == "VARCHAR" ? MakeDuckDbCall(DEFAULT_SCHEMA, "left", std::move(arguments))
                                 : MakeDuckDbCall(kSchema, "_round_time", std::move(arguments));
  expression->SetAlias(alias);
}

/// A rule for a call that takes any number of arguments, or that depends on how they are written.
std::optional<std::string> SpecialRule(FunctionExpression& call) {
  const std::string& name = call.function_name;
  Nodes& in = call.children;
  if (name == "concat" && in.size() > 1) {
    in = MakeNodes(Concatenation(in));
    return "$1";
  }
  if ((name == "greatest" || name == "least") && in.size() > 1) {
    in = MakeNodes(MakeDuckDbCall(DEFAULT_SCHEMA, "list_value", std::move(in)));
    return FindRule(name == "least" ? "array_min" : "array_max", 1);
  }
  if (name == "date_part" && !call.schema.empty() && in.size() == 2 && AsText(*in[0]) != nullptr) {
    for (const auto& [trino, duckdb] : kExtractFields) {
      if (EqualsIgnoreCase(*AsText(*in[0]), trino)) return fmt::format("date_part('{}', $2)", duckdb);
    }
  }
  return std::nullopt;
}

class Translator final : public Walker {
  void WalkColumn(Node& expression) override {
    const bool unnamed = expression->GetAlias().empty() && !HasStar(*expression);
    const std::string name = unnamed ? expression->GetName() : "";
    const std::size_t before = changes_;
    Walk(expression);
    if (unnamed && changes_ != before) expression->SetAlias(name);
  }

  /// DuckDB takes twice as long to plan each further level. `j -> 'key'` is parsed as a lambda too.
  void EnterLambda(const duckdb::LambdaExpression& lambda) {
    if (lambda.expr->GetExpressionClass() != ExpressionClass::CONSTANT) lambdas_.push_back(&lambda);
    if (lambdas_.size() > kDeepestLambda)
      throw Error(ErrorCode::kLimitExceeded,
                  fmt::format("lambdas are nested more than {} deep", kDeepestLambda));
  }

  void Enter(Node& expression) override {
    if (expression->GetExpressionClass() == ExpressionClass::LAMBDA)
      EnterLambda(expression->Cast<duckdb::LambdaExpression>());
    if (expression->GetExpressionType() == duckdb::ExpressionType::OPERATOR_TRY) {
      // DuckDB's binder for TRY knows nothing of groups, aggregates or a lambda's parameters.
      Replace(expression, MakeDuckDbCall(kSchema, "_try",
                                         std::move(expression->Cast<duckdb::OperatorExpression>().children)));
      ++changes_;
    }
    if (KeepZones(expression)) ++changes_;
    if (expression->GetExpressionClass() != ExpressionClass::FUNCTION) return;
    auto& call = expression->Cast<FunctionExpression>();
    if (call.IsLambdaFunction()) {
      BindLambdaFields(call);
      ++changes_;
    }
    const bool sum = AsCall(call, "+", 2) != nullptr;
    if ((sum || AsCall(call, "-", 2) != nullptr) &&
        (IsWholeDays(*call.children[1]) || (sum && IsWholeDays(*call.children[0])))) {
      Replace(expression,
              MakeDuckDbCall(kSchema, sum ? "_add_days" : "_subtract_days", std::move(call.children)));
      ++changes_;
    }
  }

  void Leave(Node& expression) override {
    if (!lambdas_.empty() && lambdas_.back() == expression.get()) lambdas_.pop_back();
    if (expression->GetExpressionClass() == ExpressionClass::CAST) {
      TranslateCast(expression);
      ++changes_;
    } else if (expression->GetExpressionType() == duckdb::ExpressionType::WINDOW_AGGREGATE) {
      auto& window = expression->Cast<duckdb::WindowExpression>();
      const auto rule =
          window.schema.empty() ? FindRule(window.function_name, window.children.size()) : std::nullopt;
      if (rule && IsAggregate(*rule)) Apply(expression, *rule, window.children);
    } else if (FunctionExpression* call = AsCall(*expression)) {
      TranslateCall(expression, *call);
    }
  }

  void TranslateCall(Node& expression, FunctionExpression& call) {
    if (call.function_name == "format" && ToPrintf(call)) ++changes_;
    auto rule = SpecialRule(call);
    if (!rule) rule = FindRule(call.function_name, call.children.size());
    if (!rule) return;
    if (!IsAggregate(*rule) && (call.distinct || call.filter || !call.order_bys->orders.empty()))
      throw duckdb::ParserException(call.GetQueryLocation(),
                                    "only an aggregate takes DISTINCT, FILTER or ORDER BY");
    Apply(expression, *rule, call.children);
  }

  static bool IsAggregate(const std::string& rule) { return rule.find("aggregate.") != std::string::npos; }

  void Apply(Node& expression, const std::string& rule, Nodes& arguments) {
    Expand(expression, rule, std::move(arguments));
    ++changes_;
  }

  /// DuckDB would ignore the clause, and answer with today's rows.
  void CheckTimeTravel(const duckdb::BaseTableRef& table) const {
    if (!table.at_clause || !table.schema_name.empty() || !IsWithName(table.table_name)) return;
    throw Error(ErrorCode::kInvalidSql,
                fmt::format("{:?} is a WITH query, which has no history", table.table_name),
                Hint{"put AS OF on the tables that it reads"});
  }

  void Leave(TableNode& table) override {
    if (table->type == duckdb::TableReferenceType::BASE_TABLE)
      CheckTimeTravel(table->Cast<duckdb::BaseTableRef>());
    if (table->type == duckdb::TableReferenceType::TABLE_FUNCTION) WidenUnnest(table);
  }

  /// DuckDB's UNNEST takes one list, and gives one column.
  void WidenUnnest(TableNode& table) {
    auto& source = table->Cast<duckdb::TableFunctionRef>();
    FunctionExpression* call = AsCall(*source.function);
    if (call == nullptr || call->function_name != "unnest") return;
    const bool numbered = source.with_ordinality == duckdb::OrdinalityType::WITH_ORDINALITY;
    const auto names = static_cast<std::int64_t>(source.column_name_alias.size());
    if (call->children.size() == 1 && names == 1 && !numbered) return;

    Nodes arguments =
        MakeNodes(MakeConstant(duckdb::Value::BIGINT(names)), MakeConstant(duckdb::Value::BOOLEAN(numbered)));
    std::ranges::move(call->children, std::back_inserter(arguments));
    Node depth = MakeConstant(2);
    depth->SetAlias("max_depth");
    auto rows = duckdb::make_uniq<duckdb::SelectNode>();
    rows->select_list.push_back(
        MakeCall("unnest", MakeDuckDbCall(kSchema, "_rows", std::move(arguments)), std::move(depth)));
    rows->from_table = duckdb::make_uniq<duckdb::EmptyTableRef>();
    auto select = duckdb::make_uniq<duckdb::SelectStatement>();
    select->node = std::move(rows);
    auto subquery = duckdb::make_uniq<duckdb::SubqueryRef>(std::move(select));
    source.CopyProperties(*subquery);
    subquery->column_name_alias = source.column_name_alias;
    table = std::move(subquery);
    ++changes_;
  }

  std::size_t changes_ = 0;
  std::vector<const ParsedExpression*> lambdas_;
};

class Relocator final : public Walker {
 public:
  explicit Relocator(const std::function<std::size_t(std::size_t)>& place) : place_(place) {}

 private:
  void Move(duckdb::optional_idx& location) const {
    if (location.IsValid()) location = place_(location.GetIndex());
  }

  void Enter(Node& expression) override {
    Move(expression->query_location);
    if (expression->GetExpressionClass() != ExpressionClass::CAST) return;
    LogicalType& type = expression->Cast<CastExpression>().cast_type;
    if (type.id() != duckdb::LogicalTypeId::UNBOUND) return;
    Node name = duckdb::UnboundType::GetTypeExpression(type)->Copy();
    Walk(name);
    type = LogicalType::UNBOUND(std::move(name));
  }

  void Leave(TableNode& table) override {
    Move(table->query_location);
    if (table->type == duckdb::TableReferenceType::TABLE_FUNCTION)
      Move(table->Cast<duckdb::TableFunctionRef>().function->query_location);
  }

  const std::function<std::size_t(std::size_t)>& place_;
};

}  // namespace

void Translate(duckdb::SQLStatement& statement) { Translator().Walk(statement); }

void Relocate(duckdb::SQLStatement& statement, const std::function<std::size_t(std::size_t)>& place) {
  Relocator(place).Walk(statement);
}

}  // namespace tarn::query::athena
