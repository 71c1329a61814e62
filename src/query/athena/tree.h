#pragma once

#include <duckdb/parser/expression/function_expression.hpp>
#include <duckdb/parser/sql_statement.hpp>
#include <duckdb/parser/tableref.hpp>
#include <string>
#include <string_view>

// Walking and building DuckDB's syntax trees, whose depth its parser has bounded.
namespace tarn::query::athena {

using Node = duckdb::unique_ptr<duckdb::ParsedExpression>;
using Nodes = duckdb::vector<Node>;
using TableNode = duckdb::unique_ptr<duckdb::TableRef>;

/// Reaches every expression and table of a statement. DuckDB's own iterators leave several places out.
class Walker {
 public:
  virtual ~Walker() = default;

  void Walk(duckdb::SQLStatement& statement);

 protected:
  void Walk(Node& expression);

  /// Before and after the expression's children. Either may replace it.
  virtual void Enter(Node& /*expression*/) {}
  virtual void Leave(Node& /*expression*/) {}
  /// After the table's children.
  virtual void Leave(TableNode& /*table*/) {}
  /// For an expression that gives a column its name.
  virtual void WalkColumn(Node& expression) { Walk(expression); }

  /// Whether a WITH clause around the place being walked gives a query this name.
  bool IsWithName(const std::string& name) const { return with_names_.contains(name); }

 private:
  struct Parts;

  duckdb::case_insensitive_set_t with_names_;
};

/// The call, if `expression` is one of a function or operator by its bare name. Else null.
duckdb::FunctionExpression* AsCall(duckdb::ParsedExpression& expression);
duckdb::FunctionExpression* AsCall(duckdb::ParsedExpression& expression, std::string_view name,
                                   std::size_t arguments);

/// The text, if `expression` is a string literal. Else null.
const std::string* AsText(const duckdb::ParsedExpression& expression);

Node MakeConstant(duckdb::Value value);

template <typename... Arguments>
Nodes MakeNodes(Arguments... arguments) {
  Nodes nodes;
  (nodes.push_back(std::move(arguments)), ...);
  return nodes;
}

/// A call by bare name, which is yet to be translated.
template <typename... Arguments>
Node MakeCall(const std::string& name, Arguments... arguments) {
  return duckdb::make_uniq<duckdb::FunctionExpression>(name, MakeNodes(std::move(arguments)...));
}

/// `replacement` takes over the alias and the place in the text.
void Replace(Node& expression, Node replacement);

}  // namespace tarn::query::athena
