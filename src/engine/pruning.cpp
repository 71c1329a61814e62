#include "engine/pruning.h"

#include <algorithm>
#include <duckdb/main/client_context.hpp>
#include <duckdb/planner/expression/bound_between_expression.hpp>
#include <duckdb/planner/expression/bound_cast_expression.hpp>
#include <duckdb/planner/expression/bound_columnref_expression.hpp>
#include <duckdb/planner/expression/bound_comparison_expression.hpp>
#include <duckdb/planner/expression/bound_conjunction_expression.hpp>
#include <duckdb/planner/expression/bound_function_expression.hpp>
#include <duckdb/planner/expression/bound_operator_expression.hpp>
#include <duckdb/planner/expression_iterator.hpp>
#include <duckdb/planner/filter/conjunction_filter.hpp>
#include <duckdb/planner/filter/constant_filter.hpp>
#include <duckdb/planner/filter/in_filter.hpp>
#include <duckdb/planner/filter/optional_filter.hpp>
#include <duckdb/planner/filter/struct_filter.hpp>

#include "base/text.h"
#include "base/time.h"
#include "engine/scan_terms.h"
#include "engine/types.h"

namespace tarn::engine {
namespace {

using duckdb::Expression;
using duckdb::ExpressionClass;
using duckdb::ExpressionType;
using duckdb::LogicalTypeId;
using duckdb::Value;
using iceberg::Field;
using iceberg::Predicate;
using Op = Predicate::Op;

constexpr std::size_t kMostExclusions = 100;

Predicate Anything() { return {.op = Op::kTrue}; }
Predicate Nothing() { return {.op = Op::kFalse}; }

Predicate Test(Op op, const Field& field, iceberg::Literal value) {
  return {.op = op, .field_id = field.id, .values = {std::move(value)}};
}

Predicate Combine(Op op, std::vector<Predicate> children) {
  const Op decisive = op == Op::kAnd ? Op::kFalse : Op::kTrue;
  const Op neutral = op == Op::kAnd ? Op::kTrue : Op::kFalse;
  if (std::ranges::find(children, decisive, &Predicate::op) != children.end()) return {.op = decisive};
  std::erase_if(children, [&](const Predicate& child) { return child.op == neutral; });
  if (children.empty()) return {.op = neutral};
  if (children.size() == 1) return std::move(children[0]);
  return {.op = op, .children = std::move(children)};
}

std::optional<Op> ComparisonOp(ExpressionType type) {
  switch (type) {
    case ExpressionType::COMPARE_EQUAL:
      return Op::kEqual;
    case ExpressionType::COMPARE_NOTEQUAL:
      return Op::kNotEqual;
    case ExpressionType::COMPARE_LESSTHAN:
      return Op::kLess;
    case ExpressionType::COMPARE_LESSTHANOREQUALTO:
      return Op::kLessEqual;
    case ExpressionType::COMPARE_GREATERTHAN:
      return Op::kGreater;
    case ExpressionType::COMPARE_GREATERTHANOREQUALTO:
      return Op::kGreaterEqual;
    default:
      return std::nullopt;
  }
}

bool IsLogical(ExpressionType type) {
  using enum ExpressionType;
  return type == CONJUNCTION_AND || type == CONJUNCTION_OR || type == OPERATOR_NOT;
}

bool IsComparison(ExpressionType type) {
  using enum ExpressionType;
  return ComparisonOp(type) || type == COMPARE_BETWEEN || type == COMPARE_IN || type == COMPARE_NOT_IN;
}

/// Compares the date of a timestamp column with a day since 1970.
Predicate CompareDate(Op op, const Field& field, std::int64_t day) {
  Micros start = 0;
  Micros end = 0;
  if (__builtin_mul_overflow(day, kMicrosPerDay, &start) ||
      __builtin_add_overflow(start, kMicrosPerDay, &end)) {
    return Anything();
  }
  switch (op) {
    case Op::kEqual:
      return Combine(Op::kAnd, {Test(Op::kGreaterEqual, field, start), Test(Op::kLess, field, end)});
    case Op::kNotEqual:
      return Combine(Op::kOr, {Test(Op::kLess, field, start), Test(Op::kGreaterEqual, field, end)});
    case Op::kLess:
    case Op::kGreaterEqual:
      return Test(op, field, start);
    case Op::kLessEqual:
      return Test(Op::kLess, field, end);
    default:
      return Test(Op::kGreaterEqual, field, end);
  }
}

bool IsTimestamp(LogicalTypeId type) {
  return type == LogicalTypeId::TIMESTAMP || type == LogicalTypeId::TIMESTAMP_TZ;
}

/// A leaf column, as it is or under a cast that keeps its order.
struct Operand {
  const Field* field = nullptr;
  duckdb::LogicalType type;
  bool date_of_timestamp = false;

