#include "query/erase/condition.h"

#include <algorithm>
#include <array>
#include <duckdb/parser/expression/cast_expression.hpp>
#include <duckdb/parser/expression/comparison_expression.hpp>
#include <duckdb/parser/expression/conjunction_expression.hpp>
#include <duckdb/parser/expression/lambda_expression.hpp>
#include <duckdb/parser/expression/operator_expression.hpp>
#include <duckdb/parser/parsed_expression_iterator.hpp>
#include <ranges>
#include <set>

#include "base/text.h"
#include "query/parse.h"

namespace tarn::query {
namespace {

using duckdb::ExpressionClass;
using duckdb::ExpressionType;
using duckdb::ParsedExpression;
using iceberg::ColumnPath;
using upkeep::ValueTree;
using Kind = ValueTree::Kind;

constexpr std::size_t kMostAlternatives = 1'000'000;

constexpr auto kRandomFunctions =
    std::to_array<std::string_view>({"random", "uuid", "uuidv4", "uuidv7", "gen_random_uuid"});
/// DuckDB parses these as columns.
constexpr auto kClockWords = std::to_array<std::string_view>(
    {"current_date", "current_time", "current_timestamp", "localtime", "localtimestamp"});
/// Each looks for its second argument in its first.
constexpr auto kSearches =
    std::to_array<std::string_view>({"contains", "_contains", "starts_with", "ends_with", "prefix", "suffix",
                                     "^@", "strpos", "instr", "position"});
constexpr auto kListSearches = std::to_array<std::string_view>(
    {"list_contains", "list_has", "array_contains", "array_has", "json_array_contains"});
/// Each gives its first argument, or a part of it.
constexpr auto kReaders = std::to_array<std::string_view>(
    {"lower", "upper", "trim", "->>", "json_extract_string", "json_extract_scalar", "_json_extract_scalar",
     "struct_extract", "element_at"});
constexpr auto kLikes = std::to_array<std::string_view>({"~~", "~~*", "like_escape", "ilike_escape"});
constexpr auto kRegexps = std::to_array<std::string_view>({"regexp_matches", "regexp_full_match"});

bool Among(std::span<const std::string_view> names, const std::string& name) {
  return std::ranges::find(names, ToLower(name)) != names.end();
}

void ForEachChild(const ParsedExpression& parent, const std::function<void(const ParsedExpression&)>& visit) {
  duckdb::ParsedExpressionIterator::EnumerateChildren(parent, visit);
}

ColumnPath PathOf(const ParsedExpression& column) {
  ColumnPath path;
  for (const std::string& name : column.Cast<duckdb::ColumnRefExpression>().column_names)
    path.push_back(ToLower(name));
  return path;
}

engine::Expression Parse(const std::string& text) {
  const auto refusal = [] {
    return Error(ErrorCode::kInvalidSql, "the condition is not a valid SQL expression",
                 Hint{"write what would follow WHERE, such as actor.user.name = 'NAME'"});
  };
  engine::Query query;
  try {
    query = ParseQuery("SELECT 1 WHERE " + text);
  } catch (const Error& error) {
    if (error.code() != ErrorCode::kInvalidSql) throw;
    throw refusal();
  }
  if (query->node->type != duckdb::QueryNodeType::SELECT_NODE) throw refusal();
  auto& select = query->node->Cast<duckdb::SelectNode>();
  if (!select.modifiers.empty() || !select.groups.grouping_sets.empty() || select.having || select.qualify ||
      select.sample || !select.where_clause)
    throw refusal();
  return std::move(select.where_clause);
}

/// `hidden` are the names that lambdas around it give their parameters.
void FindColumns(const ParsedExpression& expression, std::set<std::string> hidden,
                 std::set<ColumnPath>& columns) {
  const ExpressionClass kind = expression.GetExpressionClass();
  if (kind == ExpressionClass::SUBQUERY || kind == ExpressionClass::STAR ||
      kind == ExpressionClass::POSITIONAL_REFERENCE ||
      (kind == ExpressionClass::FUNCTION &&
       Among(kRandomFunctions, expression.Cast<duckdb::FunctionExpression>().function_name))) {
    throw Error(ErrorCode::kUnsupported, "an erasure's condition can have no subquery, * or random value",
                Hint{"name the columns, and list the values with IN (...)"});
  }
  if (kind == ExpressionClass::COLUMN_REF) {
    ColumnPath path = PathOf(expression);
    if (!hidden.contains(path[0]) && !Among(kClockWords, path[0])) columns.insert(std::move(path));
    return;
  }
  // With a constant after it, the arrow is JSON's.
  if (kind == ExpressionClass::LAMBDA) {
    const auto& lambda = expression.Cast<duckdb::LambdaExpression>();
    if (lambda.expr->GetExpressionClass() != ExpressionClass::CONSTANT) {
      std::set<ColumnPath> parameters;
      FindColumns(*lambda.lhs, {}, parameters);
      for (const ColumnPath& parameter : parameters) hidden.insert(parameter[0]);
    }
  }
  ForEachChild(expression, [&](const ParsedExpression& child) { FindColumns(child, hidden, columns); });
}

/// The constant, also inside casts and functions of it alone.
const duckdb::Value* ConstantIn(const ParsedExpression& expression) {
  if (expression.GetExpressionClass() == ExpressionClass::CONSTANT)
    return &expression.Cast<duckdb::ConstantExpression>().value;
  if (expression.GetExpressionClass() == ExpressionClass::CAST)
    return ConstantIn(*expression.Cast<duckdb::CastExpression>().child);
  if (expression.GetExpressionClass() != ExpressionClass::FUNCTION) return nullptr;
  const auto& arguments = expression.Cast<duckdb::FunctionExpression>().children;
  return arguments.size() == 1 ? ConstantIn(*arguments[0]) : nullptr;
}

ValueTree ValueOf(const ParsedExpression& expression, Kind of_text = Kind::kWord) {
  const duckdb::Value* value = ConstantIn(expression);
  if (value == nullptr || value->IsNull()) return {};
  if (value->type().IsNumeric()) return {Kind::kNumber, value->ToString()};
  // TRUE is a cast of 't'.
  if (expression.GetExpressionClass() == ExpressionClass::CAST && value->ToString().size() == 1) return {};
  return value->type().id() == duckdb::LogicalTypeId::VARCHAR ? ValueTree{of_text, value->ToString()}
                                                              : ValueTree();
}

/// What lies between a LIKE pattern's percent signs. An underscore is more often meant than any character.
ValueTree PiecesOfLike(const std::string& pattern) {
  ValueTree pieces{Kind::kAll, "", {{Kind::kFragment}}};
  for (const char c : pattern) {
    if (c == '%') pieces.children.push_back({Kind::kFragment});
    if (c != '%' && c != '\\') pieces.children.back().text += c;
  }
  if (pieces.children.size() == 1) pieces.children[0].kind = Kind::kWord;
  return pieces;
}

/// Only a pattern that is plain text, but for anchors and escaped punctuation.
ValueTree TextOfRegexp(std::string_view pattern) {
  if (pattern.starts_with("(?i)")) pattern.remove_prefix(4);
  if (pattern.starts_with('^')) pattern.remove_prefix(1);
  if (pattern.ends_with('$')) pattern.remove_suffix(1);
  ValueTree value{Kind::kFragment};
  for (std::size_t at = 0; at < pattern.size(); ++at) {
    if (pattern[at] == '\\') {
      ++at;
      if (at == pattern.size() || std::isalnum(static_cast<unsigned char>(pattern[at])) != 0) return {};
    } else if (std::string_view("^$*+?()[]{}|").find(pattern[at]) != std::string_view::npos) {
      return {};
    }
    value.text += pattern[at];
  }
  return value;
}

std::optional<ValueTree> ValuesOfCall(const duckdb::FunctionExpression& call) {
  if (call.children.size() < 2) return std::nullopt;
  const ParsedExpression& sought = *call.children[1];
  if (Among(kSearches, call.function_name)) return ValueOf(sought, Kind::kFragment);
  if (Among(kListSearches, call.function_name)) return ValueOf(sought);
  if (Among(kLikes, call.function_name)) return PiecesOfLike(ValueOf(sought).text);
  if (Among(kRegexps, call.function_name)) return TextOfRegexp(ValueOf(sought).text);
  return std::nullopt;
}

/// Whether it is anything but a constant, or a part of a record as it is written there.
bool IsComputed(const ParsedExpression& side) {
  const auto* call = dynamic_cast<const duckdb::FunctionExpression*>(&side);
  if (call == nullptr || ConstantIn(side) != nullptr)
    return side.GetExpressionClass() == ExpressionClass::CASE;
  return !Among(kReaders, call->function_name) || call->children.empty() || IsComputed(*call->children[0]);
}

ValueTree ValuesOf(const ParsedExpression& expression) {
  ValueTree tree;
  switch (expression.GetExpressionType()) {
    case ExpressionType::COMPARE_EQUAL:
    case ExpressionType::COMPARE_NOT_DISTINCT_FROM:
    case ExpressionType::COMPARE_IN:
      ForEachChild(expression, [&](const ParsedExpression& side) {
        tree.children.push_back(ValueOf(side));
        tree.doubtful |= IsComputed(side);
      });
      // Such as a length or a position, which is in no record.
      if (tree.doubtful)
        std::erase_if(tree.children, [](const ValueTree& side) { return side.kind == Kind::kNumber; });
      return tree;
    // What these name is what is to stay.
    case ExpressionType::OPERATOR_NOT:
    case ExpressionType::COMPARE_NOTEQUAL:
    case ExpressionType::COMPARE_DISTINCT_FROM:
    case ExpressionType::COMPARE_NOT_IN:
    case ExpressionType::CASE_EXPR:
      return tree;
    case ExpressionType::CONJUNCTION_AND:
      tree.kind = Kind::kAll;
      break;
    case ExpressionType::CONJUNCTION_OR:
      break;
    case ExpressionType::FUNCTION:
      if (auto values = ValuesOfCall(expression.Cast<duckdb::FunctionExpression>()))
        return std::move(*values);
      [[fallthrough]];
    default:
      tree.doubtful = true;
  }
  ForEachChild(expression, [&](const ParsedExpression& child) { tree.children.push_back(ValuesOf(child)); });
  return tree;
}

bool AddEquality(const ParsedExpression& column, const ParsedExpression& constant, Alternatives& into) {
  if (column.GetExpressionClass() != ExpressionClass::COLUMN_REF ||
      constant.GetExpressionClass() != ExpressionClass::CONSTANT)
    return false;
  const duckdb::Value& value = constant.Cast<duckdb::ConstantExpression>().value;
  using enum duckdb::LogicalTypeId;
  if (value.type().id() == VARCHAR) {
    into.push_back({{PathOf(column), duckdb::StringValue::Get(value)}});
  } else if (value.type().id() == INTEGER || value.type().id() == BIGINT) {
    into.push_back({{PathOf(column), value.GetValue<std::int64_t>()}});
  } else {
    return false;
  }
  return true;
}

bool AddAlternatives(const ParsedExpression& expression, Alternatives& into);

bool AddProduct(const duckdb::ConjunctionExpression& conjunction, Alternatives& into) {
  Alternatives product = {{}};
  for (const auto& child : conjunction.children) {
    Alternatives factor;
    if (!AddAlternatives(*child, factor) || product.size() * factor.size() > kMostAlternatives) return false;
    for (const std::vector<Equality>& start : std::exchange(product, {})) {
      for (const std::vector<Equality>& rest : factor)
        std::ranges::copy(rest, std::back_inserter(product.emplace_back(start)));
    }
  }
  std::ranges::move(product, std::back_inserter(into));
  return into.size() <= kMostAlternatives;
}

bool AddAlternatives(const ParsedExpression& expression, Alternatives& into) {
  switch (expression.GetExpressionType()) {
    case ExpressionType::COMPARE_EQUAL: {
      const auto& sides = expression.Cast<duckdb::ComparisonExpression>();
      return AddEquality(*sides.left, *sides.right, into) || AddEquality(*sides.right, *sides.left, into);
    }
    case ExpressionType::COMPARE_IN: {
      const auto& parts = expression.Cast<duckdb::OperatorExpression>().children;
      return std::all_of(parts.begin() + 1, parts.end(),
                         [&](const auto& value) { return AddEquality(*parts[0], *value, into); });
    }
    case ExpressionType::CONJUNCTION_OR:
      return std::ranges::all_of(expression.Cast<duckdb::ConjunctionExpression>().children,
                                 [&](const auto& child) { return AddAlternatives(*child, into); });
    case ExpressionType::CONJUNCTION_AND:
      return AddProduct(expression.Cast<duckdb::ConjunctionExpression>(), into);
    default:
      return false;
  }
}

bool Suits(const Equality& equality, const iceberg::Schema& schema) {
  using enum iceberg::TypeId;
  const iceberg::Field* field = FindColumn(schema, equality.column);
  if (field == nullptr) return false;
  const iceberg::TypeId type = field->type.id;
  return std::holds_alternative<std::string>(equality.value) ? type == kString
                                                             : type == kInt || type == kLong;
}

void RequireValues(engine::Expression& expression, const std::vector<ColumnPath>& required) {
  if (expression->GetExpressionClass() == ExpressionClass::CONJUNCTION) {
    for (auto& part : expression->Cast<duckdb::ConjunctionExpression>().children)
      RequireValues(part, required);
    return;
  }
  std::set<ColumnPath> tested;
  FindColumns(*expression, {}, tested);
  for (const ColumnPath& path : required) {
    if (!tested.contains(path)) continue;
    expression = duckdb::make_uniq<duckdb::ConjunctionExpression>(
        ExpressionType::CONJUNCTION_AND, std::move(expression),
        duckdb::make_uniq<duckdb::OperatorExpression>(ExpressionType::OPERATOR_IS_NOT_NULL,
                                                      engine::FieldAt(path)));
  }
}

}  // namespace

ErasureCondition::ErasureCondition(const std::string& text) : expression_(Parse(text)) {
  std::set<ColumnPath> columns;
  FindColumns(*expression_, {}, columns);
  if (columns.empty()) {
    throw Error(ErrorCode::kInvalidSql, "the condition tests no column",
                Hint{"DROP TABLE removes a whole table with its files"});
  }
  columns_.assign(columns.begin(), columns.end());
}

engine::Expression ErasureCondition::Copy(const std::vector<ColumnPath>& unless_null) const {
  engine::Expression copy = expression_->Copy();
  RequireValues(copy, unless_null);
  return copy;
}

ValueTree ErasureCondition::Values() const { return ValuesOf(*expression_); }

std::optional<Alternatives> ErasureCondition::AsEqualities(const iceberg::Schema& schema) const {
  Alternatives alternatives;
  if (!AddAlternatives(*expression_, alternatives)) return std::nullopt;
  const auto suits = [&](const Equality& equality) { return Suits(equality, schema); };
  if (!std::ranges::all_of(std::views::join(alternatives), suits)) return std::nullopt;
  return alternatives;
}

}  // namespace tarn::query
