#include "query/federated/remote_filter.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <optional>

namespace tarn::query::federated {
namespace {

using iceberg::Predicate;
using Op = Predicate::Op;

/// Well within SQLite's limits of 1,000 on an expression's depth and 32,766 parameters, which are the lower.
struct Budget {
  int nodes = 500;
  std::int64_t values = 10'000;
};

/// Empty where it accepts every row.
std::optional<Predicate> AgreedPart(const Predicate& filter, const FilterDialect& dialect, Budget& budget) {
  if (filter.op == Op::kTrue || filter.op == Op::kStartsWith || --budget.nodes < 0) return std::nullopt;
  if (filter.op == Op::kFalse) return filter;
  if (filter.op != Op::kAnd && filter.op != Op::kOr) {
    if (std::ssize(filter.values) > budget.values || !dialect.Agrees(filter)) return std::nullopt;
    budget.values -= std::ssize(filter.values);
    return filter;
  }
  Predicate agreed{.op = filter.op};
  for (const Predicate& child : filter.children) {
    std::optional<Predicate> part = AgreedPart(child, dialect, budget);
    if (!part && filter.op == Op::kOr) return std::nullopt;
    if (part) agreed.children.push_back(std::move(*part));
  }
  return agreed.children.empty() ? std::nullopt : std::optional(std::move(agreed));
}

std::string_view OperatorOf(Op op) {
  switch (op) {
    case Op::kEqual:
      return "=";
    case Op::kNotEqual:
      return "<>";
    case Op::kLess:
      return "<";
    case Op::kLessEqual:
      return "<=";
    case Op::kGreater:
      return ">";
    case Op::kGreaterEqual:
      return ">=";
    default:
      return "IN";
  }
}

std::string Render(const Predicate& filter, FilterDialect& dialect) {
  if (filter.op == Op::kFalse) return "1 = 0";
  std::vector<std::string> parts;
  parts.reserve(filter.children.size() + filter.values.size());
  for (const Predicate& child : filter.children) parts.push_back(Render(child, dialect));
  if (!parts.empty()) return fmt::format("({})", fmt::join(parts, filter.op == Op::kAnd ? " AND " : " OR "));
  const std::string operand = dialect.Operand(filter);
  if (filter.op == Op::kIsNull) return operand + " IS NULL";
  if (filter.op == Op::kNotNull) return operand + " IS NOT NULL";
  for (const iceberg::Literal& value : filter.values) parts.push_back(dialect.Bind(filter.field_id, value));
  return fmt::format("{} {} ({})", operand, OperatorOf(filter.op), fmt::join(parts, ", "));
}

}  // namespace

std::string WhereClause(const Predicate& filter, FilterDialect& dialect) {
  Budget budget;
  const std::optional<Predicate> agreed = AgreedPart(filter, dialect, budget);
  return agreed ? " WHERE " + Render(*agreed, dialect) : "";
}

bool IsEquality(const Predicate& test) {
  return test.op == Op::kEqual || test.op == Op::kIn || test.op == Op::kIsNull || test.op == Op::kNotNull;
}

}  // namespace tarn::query::federated