  Predicate Compare(Op op, const Value& value) const {
    if (value.IsNull()) return Nothing();
    std::optional<iceberg::Literal> literal = value.type() == type ? ToLiteral(value) : std::nullopt;
    if (!literal) return Anything();
    if (date_of_timestamp) return CompareDate(op, *field, std::get<std::int64_t>(*literal));
    // A wider constant may be one that the column's own type, and so its partition transform, cannot hold.
    if (field->type.id == iceberg::TypeId::kInt &&
        !std::in_range<std::int32_t>(std::get<std::int64_t>(*literal))) {
      return Anything();
    }
    return Test(op, *field, std::move(*literal));
  }

  Predicate In(const std::vector<Value>& values) const {
    Predicate list{.op = Op::kIn, .field_id = field->id};
    std::vector<Predicate> choices;
    for (const Value& value : values) {
      Predicate choice = Compare(Op::kEqual, value);
      if (choice.op == Op::kEqual) {
        list.values.push_back(std::move(choice.values[0]));
      } else {
        choices.push_back(std::move(choice));
      }
    }
    if (!list.values.empty()) choices.push_back(std::move(list));
    return Combine(Op::kOr, std::move(choices));
  }
};

/// Each method covers the rows for which a condition is `wanted`, so that NOT moves to the leaves. Rows for
/// which it is NULL are wanted by neither side.
class ConditionTranslator {
 public:
  ConditionTranslator(duckdb::ClientContext& context, const iceberg::Schema& schema,
                      const duckdb::MultiFilePushdownInfo& scan)
      : terms_{context, schema, scan} {}

  Predicate Translate(const Expression& condition, bool wanted) const {
    if (const auto flag = FindOperand(condition)) return flag->Compare(Op::kEqual, Value::BOOLEAN(wanted));
    if (const auto value = terms_.Constant(condition))
      return !value->IsNull() && *value == Value::BOOLEAN(wanted) ? Anything() : Nothing();
    switch (condition.GetExpressionClass()) {
      case ExpressionClass::BOUND_CONJUNCTION: {
        std::vector<Predicate> children;
        for (const auto& child : condition.Cast<duckdb::BoundConjunctionExpression>().children) {
          children.push_back(Translate(*child, wanted));
        }
        const bool all = (condition.GetExpressionType() == ExpressionType::CONJUNCTION_AND) == wanted;
        return Combine(all ? Op::kAnd : Op::kOr, std::move(children));
      }
      case ExpressionClass::BOUND_COMPARISON: {
        const auto& comparison = condition.Cast<duckdb::BoundComparisonExpression>();
        return Comparison(comparison.GetExpressionType(), *comparison.left, *comparison.right, wanted);
      }
      case ExpressionClass::BOUND_BETWEEN: {
        const auto& between = condition.Cast<duckdb::BoundBetweenExpression>();
        return Combine(wanted ? Op::kAnd : Op::kOr,
                       {Comparison(between.LowerComparisonType(), *between.input, *between.lower, wanted),
                        Comparison(between.UpperComparisonType(), *between.input, *between.upper, wanted)});
      }
      case ExpressionClass::BOUND_OPERATOR:
        return Operator(condition.Cast<duckdb::BoundOperatorExpression>(), wanted);
      case ExpressionClass::BOUND_FUNCTION:
        return wanted ? Prefix(condition.Cast<duckdb::BoundFunctionExpression>())
                      : WithoutPrefix(condition.Cast<duckdb::BoundFunctionExpression>());
      default:
        return Anything();
    }
  }

