#include "detect/sql/batching.h"

#include <duckdb/planner/logical_operator_visitor.hpp>
#include <duckdb/planner/operator/logical_cte.hpp>
#include <duckdb/planner/operator/logical_cteref.hpp>
#include <duckdb/planner/operator/logical_set_operation.hpp>
#include <set>

#include "query/write/view_analysis.h"

namespace tarn::detect {
namespace {

using duckdb::LogicalOperator;
using enum duckdb::LogicalOperatorType;

Error DependsOnBatches(const std::string& what) {
  return {ErrorCode::kInvalidConfig,
          "its query " + what + ", so its matches would depend on how the events arrive",
          Hint{"select single events, and count them with `threshold` or `first_seen`"}};
}

std::string Describe(const LogicalOperator& node) {
  switch (node.type) {
    case LOGICAL_AGGREGATE_AND_GROUP_BY:
      return "aggregates new_events";
    case LOGICAL_WINDOW:
      return "has a window function over new_events";
    case LOGICAL_DISTINCT:
      return "takes DISTINCT rows of new_events";
    case LOGICAL_LIMIT:
    case LOGICAL_SAMPLE:
      return "takes only some rows of new_events";
    case LOGICAL_UNION:
      return "has a UNION other than a UNION ALL of queries from new_events";
    default:
      return "compares its rows with the whole of new_events";
  }
}

struct Analysis {
  /// Whether the node's rows come from the events.
  bool Visit(LogicalOperator& node) {
    duckdb::LogicalOperatorVisitor::EnumerateExpressions(
        node,
        [&](duckdb::unique_ptr<duckdb::Expression>* expression) { varies |= query::Varies(**expression); });
    if (node.type == LOGICAL_CHUNK_GET) return ++readings > 0;
    if (node.type == LOGICAL_CTE_REF) return of_events.contains(node.Cast<duckdb::LogicalCTERef>().cte_index);
    if (node.type == LOGICAL_MATERIALIZED_CTE) {
      if (Visit(*node.children[0])) of_events.insert(node.Cast<duckdb::LogicalCTE>().table_index);
      return Visit(*node.children[1]);
    }
    std::vector<std::size_t> inputs;
    for (std::size_t i = 0; i < node.children.size(); ++i) {
      if (Visit(*node.children[i])) inputs.push_back(i);
    }
    if (inputs.empty()) return false;
    if (node.type == LOGICAL_UNION) {
      if (node.Cast<duckdb::LogicalSetOperation>().setop_all && inputs.size() == node.children.size())
        return true;
    } else if (inputs.size() > 1) {
      throw DependsOnBatches("compares new_events with itself");
    } else if (query::Distributes(node, inputs[0]) || (node.type == LOGICAL_ASOF_JOIN && inputs[0] == 0)) {
      return true;
    }
    throw DependsOnBatches(Describe(node));
  }

  std::set<duckdb::idx_t> of_events;  ///< The WITH queries whose rows come from them.
  std::size_t readings = 0;
  bool varies = false;
};

}  // namespace

bool RequireRowByRow(LogicalOperator& plan, std::size_t readings) {
  Analysis analysis;
  // DuckDB plans the subqueries of a correlated subquery only later.
  if (!analysis.Visit(plan) || analysis.readings < readings)
    throw DependsOnBatches("reads new_events where its rows do not come from");
  return analysis.varies;
}

}  // namespace tarn::detect
