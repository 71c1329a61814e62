#include "engine/probes.h"

#include <algorithm>
#include <array>
#include <duckdb/function/lambda_functions.hpp>
#include <duckdb/planner/expression/bound_cast_expression.hpp>
#include <duckdb/planner/expression/bound_comparison_expression.hpp>
#include <duckdb/planner/expression/bound_conjunction_expression.hpp>
#include <duckdb/planner/expression/bound_function_expression.hpp>
#include <duckdb/planner/expression/bound_operator_expression.hpp>
#include <duckdb/planner/expression/bound_reference_expression.hpp>
#include <duckdb/planner/filter/conjunction_filter.hpp>
#include <duckdb/planner/filter/constant_filter.hpp>
#include <duckdb/planner/filter/in_filter.hpp>
#include <duckdb/planner/filter/optional_filter.hpp>
#include <duckdb/planner/filter/struct_filter.hpp>
#include <span>

namespace tarn::engine {
namespace {

using duckdb::BoundFunctionExpression;
using duckdb::Expression;
using duckdb::ExpressionClass;
using duckdb::ExpressionType;
using duckdb::Value;
using iceberg::Field;
using index::FieldKind;
using index::IndicatorField;
using index::Probe;
using Op = Probe::Op;

bool IsLogical(const Probe& probe) { return probe.op == Op::kAnd || probe.op == Op::kOr; }
bool IsAnything(const Probe& probe) { return probe.op == Op::kAnd && probe.children.empty(); }

/// Fields and values are kept sorted, so that probes can be compared.
template <typename T>
void MakeSet(std::vector<T>& items) {
  std::ranges::sort(items);
  items.erase(std::ranges::unique(items).begin(), items.end());
}

/// Makes one of the alternatives that agree in the member `same`, and differ in `united`.
template <typename Same, typename United>
void Unite(std::vector<Probe>& alternatives, Same same, United united) {
  std::ranges::stable_sort(alternatives, {}, [&](const Probe& one) { return std::tie(one.op, one.*same); });
  std::vector<Probe> fewer;
  for (Probe& one : alternatives) {
    if (!IsLogical(one) && !fewer.empty() && fewer.back().op == one.op && fewer.back().*same == one.*same) {
      std::ranges::move(one.*united, std::back_inserter(fewer.back().*united));
    } else {
      fewer.push_back(std::move(one));
    }
  }
  for (Probe& one : fewer) MakeSet(one.*united);
  alternatives = std::move(fewer);
}

Probe Combine(Op op, std::vector<Probe> parts) {
  Probe whole{.op = op};
  for (Probe& part : parts) {
    if (op == Op::kOr && IsAnything(part)) return {};
    if (part.op == op) {
      std::ranges::move(part.children, std::back_inserter(whole.children));
    } else {
      whole.children.push_back(std::move(part));
    }
  }
  if (op == Op::kOr) {
    Unite(whole.children, &Probe::field_ids, &Probe::values);
    Unite(whole.children, &Probe::values, &Probe::field_ids);
  }
  if (whole.children.size() == 1) return std::move(whole.children[0]);
  return whole.children.empty() ? Probe() : whole;
}

bool Implies(const Probe& known, const Probe& other) {
  return known.op == other.op && std::ranges::includes(other.field_ids, known.field_ids) &&
         std::ranges::includes(other.values, known.values) &&
         std::ranges::equal(known.children, other.children, Implies);
}

bool IsPlainText(const duckdb::LogicalType& type) {
  return type.id() == duckdb::LogicalTypeId::VARCHAR && duckdb::StringType::GetCollation(type).empty();
}

/// A letter beyond ASCII that lower() or upper() turns into one within it.
struct Lookalike {
  char becomes;
  std::string_view letter;
};
constexpr auto kLookalikes =
    std::to_array<Lookalike>({{'k', "\u212A"}, {'i', "\u0130"}, {'S', "\u017F"}, {'I', "\u0131"}});

/// Adds what lower() or upper() may have made `text` from, but for the case of ASCII letters, which the index
/// ignores. False if that cannot be listed.
bool AddUnfolded(const std::string& text, std::vector<std::string>& values) {
  constexpr std::size_t kMostSpellings = 64;
  std::vector<std::string> spellings(1);
  for (const char c : text) {
    if (static_cast<unsigned char>(c) >= 0x80) return false;
    const auto* lookalike = std::ranges::find(kLookalikes, c, &Lookalike::becomes);
    const std::size_t count = spellings.size();
    for (std::size_t i = 0; i < count; ++i) {
      if (lookalike != kLookalikes.end()) spellings.push_back(spellings[i] + std::string(lookalike->letter));
      spellings[i] += c;
    }
    if (spellings.size() > kMostSpellings) return false;
  }
  std::ranges::move(spellings, std::back_inserter(values));
  return true;
}

/// An expression whose value, unless it is NULL, is one that an indexed field has in the same row.
struct Operand {
  const IndicatorField* field = nullptr;
  bool folded = false;  ///< By lower() or upper().

