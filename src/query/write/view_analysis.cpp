#include "query/write/view_analysis.h"

#include <fmt/format.h>

#include <algorithm>
#include <duckdb/catalog/catalog_entry/schema_catalog_entry.hpp>
#include <duckdb/catalog/catalog_entry/table_catalog_entry.hpp>
#include <duckdb/common/types/hash.hpp>
#include <duckdb/planner/expression/bound_aggregate_expression.hpp>
#include <duckdb/planner/expression/bound_columnref_expression.hpp>
#include <duckdb/planner/expression_iterator.hpp>
#include <duckdb/planner/logical_operator_visitor.hpp>
#include <duckdb/planner/operator/logical_aggregate.hpp>
#include <duckdb/planner/operator/logical_get.hpp>
#include <duckdb/planner/operator/logical_join.hpp>
#include <duckdb/planner/operator/logical_limit.hpp>
#include <map>
#include <optional>
#include <set>

#include "engine/table_scan.h"

namespace tarn::query {
namespace {

using duckdb::ColumnBinding;
using duckdb::LogicalOperator;
using enum duckdb::LogicalOperatorType;

/// Whether an operator's rows for the union of two inputs at `child` are the union of its rows for each.
bool Distributes(LogicalOperator& node, std::size_t child) {
  using enum duckdb::JoinType;
  switch (node.type) {
    case LOGICAL_PROJECTION:
    case LOGICAL_FILTER:
    case LOGICAL_UNNEST:
    case LOGICAL_ORDER_BY:
    case LOGICAL_CROSS_PRODUCT:
      return true;
    case LOGICAL_COMPARISON_JOIN:
    case LOGICAL_ANY_JOIN:
    case LOGICAL_DELIM_JOIN:
    case LOGICAL_DEPENDENT_JOIN: {
      const duckdb::JoinType type = node.Cast<duckdb::LogicalJoin>().join_type;
      // What is joined for each row on the left may be anything, such as its top three.
      const bool correlated = node.type == LOGICAL_DELIM_JOIN || node.type == LOGICAL_DEPENDENT_JOIN;
      if (child == 1) return !correlated && (type == INNER || type == RIGHT);
      return type == INNER || type == LEFT || type == SEMI || type == ANTI || type == MARK || type == SINGLE;
    }
    default:
      return false;
  }
}

std::optional<std::string> CombinerOf(const duckdb::BoundAggregateExpression& aggregate) {
  static const std::map<std::string, std::string> combiners = {
      {"count", "sum"},   {"count_star", "sum"},    {"count_if", "sum"},
      {"countif", "sum"}, {"sum", "sum"},           {"min", "min"},
      {"max", "max"},     {"bool_and", "bool_and"}, {"bool_or", "bool_or"}};
  const auto found = combiners.find(aggregate.function.name);
  // min(x, n) gives a list.
  if (found == combiners.end() || aggregate.IsDistinct() || aggregate.children.size() > 1)
    return std::nullopt;
  return found->second;
}

/// Finds the aggregate under the plan's last projections and sorts, if they pass its columns on unchanged.
class FinalAggregate {
 public:
  explicit FinalAggregate(LogicalOperator& plan) {
    duckdb::vector<ColumnBinding> columns = plan.GetColumnBindings();
    LogicalOperator* node = &plan;
    for (; node->type == LOGICAL_PROJECTION || node->type == LOGICAL_ORDER_BY;
         node = node->children[0].get()) {
      if (node->type == LOGICAL_PROJECTION && !Trace(*node, columns)) return;
    }
    if (node->type == LOGICAL_AGGREGATE_AND_GROUP_BY &&
        Combine(node->Cast<duckdb::LogicalAggregate>(), columns))
      found = node;
  }

  const LogicalOperator* found = nullptr;
  std::vector<std::string> combiners;

 private:
  static bool Trace(const LogicalOperator& projection, duckdb::vector<ColumnBinding>& columns) {
    for (ColumnBinding& column : columns) {
      const auto* source = dynamic_cast<const duckdb::BoundColumnRefExpression*>(
          projection.expressions.at(column.column_index).get());
      if (source == nullptr) return false;
      column = source->binding;
    }
    return true;
  }

