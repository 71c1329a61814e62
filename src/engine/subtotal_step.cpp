#include "engine/subtotal_step.h"

#include <duckdb/execution/physical_operator.hpp>
#include <duckdb/execution/physical_plan_generator.hpp>
#include <duckdb/optimizer/optimizer.hpp>
#include <duckdb/planner/binder.hpp>
#include <duckdb/planner/expression/bound_aggregate_expression.hpp>
#include <duckdb/planner/expression/bound_cast_expression.hpp>
#include <duckdb/planner/expression/bound_columnref_expression.hpp>
#include <duckdb/planner/expression/bound_constant_expression.hpp>
#include <duckdb/planner/expression/bound_operator_expression.hpp>
#include <duckdb/planner/operator/logical_aggregate.hpp>
#include <duckdb/planner/operator/logical_extension_operator.hpp>
#include <duckdb/planner/operator/logical_get.hpp>
#include <optional>

#include "engine/plans.h"
#include "engine/subtotals.h"
#include "engine/table_scan.h"

namespace tarn::engine {
namespace {

using duckdb::BoundAggregateExpression;
using duckdb::DataChunk;
using duckdb::ExecutionContext;
using duckdb::Expression;
using duckdb::idx_t;
using duckdb::LogicalOperator;
using duckdb::LogicalOperatorType;
using duckdb::LogicalType;
using duckdb::make_uniq;
using duckdb::unique_ptr;

constexpr const char* kName = "SUBTOTALS";

class PhysicalSubtotals final : public duckdb::PhysicalOperator {
 public:
  PhysicalSubtotals(duckdb::PhysicalPlan& plan, PhysicalOperator& input, std::vector<Fold> folds)
      : PhysicalOperator(plan, duckdb::PhysicalOperatorType::EXTENSION, input.types,
                         input.estimated_cardinality),
        folds_(std::move(folds)) {
    children.push_back(input);
  }

  std::string GetName() const override { return kName; }
  bool ParallelOperator() const override { return true; }
  bool RequiresFinalExecute() const override { return true; }

  unique_ptr<duckdb::OperatorState> GetOperatorState(ExecutionContext& /*context*/) const override {
    return make_uniq<State>(folds_);
  }

  duckdb::OperatorResultType Execute(ExecutionContext& /*context*/, DataChunk& rows, DataChunk& out,
                                     duckdb::GlobalOperatorState& /*shared*/,
                                     duckdb::OperatorState& state) const override {
    using enum duckdb::OperatorResultType;
    return state.Cast<State>().subtotals.Take(rows, out) ? NEED_MORE_INPUT : HAVE_MORE_OUTPUT;
  }

  duckdb::OperatorFinalizeResultType FinalExecute(ExecutionContext& /*context*/, DataChunk& out,
                                                  duckdb::GlobalOperatorState& /*shared*/,
                                                  duckdb::OperatorState& state) const override {
    using enum duckdb::OperatorFinalizeResultType;
    Subtotals& subtotals = state.Cast<State>().subtotals;
    subtotals.Emit(out);
    return subtotals.empty() ? FINISHED : HAVE_MORE_OUTPUT;
  }

 private:
  struct State final : duckdb::OperatorState {
    explicit State(const std::vector<Fold>& folds) : subtotals(folds) {}
    Subtotals subtotals;
  };

  std::vector<Fold> folds_;
};

class LogicalSubtotals final : public duckdb::LogicalExtensionOperator {
 public:
  LogicalSubtotals(unique_ptr<LogicalOperator> input, std::vector<Fold> folds) : folds_(std::move(folds)) {
    children.push_back(std::move(input));
  }

  std::string GetName() const override { return kName; }
  std::string GetExtensionName() const override { return kName; }
  bool SupportSerialization() const override { return false; }
  duckdb::vector<duckdb::ColumnBinding> GetColumnBindings() override {
    return children[0]->GetColumnBindings();
  }

  duckdb::PhysicalOperator& CreatePlan(duckdb::ClientContext& /*context*/,
                                       duckdb::PhysicalPlanGenerator& planner) override {
    return planner.Make<PhysicalSubtotals>(planner.CreatePlan(*children[0]), folds_);
  }

 protected:
  void ResolveTypes() override { types = children[0]->types; }