  Probe In(std::span<const Value> constants) const {
    if (field == nullptr) return {};
    Probe probe{.op = field->kind == FieldKind::kWords ? Op::kHasWords : Op::kEquals,
                .field_ids = {field->field_id}};
    for (const Value& constant : constants) {
      if (constant.IsNull()) continue;
      if (!IsPlainText(constant.type())) return {};
      if (!folded) {
        probe.values.push_back(duckdb::StringValue::Get(constant));
      } else if (!AddUnfolded(duckdb::StringValue::Get(constant), probe.values)) {
        return {};
      }
    }
    MakeSet(probe.values);
    return probe.values.empty() ? Probe() : probe;
  }
};

Operand Stored(const std::vector<IndicatorField>& indexed, const Field* field) {
  if (field == nullptr) return {};
  const auto found = std::ranges::find(indexed, field->id, &IndicatorField::field_id);
  return {found == indexed.end() ? nullptr : &*found};
}

/// Null unless it calls a function of one of these names.
const BoundFunctionExpression* AsCall(const Expression& expression,
                                      std::initializer_list<std::string_view> names) {
  if (expression.GetExpressionClass() != ExpressionClass::BOUND_FUNCTION) return nullptr;
  const auto& call = expression.Cast<BoundFunctionExpression>();
  return std::ranges::count(names, std::string_view(call.function.name)) > 0 ? &call : nullptr;
}

/// Covers the rows for which a condition is true. Nothing under a NOT is looked at.
class ConditionReader {
 public:
  ConditionReader(const std::vector<IndicatorField>& indexed, const ScanTerms& terms)
      : indexed_(indexed), terms_(terms) {}

  Probe Read(const Expression& condition) const {
    switch (const ExpressionType type = condition.GetExpressionType()) {
      case ExpressionType::CONJUNCTION_AND:
      case ExpressionType::CONJUNCTION_OR: {
        std::vector<Probe> parts;
        for (const auto& part : condition.Cast<duckdb::BoundConjunctionExpression>().children)
          parts.push_back(Read(*part));
        return Combine(type == ExpressionType::CONJUNCTION_AND ? Op::kAnd : Op::kOr, std::move(parts));
      }
      case ExpressionType::COMPARE_EQUAL:
      case ExpressionType::COMPARE_NOT_DISTINCT_FROM: {
        const auto& comparison = condition.Cast<duckdb::BoundComparisonExpression>();
        const bool flipped = comparison.left->IsFoldable();
        return In(Text(flipped ? *comparison.right : *comparison.left),
                  {flipped ? &comparison.left : &comparison.right, 1});
      }
      case ExpressionType::COMPARE_IN: {
        const auto& children = condition.Cast<duckdb::BoundOperatorExpression>().children;
        return In(Text(*children[0]), {children.data() + 1, children.size() - 1});
      }
      default:
        return Call(condition);
    }
  }