  /// Covers the rows for which `expression` is NULL.
  Predicate WhereNull(const Expression& expression) const {
    if (const auto operand = FindOperand(expression))
      return {.op = Op::kIsNull, .field_id = operand->field->id};
    if (const auto value = terms_.Constant(expression)) return value->IsNull() ? Anything() : Nothing();
    const ExpressionType type = expression.GetExpressionType();
    if (type == ExpressionType::OPERATOR_IS_NULL || type == ExpressionType::OPERATOR_IS_NOT_NULL)
      return Nothing();
    const bool prefix = expression.GetExpressionClass() == ExpressionClass::BOUND_FUNCTION &&
                        Prefix(expression.Cast<duckdb::BoundFunctionExpression>()).op == Op::kStartsWith;
    if (!IsLogical(type) && !IsComparison(type) && !prefix) return Anything();
    std::vector<Predicate> children;
    duckdb::ExpressionIterator::EnumerateChildren(
        expression, [&](const Expression& child) { children.push_back(WhereNull(child)); });
    return Combine(Op::kOr, std::move(children));
  }

  void FindWrapped(const Expression& expression, bool compared, std::vector<WrappedColumn>& found) const {
    if (FindOperand(expression)) return;
    const bool call = expression.GetExpressionClass() == ExpressionClass::BOUND_FUNCTION;
    if (call && Prefix(expression.Cast<duckdb::BoundFunctionExpression>()).op != Op::kTrue) return;
    compared = compared || IsComparison(expression.GetExpressionType());
    duckdb::ExpressionIterator::EnumerateChildren(expression, [&](const Expression& child) {
      const auto operand = FindOperand(child);
      if (!operand) return FindWrapped(child, compared, found);
      if (expression.GetExpressionClass() == ExpressionClass::BOUND_CAST)
        found.push_back({operand->field->id, "a cast", compared});
      if (!call) return;
      const std::string& name = expression.Cast<duckdb::BoundFunctionExpression>().function.name;
      const bool worded = std::isalpha(static_cast<unsigned char>(name[0])) != 0;
      // No other way of writing a test of a JSON field would prune.
      if (name.find("json") != std::string::npos || name.starts_with("->")) return;
      // The dialect may have put another function in the place of the one that was written.
      // A query that is planned for Trino is not running, so DuckDB does not have its text.
      const bool written = terms_.context.transaction.GetActiveQuery() != duckdb::MAXIMUM_QUERY_ID &&
                           ToLower(terms_.context.GetCurrentQuery()).find(name) != std::string::npos;
      const std::string named = worded ? name + "()" : "the operator " + name;
      found.push_back({operand->field->id, written ? named : "a function", compared});
    });
  }

 private:
  Predicate Comparison(ExpressionType type, const Expression& left, const Expression& right,
                       bool wanted) const {
    if (!ComparisonOp(type)) return Anything();
    if (!wanted) type = duckdb::NegateComparisonExpression(type);
    const bool flipped = left.IsFoldable();
    const auto operand = FindOperand(flipped ? right : left);
    const auto value = operand ? terms_.Constant(flipped ? left : right) : std::nullopt;
    const auto op = ComparisonOp(flipped ? duckdb::FlipComparisonExpression(type) : type);
    return operand && value && op ? operand->Compare(*op, *value) : Anything();
  }