 private:
  std::vector<Fold> folds_;
};

// NOLINTBEGIN(readability-identifier-naming): DuckDB calls these
/// A sum that has the type of a count.
struct AddCounts {
  template <typename State>
  static void Initialize(State& total) {
    total = 0;
  }
  template <typename Input, typename State, typename Self>
  static void Operation(State& total, const Input& count, duckdb::AggregateUnaryInput& /*input*/) {
    total += count;
  }
  template <typename Input, typename State, typename Self>
  static void ConstantOperation(State& total, const Input& count, duckdb::AggregateUnaryInput& /*input*/,
                                idx_t times) {
    total += count * static_cast<State>(times);
  }
  template <typename State, typename Self>
  static void Combine(const State& part, State& total, duckdb::AggregateInputData& /*input*/) {
    total += part;
  }
  template <typename Result, typename State>
  static void Finalize(State& total, Result& result, duckdb::AggregateFinalizeData& /*data*/) {
    result = total;
  }
  static bool IgnoreNull() { return true; }
};
// NOLINTEND(readability-identifier-naming)

bool Counts(const BoundAggregateExpression& call) {
  return call.function.name == "count_star" || call.function.name == "count";
}

std::optional<Fold> FoldOf(const BoundAggregateExpression& call) {
  if (call.IsDistinct() || call.filter || call.order_bys || call.children.size() > 1) return std::nullopt;
  if (Counts(call)) return Fold::kCount;
  if (call.children.empty()) return std::nullopt;
  const LogicalType& type = call.children[0]->return_type;
  const std::string& name = call.function.name;
  if (name == "sum" && type == LogicalType::BIGINT) return Fold::kSum;
  const bool ordered =
      type == LogicalType::BIGINT || type == LogicalType::TIMESTAMP || type == LogicalType::TIMESTAMP_TZ;
  if (!ordered || (name != "min" && name != "max")) return std::nullopt;
  return name == "min" ? Fold::kLeast : Fold::kMost;
}

/// Makes a count add up a column, and returns what is in it for each row.
unique_ptr<Expression> CountBySum(duckdb::ClientContext& context, BoundAggregateExpression& call) {
  const std::string name = call.function.name;
  call.function =
      duckdb::AggregateFunction::UnaryAggregate<std::int64_t, std::int64_t, std::int64_t, AddCounts>(
          LogicalType::BIGINT, LogicalType::BIGINT);
  call.function.name = name;
  if (call.children.empty()) return make_uniq<duckdb::BoundConstantExpression>(duckdb::Value::BIGINT(1));
  auto has_value = make_uniq<duckdb::BoundOperatorExpression>(duckdb::ExpressionType::OPERATOR_IS_NOT_NULL,
                                                              LogicalType::BOOLEAN);
  has_value->children.push_back(std::move(call.children[0]));
  return duckdb::BoundCastExpression::AddCastToType(context, std::move(has_value), LogicalType::BIGINT);
}

bool ComesFromTable(const LogicalOperator& step) {
  if (step.type == LogicalOperatorType::LOGICAL_GET)
    return ScannedTable(step.Cast<duckdb::LogicalGet>().function) != nullptr;
  return (step.type == LogicalOperatorType::LOGICAL_PROJECTION ||
          step.type == LogicalOperatorType::LOGICAL_FILTER) &&
         ComesFromTable(*step.children[0]);
}

void AddSubtotals(duckdb::OptimizerExtensionInput& input, duckdb::LogicalAggregate& grouping) {
  if (grouping.groups.size() != 1 || grouping.groups[0]->return_type.IsNested() ||
      grouping.grouping_sets.size() > 1 || !grouping.grouping_functions.empty() ||
      !ComesFromTable(*grouping.children[0]))
    return;
  std::vector<Fold> folds;
  for (const auto& call : grouping.expressions) {
    const std::optional<Fold> fold = FoldOf(call->Cast<BoundAggregateExpression>());
    if (!fold) return;
    folds.push_back(*fold);
  }

  const idx_t table = input.optimizer.binder.GenerateTableIndex();
  duckdb::vector<unique_ptr<Expression>> columns;
  const auto as_column = [&](unique_ptr<Expression> value) {
    auto column = make_uniq<duckdb::BoundColumnRefExpression>(value->GetName(), value->return_type,
                                                              duckdb::ColumnBinding(table, columns.size()));
    columns.push_back(std::move(value));
    return column;
  };
  grouping.groups[0] = as_column(std::move(grouping.groups[0]));
  for (const auto& expression : grouping.expressions) {
    auto& call = expression->Cast<BoundAggregateExpression>();
    auto column = as_column(Counts(call) ? CountBySum(input.context, call) : std::move(call.children[0]));
    call.children.clear();
    call.children.push_back(std::move(column));
  }
  grouping.children[0] = make_uniq<LogicalSubtotals>(
      Project(table, std::move(columns), std::move(grouping.children[0])), std::move(folds));
}

void Visit(duckdb::OptimizerExtensionInput& input, unique_ptr<LogicalOperator>& step) {
  for (auto& child : step->children) Visit(input, child);
  if (step->type == LogicalOperatorType::LOGICAL_AGGREGATE_AND_GROUP_BY)
    AddSubtotals(input, step->Cast<duckdb::LogicalAggregate>());
}

}  // namespace

void SubtotalBeforeGrouping(duckdb::DatabaseInstance& database) { AfterOptimiser(database, Visit); }

}  // namespace tarn::engine