  bool Combine(const duckdb::LogicalAggregate& aggregate, const duckdb::vector<ColumnBinding>& columns) {
    std::set<duckdb::idx_t> keys;
    for (const ColumnBinding& column : columns) {
      std::optional<std::string> combiner;
      if (column.table_index == aggregate.group_index) {
        keys.insert(column.column_index);
        combiner = "";
      } else if (column.table_index == aggregate.aggregate_index) {
        combiner = CombinerOf(
            aggregate.expressions.at(column.column_index)->Cast<duckdb::BoundAggregateExpression>());
      }
      if (!combiner) return false;
      combiners.push_back(*combiner);
    }
    return aggregate.grouping_sets.size() <= 1 && keys.size() == aggregate.groups.size();
  }
};

class Analyser {
 public:
  explicit Analyser(LogicalOperator& plan) : aggregate_(plan) {
    Visit(plan, true);
    if (aggregate_.found != nullptr) analysis.combiners = aggregate_.combiners;
    analysis.fingerprint = fmt::format("{:016x}", duckdb::Hash(meaning_.data(), meaning_.size()));
    for (ViewAnalysis::Scan& scan : analysis.scans) {
      const auto same = [&](const ViewAnalysis::Scan& other) {
        return other.table->uuid == scan.table->uuid;
      };
      if (std::ranges::count_if(analysis.scans, same) > 1) scan.incremental = false;
    }
  }

  ViewAnalysis analysis;

 private:
  void Visit(LogicalOperator& node, bool incremental) {
    meaning_ += fmt::format("({}", node.GetName());
    if (node.type == LOGICAL_GET) {
      VisitScan(node.Cast<duckdb::LogicalGet>(), incremental);
    } else {
      for (const auto& [key, value] : node.ParamsToString()) meaning_ += fmt::format(" {}={}", key, value);
    }
    if (node.type == LOGICAL_SAMPLE) analysis.unsteady = "its query takes a sample";
    // Its bounds are not among an operator's parameters.
    if (node.type == LOGICAL_LIMIT) meaning_ += LimitsOf(node.Cast<duckdb::LogicalLimit>());
    duckdb::LogicalOperatorVisitor::EnumerateExpressions(
        node, [&](duckdb::unique_ptr<duckdb::Expression>* expression) {
          if (!(*expression)->IsConsistent())
            analysis.unsteady = "its query depends on the time or on chance";
          Describe(**expression);
        });
    for (std::size_t i = 0; i < node.children.size(); ++i)
      Visit(*node.children[i], incremental && (&node == aggregate_.found || Distributes(node, i)));
    meaning_ += ")";
  }

  static std::string LimitsOf(const duckdb::LogicalLimit& limit) {
    std::string text;
    for (const duckdb::BoundLimitNode* bound : {&limit.limit_val, &limit.offset_val}) {
      if (bound->Type() == duckdb::LimitNodeType::CONSTANT_VALUE)
        text += std::to_string(bound->GetConstantValue());
      if (bound->Type() == duckdb::LimitNodeType::CONSTANT_PERCENTAGE)
        text += std::to_string(bound->GetConstantPercentage());
      text += ",";
    }
    return text;
  }

  void VisitScan(duckdb::LogicalGet& scan, bool incremental) {
    static const std::set<std::string> pure = {"unnest", "range",     "generate_series",
                                               "repeat", "json_each", "json_tree"};
    const iceberg::TableMetadata* table = engine::ScannedTable(scan.function);
    if (table == nullptr) {
      if (!pure.contains(scan.function.name))
        analysis.unsteady = "it reads something other than Iceberg tables";
      meaning_ += scan.function.name;
      for (const duckdb::Value& parameter : scan.parameters) meaning_ += parameter.ToSQLString();
      return;
    }
    analysis.scans.push_back(
        {table, scan.GetTable()->schema.name + "." + scan.GetTable()->name, incremental});
    meaning_ += fmt::format("{} {}", table->uuid, table->current_schema_id);
    for (const duckdb::ColumnIndex& column : scan.GetColumnIds()) {
      meaning_ += fmt::format(" {}", column.GetPrimaryIndex());
      if (column.GetPrimaryIndex() >= table->schema().fields.size() && !column.IsEmptyColumn())
        analysis.unsteady = "its query depends on which files hold the rows";
    }
  }

  void Describe(const duckdb::Expression& expression) {
    if (const auto* column = dynamic_cast<const duckdb::BoundColumnRefExpression*>(&expression)) {
      meaning_ += column->binding.ToString();
    }
    meaning_ += expression.ToString() + expression.return_type.ToString();
    duckdb::ExpressionIterator::EnumerateChildren(expression,
                                                  [&](const duckdb::Expression& child) { Describe(child); });
  }

  FinalAggregate aggregate_;
  std::string meaning_;
};

}  // namespace

ViewAnalysis AnalyseView(LogicalOperator& plan) { return Analyser(plan).analysis; }

}  // namespace tarn::query