  Predicate Operator(const duckdb::BoundOperatorExpression& condition, bool wanted) const {
    const ExpressionType type = condition.GetExpressionType();
    if (type == ExpressionType::OPERATOR_NOT) return Translate(*condition.children[0], !wanted);
    const auto operand = condition.children.empty() ? std::nullopt : FindOperand(*condition.children[0]);
    if (!operand) return Anything();
    if (type == ExpressionType::OPERATOR_IS_NULL || type == ExpressionType::OPERATOR_IS_NOT_NULL) {
      const bool null = (type == ExpressionType::OPERATOR_IS_NULL) == wanted;
      return {.op = null ? Op::kIsNull : Op::kNotNull, .field_id = operand->field->id};
    }
    if (type != ExpressionType::COMPARE_IN && type != ExpressionType::COMPARE_NOT_IN) return Anything();

    std::vector<Value> values;
    for (std::size_t i = 1; i < condition.children.size(); ++i) {
      auto value = terms_.Constant(*condition.children[i]);
      if (!value) return Anything();
      values.push_back(std::move(*value));
    }
    if ((type == ExpressionType::COMPARE_IN) == wanted) return operand->In(values);
    // Each rules out only files of that one value, which a long list is not worth testing for.
    values.resize(std::min(values.size(), kMostExclusions));
    std::vector<Predicate> exclusions;
    exclusions.reserve(values.size());
    for (const Value& value : values) exclusions.push_back(operand->Compare(Op::kNotEqual, value));
    return Combine(Op::kAnd, std::move(exclusions));
  }

  Predicate Prefix(const duckdb::BoundFunctionExpression& call) const {
    const std::string& name = call.function.name;
    const bool like = name == "~~";
    if (!like && name != "prefix" && name != "starts_with" && name != "^@") return Anything();
    const auto operand = FindOperand(*call.children[0]);
    const auto pattern = terms_.Constant(*call.children[1]);
    if (!operand || operand->field->type.id != iceberg::TypeId::kString || !pattern) return Anything();
    if (pattern->IsNull()) return Nothing();
    std::string prefix = duckdb::StringValue::Get(*pattern);
    if (like) prefix = prefix.substr(0, prefix.find_first_of("%_"));
    return prefix.empty() ? Anything() : Test(Op::kStartsWith, *operand->field, std::move(prefix));
  }

  Predicate WithoutPrefix(const duckdb::BoundFunctionExpression& call) const {
    const Predicate with = Prefix(call);
    // A LIKE may ask for more than its prefix.
    if (with.op != Op::kStartsWith || call.function.name == "~~") return Anything();
    std::string next = std::get<std::string>(with.values[0]);
    // Beyond ASCII, the next byte would not be text.
    if (static_cast<unsigned char>(next.back()++) >= 0x7F) return Anything();
    return Combine(Op::kOr, {{.op = Op::kLess, .field_id = with.field_id, .values = with.values},
                             {.op = Op::kGreaterEqual, .field_id = with.field_id, .values = {next}}});
  }

  std::optional<Operand> FindOperand(const Expression& expression) const {
    if (expression.GetExpressionClass() != ExpressionClass::BOUND_CAST) {
      const Field* field = FindField(expression);
      if (field == nullptr || field->type.nested()) return std::nullopt;
      return Operand{.field = field, .type = expression.return_type};
    }
    auto operand = FindOperand(*expression.Cast<duckdb::BoundCastExpression>().child);
    if (!operand) return std::nullopt;
    const LogicalTypeId from = operand->type.id();
    const LogicalTypeId to = expression.return_type.id();
    operand->type = expression.return_type;
    // SQL runs in UTC, where a timestamp is the same number with or without its zone.
    if (IsTimestamp(from) && IsTimestamp(to)) return operand;
    if (from == LogicalTypeId::INTEGER && to == LogicalTypeId::BIGINT) return operand;
    if (!IsTimestamp(from) || to != LogicalTypeId::DATE) return std::nullopt;
    operand->date_of_timestamp = true;
    return operand;
  }

