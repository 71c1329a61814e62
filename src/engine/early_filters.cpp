#include "engine/early_filters.h"

#include <algorithm>
#include <duckdb/planner/operator/logical_comparison_join.hpp>
#include <duckdb/planner/operator/logical_get.hpp>
#include <duckdb/planner/operator/logical_set_operation.hpp>
#include <duckdb/planner/operator/logical_top_n.hpp>
#include <set>

#include "engine/plans.h"

namespace tarn::engine {
namespace {

using duckdb::LogicalOperator;
using enum duckdb::LogicalOperatorType;

/// Whether each row of its first input passes by itself, at once, and decides nothing for other rows.
bool PassesRowsOneByOne(const LogicalOperator& step) {
  if (step.type == LOGICAL_UNION) return step.Cast<duckdb::LogicalSetOperation>().setop_all;
  if (step.type != LOGICAL_COMPARISON_JOIN) {
    return step.type == LOGICAL_FILTER || step.type == LOGICAL_PROJECTION || step.type == LOGICAL_UNNEST ||
           step.type == LOGICAL_CROSS_PRODUCT;
  }
  // A join with no equality may sort both of its inputs first.
  const auto& join = step.Cast<duckdb::LogicalComparisonJoin>();
  const auto equality = [](const duckdb::JoinCondition& condition) {
    return condition.comparison == duckdb::ExpressionType::COMPARE_EQUAL ||
           condition.comparison == duckdb::ExpressionType::COMPARE_NOT_DISTINCT_FROM;
  };
  return !duckdb::IsRightOuterJoin(join.join_type) && std::ranges::any_of(join.conditions, equality);
}

/// The scans that feed a step through only such steps.
struct Feeders {
  explicit Feeders(const LogicalOperator& step) { Follow(*step.children[0]); }

  void Follow(const LogicalOperator& step) {
    if (step.type == LOGICAL_GET) {
      filters.insert(step.Cast<duckdb::LogicalGet>().dynamic_filters.get());
    } else if (!PassesRowsOneByOne(step)) {
      are_all = are_all && step.children.empty();
    } else if (step.type == LOGICAL_UNION) {
      for (const auto& branch : step.children) Follow(*branch);
    } else {
      Follow(*step.children[0]);
    }
  }

  std::set<const duckdb::DynamicTableFilterSet*> filters;
  bool are_all = true;
};

void Confine(duckdb::OptimizerExtensionInput& input, duckdb::unique_ptr<LogicalOperator>& step) {
  for (auto& child : step->children) Confine(input, child);
  // The scans keep their filter, which passes every row until it is given a bound.
  if (step->type == LOGICAL_TOP_N && !Feeders(*step).are_all)
    step->Cast<duckdb::LogicalTopN>().dynamic_filter = nullptr;
  if (step->type != LOGICAL_COMPARISON_JOIN) return;
  const auto& pushdown = step->Cast<duckdb::LogicalComparisonJoin>().filter_pushdown;
  if (!pushdown) return;
  const Feeders feeders(*step);
  std::erase_if(pushdown->probe_info, [&](const duckdb::JoinFilterPushdownFilter& target) {
    return !feeders.filters.contains(target.dynamic_filters.get());
  });
}

}  // namespace

void ConfineEarlyFilters(duckdb::DatabaseInstance& database) { AfterOptimiser(database, Confine); }

}  // namespace tarn::engine
