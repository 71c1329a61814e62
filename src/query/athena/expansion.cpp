#include "query/athena/expansion.h"

#include <fmt/format.h>

#include <duckdb/common/exception/parser_exception.hpp>
#include <duckdb/parser/expression/columnref_expression.hpp>
#include <duckdb/parser/expression/lambda_expression.hpp>
#include <duckdb/parser/expression/operator_expression.hpp>
#include <duckdb/parser/expression/parameter_expression.hpp>
#include <duckdb/parser/expression/window_expression.hpp>
#include <duckdb/parser/parsed_expression_iterator.hpp>
#include <duckdb/parser/parser.hpp>

#include "base/text.h"
#include "query/athena/rules.h"

namespace tarn::query::athena {
namespace {

using duckdb::ColumnRefExpression;
using duckdb::ExpressionClass;
using duckdb::FunctionExpression;
using duckdb::LambdaExpression;
using duckdb::ParsedExpression;
using duckdb::ParsedExpressionIterator;

/// None for what is not a lambda.
std::vector<std::string> ParametersOf(const ParsedExpression& expression) {
  if (expression.GetExpressionClass() != ExpressionClass::LAMBDA) return {};
  std::string error;
  std::vector<std::string> names;
  for (const ParsedExpression& name :
       expression.Cast<LambdaExpression>().ExtractColumnRefExpressions(error)) {
    if (name.GetExpressionClass() != ExpressionClass::COLUMN_REF ||
        name.Cast<ColumnRefExpression>().IsQualified())
      return {};
    names.push_back(name.Cast<ColumnRefExpression>().GetColumnName());
  }
  return error.empty() ? names : std::vector<std::string>();
}

/// `j -> 'key'` is parsed as a lambda too.
bool Shadows(const ParsedExpression& expression, const std::string& name) {
  const auto same = [&](const std::string& parameter) { return EqualsIgnoreCase(parameter, name); };
  return std::ranges::any_of(ParametersOf(expression), same) &&
         expression.Cast<LambdaExpression>().expr->GetExpressionClass() != ExpressionClass::CONSTANT;
}

/// Puts `value` wherever `expression` refers to `name`.
void Substitute(Node& expression, const std::string& name, const ParsedExpression& value,
                bool in_rule = false) {
  if (expression->GetExpressionClass() != ExpressionClass::COLUMN_REF) {
    if (!in_rule && Shadows(*expression, name)) return;
    ParsedExpressionIterator::EnumerateChildren(
        *expression, [&](Node& child) { Substitute(child, name, value, in_rule); });
    return;
  }
  const auto& path = expression->Cast<ColumnRefExpression>().column_names;
  if (!EqualsIgnoreCase(path[0], name)) return;
  // The parser does not count these towards its limit.
  constexpr std::size_t kLongestPath = 256;
  if (path.size() > kLongestPath)
    throw duckdb::ParserException("a name has more than %d parts", kLongestPath);
  Node field = value.Copy();
  for (std::size_t i = 1; i < path.size(); ++i) {
    field = duckdb::make_uniq<duckdb::OperatorExpression>(duckdb::ExpressionType::STRUCT_EXTRACT,
                                                          std::move(field), MakeConstant(path[i]));
  }
  Replace(expression, std::move(field));
}

int LambdaDepth(const ParsedExpression& expression) {
  int depth = 0;
  ParsedExpressionIterator::EnumerateChildren(
      expression, [&](const ParsedExpression& child) { depth = std::max(depth, LambdaDepth(child)); });
  return depth + (expression.GetExpressionClass() == ExpressionClass::LAMBDA ? 1 : 0);
}

class Expansion {
 public:
  Expansion(Node original, Nodes arguments)
      : location_(original->GetQueryLocation()),
        original_(std::move(original)),
        arguments_(std::move(arguments)) {}

  Node Of(const std::string& rule) {
    Node result = std::move(duckdb::Parser::ParseExpressionList(rule)[0]);
    if (rule.find("lambda") != std::string::npos) NameParameters(result);
    Fill(result);
    return result;
  }

 private:
  /// The names differ from any in the arguments, and are the same for equal calls, which GROUP BY compares.
  void NameParameters(Node& rule) const {
    int depth = 0;
    for (const Node& argument : arguments_) depth = std::max(depth, LambdaDepth(*argument));
    for (const char* name : {"v", "w"})
      Substitute(rule, name, ColumnRefExpression(fmt::format("{}#{}", name, depth)), /*in_rule=*/true);
  }

  void Fill(Node& node) {
    if (node->GetExpressionClass() == ExpressionClass::PARAMETER) {
      return Replace(
          node, std::move(arguments_[std::stoul(node->Cast<duckdb::ParameterExpression>().identifier) - 1]));
    }
    node->SetQueryLocation(location_);
    ParsedExpressionIterator::EnumerateChildren(*node, [&](Node& child) { Fill(child); });
    if (node->GetExpressionClass() != ExpressionClass::FUNCTION) return;
    auto& call = node->Cast<FunctionExpression>();
    if (call.function_name == "apply") return Replace(node, Apply(call.children));
    if (call.schema == "aggregate") return Replace(node, Aggregate(call));
    if (call.is_operator) return;
    call.catalog = SYSTEM_CATALOG;
    if (call.schema != kSchema) call.schema = DEFAULT_SCHEMA;
  }

  Node Apply(Nodes& operands) const {
    const std::vector<std::string> names = ParametersOf(*operands[0]);
    if (names.size() != operands.size() - 1) {
      throw duckdb::ParserException(operands[0]->GetQueryLocation(), "expected a lambda such as %s",
                                    operands.size() == 2 ? "x -> x > 0" : "(x, y) -> x + y");
    }
    Node body = std::move(operands[0]->Cast<LambdaExpression>().expr);
    for (std::size_t i = 0; i < names.size(); ++i) Substitute(body, names[i], *operands[i + 1]);
    return body;
  }

  Node Aggregate(FunctionExpression& call) {
    const auto become = [&](auto& aggregate, duckdb::vector<duckdb::OrderByNode>& orders) {
      std::ranges::move(call.order_bys->orders, std::inserter(orders, orders.begin()));
      aggregate.catalog = SYSTEM_CATALOG;
      aggregate.schema = DEFAULT_SCHEMA;
      aggregate.function_name = call.function_name;
      aggregate.children = std::move(call.children);
      aggregate.distinct = aggregate.distinct || call.distinct;
    };
    if (original_->GetExpressionClass() == ExpressionClass::WINDOW) {
      auto& window = original_->Cast<duckdb::WindowExpression>();
      become(window, window.arg_orders);
    } else {
      auto& plain = original_->Cast<FunctionExpression>();
      become(plain, plain.order_bys->orders);
    }
    return std::move(original_);
  }

  duckdb::optional_idx location_;
  Node original_;
  Nodes arguments_;
};

}  // namespace

void Expand(Node& expression, const std::string& rule, Nodes arguments) {
  const std::string alias = expression->GetAlias();
  expression = Expansion(std::move(expression), std::move(arguments)).Of(rule);
  expression->SetAlias(alias);
}

void BindLambdaFields(FunctionExpression& call) {
  for (Node& argument : call.children) {
    for (const std::string& name : ParametersOf(*argument))
      Substitute(argument->Cast<LambdaExpression>().expr, name, ColumnRefExpression(name));
  }
}

}  // namespace tarn::query::athena
