#include "query/write/view_analysis.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <duckdb/catalog/catalog_entry/schema_catalog_entry.hpp>
#include <duckdb/catalog/catalog_entry/table_catalog_entry.hpp>
#include <duckdb/catalog/catalog_entry/view_catalog_entry.hpp>
#include <duckdb/common/types/hash.hpp>
#include <duckdb/function/lambda_functions.hpp>
#include <duckdb/planner/expression/bound_aggregate_expression.hpp>
#include <duckdb/planner/expression/bound_columnref_expression.hpp>
#include <duckdb/planner/expression/bound_function_expression.hpp>
#include <duckdb/planner/expression_iterator.hpp>
#include <duckdb/planner/logical_operator_visitor.hpp>
#include <duckdb/planner/operator/logical_aggregate.hpp>
#include <duckdb/planner/operator/logical_cte.hpp>
#include <duckdb/planner/operator/logical_cteref.hpp>
#include <duckdb/planner/operator/logical_get.hpp>
#include <duckdb/planner/operator/logical_join.hpp>
#include <map>
#include <optional>
#include <set>

#include "engine/table_scan.h"
#include "engine/types.h"
#include "query/write/rows.h"

namespace tarn::query {

using duckdb::ColumnBinding;
using duckdb::LogicalOperator;
using enum duckdb::LogicalOperatorType;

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

bool Varies(const duckdb::Expression& expression) {
  if (expression.GetExpressionClass() == duckdb::ExpressionClass::BOUND_FUNCTION) {
    const auto& call = expression.Cast<duckdb::BoundFunctionExpression>();
    const std::string& name = call.function.name;
    // error(), which guards each scalar subquery, is volatile only so that it is not run too early.
    if ((call.function.GetStability() != duckdb::FunctionStability::CONSISTENT && name != "error") ||
        name.starts_with("current_local") || (name == "age" && call.children.size() == 1))
      return true;
    if (call.function.HasBindLambdaCallback() && call.bind_info) {
      const auto& body = call.bind_info->Cast<duckdb::ListLambdaBindData>().lambda_expr;
      if (body && Varies(*body)) return true;
    }
  }
  bool varies = false;
  duckdb::ExpressionIterator::EnumerateChildren(
      expression, [&](const duckdb::Expression& child) { varies = varies || Varies(child); });
  return varies;
}

namespace {

/// Whether values of the type compare as they did once they are stored. An ENUM's, as text, do not.
bool SurvivesStoring(const duckdb::LogicalType& type) {
  return type.IsNumeric() || engine::ToDuckDb(engine::ToIceberg(type, "of the view")) == type;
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
    plan.ResolveOperatorTypes();
    if (!std::ranges::all_of(plan.types, SurvivesStoring)) return;
    duckdb::vector<ColumnBinding> columns = plan.GetColumnBindings();
    LogicalOperator* node = &plan;
    for (; node->type == LOGICAL_PROJECTION || node->type == LOGICAL_ORDER_BY ||
           node->type == LOGICAL_MATERIALIZED_CTE;
         node = node->children.back().get()) {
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
  Analyser(LogicalOperator& plan, std::string views) : aggregate_(plan), meaning_(std::move(views)) {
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
    if (node.type == LOGICAL_GET) VisitScan(node.Cast<duckdb::LogicalGet>(), incremental);
    if (node.type == LOGICAL_SAMPLE) analysis.unsteady = "its query takes a sample";
    duckdb::LogicalOperatorVisitor::EnumerateExpressions(
        node, [&](duckdb::unique_ptr<duckdb::Expression>* expression) {
          if (Varies(**expression)) analysis.unsteady = "its query depends on the time or on chance";
        });
    if (node.type == LOGICAL_CTE_REF) {
      const auto [reading, first] =
          incremental_ctes_.try_emplace(node.Cast<duckdb::LogicalCTERef>().cte_index);
      reading->second = first && incremental;
    }
    if (node.type == LOGICAL_MATERIALIZED_CTE) {
      Visit(*node.children[1], incremental);
      return Visit(*node.children[0], incremental_ctes_[node.Cast<duckdb::LogicalCTE>().table_index]);
    }
    for (std::size_t i = 0; i < node.children.size(); ++i)
      Visit(*node.children[i], incremental && (&node == aggregate_.found || Distributes(node, i)));
  }

  void VisitScan(duckdb::LogicalGet& scan, bool incremental) {
    static const std::set<std::string> pure = {"unnest", "range",     "generate_series",
                                               "repeat", "json_each", "json_tree"};
    const iceberg::TableMetadata* table = engine::ScannedTable(scan.function);
    if (table == nullptr) {
      if (!pure.contains(scan.function.name))
        analysis.unsteady = "it reads something other than Iceberg tables";
      return;
    }
    analysis.scans.push_back(
        {table, scan.GetTable()->schema.name + "." + scan.GetTable()->name, incremental});
    meaning_ += fmt::format("{} {} ", table->uuid, table->current_schema_id);
    for (const duckdb::ColumnIndex& column : scan.GetColumnIds()) {
      if (column.GetPrimaryIndex() >= table->schema().fields.size() && !column.IsEmptyColumn())
        analysis.unsteady = "its query depends on which files hold the rows";
    }
  }

  FinalAggregate aggregate_;
  std::string meaning_;
  /// Whether each WITH query is read just once, and where new rows alone would do.
  std::map<duckdb::idx_t, bool> incremental_ctes_;
};

}  // namespace

ViewAnalysis AnalyseView(StatementContext& context, const duckdb::SelectStatement& query) {
  std::string views;
  const duckdb::BoundStatement bound = BindQuery(context, query, [&](duckdb::CatalogEntry& entry) {
    if (entry.type != duckdb::CatalogType::VIEW_ENTRY) return;
    views += fmt::format("{:?} {} ", entry.ToSQL(), entry.Cast<duckdb::ViewCatalogEntry>().aliases);
  });
  return Analyser(*bound.plan, std::move(views)).analysis;
}

}  // namespace tarn::query