 private:
  Probe Call(const Expression& condition) const {
    if (const auto* call =
            AsCall(condition, {"list_contains", "array_contains", "list_has", "array_has", "contains"})) {
      if (const auto list = terms_.Constant(*call->children[0]))
        return InList(Text(*call->children[1]), *list);
      return In(Stored(indexed_, Element(*call->children[0])), {&call->children[1], 1});
    }
    if (const auto* call = AsCall(condition, {"list_has_any", "array_has_any", "&&"})) {
      const std::size_t given = call->children[0]->IsFoldable() ? 0 : 1;
      const auto list = terms_.Constant(*call->children[given]);
      return list ? InList(Stored(indexed_, Element(*call->children[1 - given])), *list) : Probe();
    }
    if (const auto* call = AsCall(condition, {"is_subnet_of", "_contains_text"})) return InNetwork(*call);
    if (const auto* call = AsCall(condition, {"~~*"})) return WholeILike(*call);
    return {};
  }

  Probe In(const Operand& operand, std::span<const duckdb::unique_ptr<Expression>> choices) const {
    if (operand.field == nullptr) return {};
    std::vector<Value> constants;
    for (const auto& choice : choices) {
      std::optional<Value> constant = terms_.Constant(*choice);
      if (!constant) return {};
      constants.push_back(std::move(*constant));
    }
    return operand.In(constants);
  }

  static Probe InList(const Operand& operand, const Value& list) {
    if (list.IsNull() || list.type().id() != duckdb::LogicalTypeId::LIST) return {};
    return operand.In(duckdb::ListValue::GetChildren(list));
  }

  Probe InNetwork(const BoundFunctionExpression& call) const {
    const IndicatorField* address = Address(*call.children[1]);
    std::optional<std::string> block = ConstantText(*call.children[0]);
    if (address == nullptr || !block) return {};
    return {.op = Op::kInNetwork, .field_ids = {address->field_id}, .values = {std::move(*block)}};
  }

  /// Without a wildcard, ILIKE compares what lower() makes of both sides.
  Probe WholeILike(const BoundFunctionExpression& call) const {
    const Operand operand = Text(*call.children[0]);
    const std::optional<std::string> pattern = ConstantText(*call.children[1]);
    if (operand.folded || !pattern || pattern->find_first_of("%_\\") != std::string::npos) return {};
    return Operand{operand.field, true}.In(std::array{Value(ToLower(*pattern))});
  }

  std::optional<std::string> ConstantText(const Expression& expression) const {
    const std::optional<Value> value = terms_.Constant(expression);
    if (!value || value->IsNull() || !IsPlainText(value->type())) return std::nullopt;
    return duckdb::StringValue::Get(*value);
  }

  Operand Text(const Expression& expression) const {
    if (!IsPlainText(expression.return_type)) return {};
    if (const auto* call = AsCall(expression, {"lower", "lcase", "upper", "ucase"})) {
      const Operand inner = Text(*call->children[0]);
      return inner.folded ? Operand() : Operand{inner.field, true};
    }
    return Stored(indexed_, Origin(expression));
  }

  /// A cast to IPADDRESS only respells an address, and one back to text changes nothing.
  const IndicatorField* Address(const Expression& expression) const {
    if (expression.GetExpressionClass() != ExpressionClass::BOUND_CAST)
      return Stored(indexed_, Origin(expression)).field;
    const duckdb::LogicalType& type = expression.return_type;
    const bool harmless = type == duckdb::LogicalType::VARCHAR || type.GetAlias() == "IPADDRESS";
    return harmless ? Address(*expression.Cast<duckdb::BoundCastExpression>().child) : nullptr;
  }

