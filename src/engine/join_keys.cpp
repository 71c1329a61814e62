#include "engine/join_keys.h"

#include <algorithm>
#include <duckdb/common/multi_file/multi_file_states.hpp>
#include <duckdb/function/aggregate/distributive_function_utils.hpp>
#include <duckdb/function/function_binder.hpp>
#include <duckdb/planner/expression/bound_aggregate_expression.hpp>
#include <duckdb/planner/expression/bound_columnref_expression.hpp>
#include <duckdb/planner/expression/bound_function_expression.hpp>
#include <duckdb/planner/operator/logical_comparison_join.hpp>
#include <duckdb/planner/operator/logical_get.hpp>
#include <duckdb/planner/operator/logical_projection.hpp>
#include <duckdb/planner/operator/logical_set_operation.hpp>
#include <ranges>

#include "engine/file_list.h"
#include "engine/plans.h"
#include "engine/scan_columns.h"
#include "engine/table_scan.h"

namespace tarn::engine {
namespace {

using duckdb::ColumnBinding;
using duckdb::idx_t;
using duckdb::JoinType;
using duckdb::LogicalOperator;
using duckdb::LogicalOperatorType;

/// The positions of fields within structs, the innermost first.
using Path = std::vector<idx_t>;

/// Follows a join's key down to the scans that it is read from, through those steps only where leaving out a
/// row does no more than leave out rows with its key. A governed scan ends in a function, which stops it.
class KeyTracer {
 public:
  void Follow(const duckdb::Expression& key, Path path, LogicalOperator& input) {
    if (key.GetExpressionClass() == duckdb::ExpressionClass::BOUND_COLUMN_REF)
      return Descend(key.Cast<duckdb::BoundColumnRefExpression>().binding, path, input);
    if (key.GetExpressionClass() != duckdb::ExpressionClass::BOUND_FUNCTION) return;
    const auto& call = key.Cast<duckdb::BoundFunctionExpression>();
    if (call.function.name == "struct_pack" && !path.empty()) {
      const idx_t packed = path.back();
      path.pop_back();
      Follow(*call.children.at(packed), std::move(path), input);
    } else if (const std::optional<idx_t> member = MemberTaken(key)) {
      path.push_back(*member);
      Follow(*call.children[0], std::move(path), input);
    }
  }

  duckdb::vector<duckdb::JoinFilterPushdownFilter> targets;

 private:
  void Descend(ColumnBinding column, const Path& path, LogicalOperator& step) {
    switch (step.type) {
      case LogicalOperatorType::LOGICAL_FILTER:
      case LogicalOperatorType::LOGICAL_COMPARISON_JOIN:
        return Descend(column, path, *step.children[0]);
      case LogicalOperatorType::LOGICAL_PROJECTION:
        if (step.Cast<duckdb::LogicalProjection>().table_index == column.table_index)
          Follow(*step.expressions.at(column.column_index), path, *step.children[0]);
        return;
      case LogicalOperatorType::LOGICAL_UNION:
        if (step.Cast<duckdb::LogicalSetOperation>().table_index != column.table_index) return;
        for (auto& branch : step.children)
          Descend(branch->GetColumnBindings().at(column.column_index), path, *branch);
        return;
      case LogicalOperatorType::LOGICAL_GET:
        return Reach(column, path, step.Cast<duckdb::LogicalGet>());
      default:
        return;
    }
  }

  void Reach(ColumnBinding column, const Path& path, duckdb::LogicalGet& scan) {
    const iceberg::TableMetadata* table = ScannedTable(scan.function);
    if (table == nullptr || scan.table_index != column.table_index) return;
    const duckdb::ColumnIndex& read = scan.GetColumnIds().at(column.column_index);
    if (read.IsVirtualColumn() || read.IsPushdownExtract()) return;
    const iceberg::Field* field = ScanColumn(table->schema(), read.GetPrimaryIndex());
    for (const idx_t member : std::views::reverse(path)) field = &field->type.fields.at(member);
    if (field->type.id != iceberg::TypeId::kString) return;
    const auto keys = duckdb::make_shared_ptr<duckdb::DynamicTableFilterSet>();
    auto& files = scan.bind_data->Cast<duckdb::MultiFileBindData>().file_list;
    files = files->Copy();  // Another scan may share it.
    files->Cast<FileList>().AddJoinKeys(*field, keys);
    targets.push_back({keys, {{column}}});
  }
};

bool DropsUnmatchedLeftRows(JoinType type) {
  return type == JoinType::INNER || type == JoinType::SEMI || type == JoinType::RIGHT ||
         type == JoinType::RIGHT_SEMI;
}

void PassKeys(duckdb::ClientContext& context, duckdb::LogicalComparisonJoin& join) {
  if (join.filter_pushdown || !DropsUnmatchedLeftRows(join.join_type)) return;
  for (idx_t i = 0; i < join.conditions.size(); ++i) {
    const duckdb::JoinCondition& condition = join.conditions[i];
    // Those after another kind of comparison will change places.
    if (condition.comparison != duckdb::ExpressionType::COMPARE_EQUAL) return;
    const duckdb::LogicalType& type = condition.right->return_type;
    if (type != duckdb::LogicalType::VARCHAR || !duckdb::StringType::GetCollation(type).empty()) continue;
    KeyTracer tracer;
    tracer.Follow(*condition.left, {}, *join.children[0]);
    if (tracer.targets.empty()) continue;
    join.filter_pushdown = duckdb::make_uniq<duckdb::JoinFilterPushdownInfo>();
    join.filter_pushdown->join_condition = {i};
    join.filter_pushdown->probe_info = std::move(tracer.targets);
    for (const auto& bound : {duckdb::MinFunction::GetFunction(), duckdb::MaxFunction::GetFunction()}) {
      duckdb::vector<duckdb::unique_ptr<duckdb::Expression>> key;
      key.push_back(condition.right->Copy());
      join.filter_pushdown->min_max_aggregates.push_back(
          duckdb::FunctionBinder(context).BindAggregateFunction(bound, std::move(key)));
    }
    return;
  }
}

void Visit(duckdb::ClientContext& context, LogicalOperator& step) {
  for (auto& child : step.children) Visit(context, *child);
  if (step.type == LogicalOperatorType::LOGICAL_COMPARISON_JOIN)
    PassKeys(context, step.Cast<duckdb::LogicalComparisonJoin>());
}

}  // namespace

void PruneByJoinKeys(duckdb::DatabaseInstance& database) {
  AfterOptimiser(database, [](duckdb::OptimizerExtensionInput& input,
                              duckdb::unique_ptr<LogicalOperator>& plan) { Visit(input.context, *plan); });
}

}  // namespace tarn::engine