  const Field* FindField(const Expression& expression) const {
    if (expression.GetExpressionClass() == ExpressionClass::BOUND_COLUMN_REF)
      return terms_.Column(expression.Cast<duckdb::BoundColumnRefExpression>());
    if (expression.GetExpressionClass() != ExpressionClass::BOUND_FUNCTION) return nullptr;
    const auto& call = expression.Cast<duckdb::BoundFunctionExpression>();
    if (call.function.name != "struct_extract" && call.function.name != "array_extract") return nullptr;
    return terms_.Member(FindField(*call.children[0]), *call.children[1]);
  }

  ScanTerms terms_;
};

Predicate CombineFilters(Op op, const duckdb::ConjunctionFilter& filter, const Field& column) {
  std::vector<Predicate> children;
  for (const auto& child : filter.child_filters) children.push_back(ToPredicate(*child, column));
  return Combine(op, std::move(children));
}

bool Same(const Predicate& a, const Predicate& b) {
  return a.op == b.op && a.field_id == b.field_id && a.values == b.values &&
         std::ranges::equal(a.children, b.children, Same);
}

}  // namespace

Predicate ToPredicate(duckdb::ClientContext& context, const Expression& condition,
                      const iceberg::Schema& schema, const duckdb::MultiFilePushdownInfo& scan) {
  return ConditionTranslator(context, schema, scan).Translate(condition, true);
}

Predicate ToOppositePredicate(duckdb::ClientContext& context, const Expression& condition,
                              const iceberg::Schema& schema, const duckdb::MultiFilePushdownInfo& scan) {
  const ConditionTranslator translator(context, schema, scan);
  return Combine(Op::kOr, {translator.Translate(condition, false), translator.WhereNull(condition)});
}

std::vector<WrappedColumn> WrappedColumns(duckdb::ClientContext& context, const Expression& condition,
                                          const iceberg::Schema& schema,
                                          const duckdb::MultiFilePushdownInfo& scan) {
  std::vector<WrappedColumn> found;
  ConditionTranslator(context, schema, scan).FindWrapped(condition, false, found);
  return found;
}

Predicate ToPredicate(const duckdb::TableFilter& filter, const Field& column) {
  using enum duckdb::TableFilterType;
  switch (filter.filter_type) {
    case CONJUNCTION_AND:
      return CombineFilters(Op::kAnd, filter.Cast<duckdb::ConjunctionAndFilter>(), column);
    case CONJUNCTION_OR:
      return CombineFilters(Op::kOr, filter.Cast<duckdb::ConjunctionOrFilter>(), column);
    case OPTIONAL_FILTER: {
      const auto& child = filter.Cast<duckdb::OptionalFilter>().child_filter;
      return child ? ToPredicate(*child, column) : Anything();
    }
    case STRUCT_EXTRACT: {
      const auto& nested = filter.Cast<duckdb::StructFilter>();
      return ToPredicate(*nested.child_filter, column.type.fields.at(nested.child_idx));
    }
    case CONSTANT_COMPARISON: {
      const auto& comparison = filter.Cast<duckdb::ConstantFilter>();
      const auto op = ComparisonOp(comparison.comparison_type);
      return op ? Operand{&column, ToDuckDb(column.type)}.Compare(*op, comparison.constant) : Anything();
    }
    case IN_FILTER:
      return Operand{&column, ToDuckDb(column.type)}.In(filter.Cast<duckdb::InFilter>().values);
    default:
      return Anything();
  }
}

bool Narrow(Predicate& conjunction, const Predicate& predicate) {
  if (predicate.op == Op::kAnd) {
    bool narrowed = false;
    for (const Predicate& child : predicate.children) narrowed |= Narrow(conjunction, child);
    return narrowed;
  }
  const auto same = [&](const Predicate& known) { return Same(known, predicate); };
  if (predicate.op == Op::kTrue || std::ranges::any_of(conjunction.children, same)) return false;
  conjunction.children.push_back(predicate);
  return true;
}

}  // namespace tarn::engine