  /// The field that has the expression's value. Within a lambda, `parameter` is where its argument is from.
  const Field* Origin(const Expression& expression, const Field* parameter = nullptr) const {
    if (expression.GetExpressionClass() == ExpressionClass::BOUND_COLUMN_REF)
      return terms_.Column(expression.Cast<duckdb::BoundColumnRefExpression>());
    if (expression.GetExpressionClass() == ExpressionClass::BOUND_REF)
      return expression.Cast<duckdb::BoundReferenceExpression>().index == 0 ? parameter : nullptr;
    const auto* call =
        AsCall(expression, {"struct_extract", "array_extract", "list_extract", "list_element"});
    if (call == nullptr) return nullptr;
    const Field* parent = Origin(*call->children[0], parameter);
    const Field* element = ElementOf(parent);
    return element != nullptr ? element : terms_.Member(parent, *call->children[1]);
  }

  static const Field* ElementOf(const Field* list) {
    return list != nullptr && list->type.id == iceberg::TypeId::kList ? list->type.fields.data() : nullptr;
  }

  /// The field that has each element of a list.
  const Field* Element(const Expression& list) const {
    const auto* call = AsCall(list, {"list_transform", "list_apply", "array_transform", "array_apply"});
    if (call == nullptr) return ElementOf(Origin(list));
    const auto* lambda = dynamic_cast<const duckdb::ListLambdaBindData*>(call->bind_info.get());
    if (lambda == nullptr || !lambda->lambda_expr || lambda->has_index) return nullptr;
    return Origin(*lambda->lambda_expr, Element(*call->children[0]));
  }

  const std::vector<IndicatorField>& indexed_;
  const ScanTerms& terms_;
};

}  // namespace

ProbeMaker::ProbeMaker(const iceberg::TableMetadata& table) {
  if (index::IsIndexed(table)) fields_ = index::IndicatorFields(table);
}

Probe ProbeMaker::Of(const Expression& condition, const ScanTerms& terms) const {
  return fields_.empty() ? Probe() : ConditionReader(fields_, terms).Read(condition);
}

Probe ProbeMaker::Of(const duckdb::TableFilter& filter, const Field& column) const {
  using enum duckdb::TableFilterType;
  const auto combine = [&](Op op, const duckdb::ConjunctionFilter& conjunction) {
    std::vector<Probe> parts;
    for (const auto& part : conjunction.child_filters) parts.push_back(Of(*part, column));
    return Combine(op, std::move(parts));
  };
  switch (filter.filter_type) {
    case CONJUNCTION_AND:
      return combine(Op::kAnd, filter.Cast<duckdb::ConjunctionAndFilter>());
    case CONJUNCTION_OR:
      return combine(Op::kOr, filter.Cast<duckdb::ConjunctionOrFilter>());
    case OPTIONAL_FILTER: {
      const auto& child = filter.Cast<duckdb::OptionalFilter>().child_filter;
      return child ? Of(*child, column) : Probe();
    }
    case STRUCT_EXTRACT: {
      const auto& nested = filter.Cast<duckdb::StructFilter>();
      return Of(*nested.child_filter, column.type.fields.at(nested.child_idx));
    }
    case CONSTANT_COMPARISON: {
      const auto& comparison = filter.Cast<duckdb::ConstantFilter>();
      if (comparison.comparison_type != ExpressionType::COMPARE_EQUAL) return {};
      return Stored(fields_, &column).In({&comparison.constant, 1});
    }
    case IN_FILTER:
      return Stored(fields_, &column).In(filter.Cast<duckdb::InFilter>().values);
    default:
      return {};
  }
}

void Narrow(std::vector<Probe>& conjunction, Probe probe) {
  if (probe.op == Op::kAnd) {
    for (Probe& part : probe.children) Narrow(conjunction, std::move(part));
  } else if (std::ranges::none_of(conjunction, [&](const Probe& known) { return Implies(known, probe); })) {
    conjunction.push_back(std::move(probe));
  }
}

}  // namespace tarn::engine
