#include "query/commands/answer.h"

#include <duckdb/parser/expression/constant_expression.hpp>
#include <duckdb/parser/expression/function_expression.hpp>
#include <duckdb/parser/query_node/select_node.hpp>
#include <duckdb/parser/tableref/emptytableref.hpp>

namespace tarn::query {
namespace {

using duckdb::Value;

struct ToValue {
  Value operator()(std::monostate /*null*/) const { return Value(); }
  Value operator()(bool value) const { return Value::BOOLEAN(value); }
  Value operator()(std::int64_t value) const { return Value::BIGINT(value); }
  Value operator()(double value) const { return Value::DOUBLE(value); }
  /// A file's name need not be UTF-8.
  Value operator()(const std::string& text) const {
    return {Value::StringIsValid(text) ? text : Value::BLOB_RAW(text).ToString()};
  }
};

}  // namespace

StatementPtr AnswerQuery(const std::vector<std::string>& columns,
                         const std::vector<std::vector<Cell>>& rows) {
  auto node = duckdb::make_uniq<duckdb::SelectNode>();
  node->from_table = duckdb::make_uniq<duckdb::EmptyTableRef>();
  for (std::size_t column = 0; column < columns.size(); ++column) {
    duckdb::LogicalType type = duckdb::LogicalType::VARCHAR;
    duckdb::vector<Value> values;
    for (const std::vector<Cell>& row : rows) {
      values.push_back(std::visit(ToValue(), row.at(column)));
      if (!values.back().IsNull()) type = values.back().type();
    }
    duckdb::vector<duckdb::unique_ptr<duckdb::ParsedExpression>> list;
    list.push_back(duckdb::make_uniq<duckdb::ConstantExpression>(Value::LIST(type, std::move(values))));
    node->select_list.push_back(duckdb::make_uniq<duckdb::FunctionExpression>("unnest", std::move(list)));
    node->select_list.back()->SetAlias(columns[column]);
  }
  auto select = duckdb::make_uniq<duckdb::SelectStatement>();
  select->node = std::move(node);
  return select;
}

}  // namespace tarn::query
