// Replaces each governed scan in an optimised plan with the plan that does read the table.

#include <fmt/format.h>

#include <duckdb/catalog/catalog_entry/schema_catalog_entry.hpp>
#include <duckdb/catalog/catalog_entry/table_catalog_entry.hpp>
#include <duckdb/optimizer/optimizer.hpp>
#include <duckdb/planner/expression/bound_columnref_expression.hpp>
#include <duckdb/planner/expression/bound_constant_expression.hpp>
#include <duckdb/planner/expression/bound_reference_expression.hpp>
#include <duckdb/planner/expression_iterator.hpp>
#include <duckdb/planner/operator/logical_explain.hpp>
#include <duckdb/planner/operator/logical_filter.hpp>

#include "engine/errors.h"
#include "engine/plans.h"
#include "query/access/cell_functions.h"
#include "query/access/cells.h"
#include "query/access/gate.h"
#include "query/access/noted_columns.h"
#include "query/access/scan_errors.h"
#include "query/access/sources.h"

namespace tarn::query {
namespace {

using duckdb::ColumnIndex;
using duckdb::LogicalGet;
using duckdb::LogicalOperator;
using duckdb::make_uniq;
using Bound = Cells::Bound;
using Plan = duckdb::unique_ptr<LogicalOperator>;

Plan Filter(const GovernedScan& scan, const Cells& cells, Plan input) {
  auto filter = make_uniq<duckdb::LogicalFilter>();
  if (Bound rows = cells.Rows()) filter->expressions.push_back(std::move(rows));
  for (const Bound& condition : scan.conditions) {
    duckdb::ExpressionIterator::VisitExpressionMutable<duckdb::BoundReferenceExpression>(
        filter->expressions.emplace_back(condition->Copy()),
        [&](duckdb::BoundReferenceExpression& field, Bound& place) {
          place = cells.Stored(scan.compared.at(field.index));
        });
  }
  if (filter->expressions.empty()) return input;
  filter->SplitPredicates();
  filter->children.push_back(std::move(input));
  return filter;
}

/// Optimised by itself, so that the filter prunes as if it had been written by hand.
Plan PlanVisibleRows(duckdb::Binder& binder, const LogicalGet& placeholder, const GovernedScan& scan,
                     Plan source) {
  const Cells cells(binder, scan.reading, source->GetColumnBindings());
  const std::vector<SourceField> visible = VisibleFields(scan.reading);
  duckdb::vector<Bound> columns;
  for (const ColumnIndex& column : placeholder.GetColumnIds()) {
    columns.push_back(column.IsVirtualColumn()
                          ? make_uniq<duckdb::BoundConstantExpression>(duckdb::Value::BOOLEAN(true))
                          : cells.Shown(visible.at(column.GetPrimaryIndex()), column.GetChildIndexes()));
  }
  if (columns.empty())
    columns.push_back(make_uniq<duckdb::BoundConstantExpression>(duckdb::Value::BOOLEAN(true)));
  return duckdb::Optimizer(binder, binder.context)
      .Optimize(engine::Project(binder.GenerateTableIndex(), std::move(columns),
                                Filter(scan, cells, std::move(source))));
}

Plan Expand(duckdb::Binder& binder, LogicalGet& placeholder, const GovernedScan& scan) {
  const Reading& reading = scan.reading;
  const std::string name = reading.name.ToString();
  if (!reading.readable) throw Error(ErrorCode::kPermissionDenied, name + " may only be described");
  Plan source;
  {
    const policy::Guard::Acting runner(Gate::Of(binder.context).guard(), reading.runner, reading.passing_on);
    source = PlanSource(binder, reading.source);
  }
  Plan rows;
  try {
    rows = PlanVisibleRows(binder, placeholder, scan, std::move(source));
  } catch (const std::exception& failure) {
    ThrowDiscreetly(binder.context, name, failure);
  }
  MakeScansDiscreet(binder.context, name, *rows);
  rows->ResolveOperatorTypes();
  duckdb::vector<Bound> columns;
  for (const duckdb::ColumnBinding& column : rows->GetColumnBindings())
    columns.push_back(
        Sealed(make_uniq<duckdb::BoundColumnRefExpression>(rows->types[columns.size()], column)));
  Plan sealed = engine::Project(placeholder.table_index, std::move(columns), std::move(rows));
  sealed->SetEstimatedCardinality(placeholder.EstimateCardinality(binder.context));
  return sealed;
}

void NoteColumn(policy::Activity& activity, const std::string& table, const std::string& name,
                const duckdb::LogicalType& type, const ColumnIndex& read) {
  if (!read.HasChildren() || type.id() != duckdb::LogicalTypeId::STRUCT)
    return activity.NoteColumn(table, name);
  for (const ColumnIndex& member : read.GetChildIndexes()) {
    const auto& [member_name, member_type] =
        duckdb::StructType::GetChildTypes(type).at(member.GetPrimaryIndex());
    NoteColumn(activity, table, fmt::format("{}.{}", name, member_name), member_type, member);
  }
}

void Visit(duckdb::Binder& binder, Gate& gate, const duckdb::LogicalExplain* explain, Plan& step) {
  for (Plan& child : step->children) Visit(binder, gate, explain, child);
  if (step->type != duckdb::LogicalOperatorType::LOGICAL_GET) return;
  auto& scan = step->Cast<LogicalGet>();
  const bool runs = explain == nullptr || explain->explain_type == duckdb::ExplainType::EXPLAIN_ANALYZE;
  // What a data filter reads, the caller has not.
  if (runs && scan.GetTable().get() != gate.expanding) NoteColumns(gate.guard().activity(), scan);
  const GovernedScan* governed = AsGoverned(scan);
  if (governed == nullptr || !runs) return;
  if (explain != nullptr) {
    throw Error(
        ErrorCode::kPermissionDenied,
        "EXPLAIN ANALYZE would count rows of " + governed->reading.name.ToString() + " that are not shown",
        Hint{"leave ANALYZE out"});
  }
  const duckdb::CatalogEntry* outer = std::exchange(gate.expanding, &governed->reading.source);
  step = Expand(binder, scan, *governed);
  gate.expanding = outer;
}

}  // namespace

void NoteColumns(policy::Activity& activity, const LogicalGet& scan) {
  const auto entry = scan.GetTable();
  if (!entry) return;
  const std::string table = entry->schema.name + "." + entry->name;
  for (const ColumnIndex& column : scan.GetColumnIds()) {
    const duckdb::idx_t position = column.GetPrimaryIndex();
    if (!column.IsVirtualColumn())
      NoteColumn(activity, table, scan.names[position], scan.returned_types[position], column);
  }
  if (const GovernedScan* governed = AsGoverned(scan)) {
    for (const SourceField& field : governed->compared) activity.NoteColumn(table, field.name);
  }
}

void ExpandGovernedScans(duckdb::DatabaseInstance& database) {
  engine::AfterOptimiser(database, [](duckdb::OptimizerExtensionInput& input, Plan& plan) {
    Gate* gate = Gate::Find(input.context);
    if (gate == nullptr || !gate->in_statement()) return;
    const auto* explain = dynamic_cast<const duckdb::LogicalExplain*>(plan.get());
    engine::InsideDuckDb([&] { Visit(input.optimizer.binder, *gate, explain, plan); });
  });
}

}  // namespace tarn::query
