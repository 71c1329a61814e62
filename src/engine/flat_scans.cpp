#include "engine/flat_scans.h"

#include <algorithm>
#include <duckdb/planner/column_binding_map.hpp>
#include <duckdb/planner/expression/bound_columnref_expression.hpp>
#include <duckdb/planner/expression/bound_constant_expression.hpp>
#include <duckdb/planner/operator/logical_get.hpp>
#include <map>

#include "engine/plans.h"
#include "engine/scan_columns.h"
#include "engine/table_scan.h"

namespace tarn::engine {
namespace {

using duckdb::BoundColumnRefExpression;
using duckdb::ColumnBinding;
using duckdb::Expression;
using duckdb::idx_t;
using duckdb::LogicalOperator;
using duckdb::LogicalTypeId;
using Bound = duckdb::unique_ptr<Expression>;
using enum duckdb::LogicalOperatorType;

/// The positions of members within structs, the outermost first.
using Path = std::vector<idx_t>;

/// What `value` takes its members from, adding those to `path`.
Bound& Origin(Bound& value, Path& path) {
  const std::optional<idx_t> member = MemberTaken(*value);
  if (!member) return value;
  Bound& origin = Origin(value->Cast<duckdb::BoundFunctionExpression>().children[0], path);
  path.push_back(*member);
  return origin;
}

bool IsColumn(const Expression& value) {
  return value.GetExpressionClass() == duckdb::ExpressionClass::BOUND_COLUMN_REF;
}

/// Whether it hands on its inputs' columns under their own bindings, and reads them only by expressions.
bool KeepsBindings(const LogicalOperator& step) {
  constexpr std::array kTypes{LOGICAL_FILTER,          LOGICAL_ORDER_BY, LOGICAL_LIMIT,        LOGICAL_WINDOW,
                              LOGICAL_COMPARISON_JOIN, LOGICAL_ANY_JOIN, LOGICAL_CROSS_PRODUCT};
  return std::ranges::count(kTypes, step.type) > 0 && !step.HasProjectionMap();
}

/// Goes down a plan, so that it has met every use of a column when it comes to the step that makes it.
class Flattener {
 public:
  /// Unless `uses_known`, something takes the step's columns by their positions.
  void Visit(LogicalOperator& step, bool uses_known) {
    if (uses_known && step.type == LOGICAL_PROJECTION) Split(step.Cast<duckdb::LogicalProjection>());
    if (uses_known && step.type == LOGICAL_GET) Split(step.Cast<duckdb::LogicalGet>());
    const bool by_expressions = step.type == LOGICAL_PROJECTION ||
                                step.type == LOGICAL_AGGREGATE_AND_GROUP_BY ||
                                (uses_known && KeepsBindings(step));
    if (by_expressions)
      duckdb::LogicalOperatorVisitor::EnumerateExpressions(step, [&](Bound* value) { Note(*value); });
    for (auto& child : step.children) Visit(*child, by_expressions);
    if (changed_ && !uses_known && by_expressions) step.ResolveOperatorTypes();
  }

 private:
  struct Uses {
    bool nested = false;  ///< One needs a struct, a list or a map.
    std::map<Path, std::vector<Bound*>> leaves;
  };

  void Note(Bound& value) {
    Path path;
    Bound& origin = Origin(value, path);
    if (!IsColumn(*origin))
      return duckdb::ExpressionIterator::EnumerateChildren(*origin, [&](Bound& child) { Note(child); });
    if (origin->return_type.id() != LogicalTypeId::STRUCT) return;
    Uses& uses = uses_[origin->Cast<BoundColumnRefExpression>().binding];
    uses.nested = uses.nested || value->return_type.IsNested();
    if (!uses.nested) uses.leaves[path].push_back(&value);
  }

  void Redirect(const std::vector<Bound*>& places, ColumnBinding column) {
    for (Bound* place : places)
      *place =
          duckdb::make_uniq<BoundColumnRefExpression>((*place)->GetName(), (*place)->return_type, column);
    changed_ = true;
  }

  /// Has it hand on the leaves in place of their struct.
  void Split(duckdb::LogicalProjection& projection) {
    auto& columns = projection.expressions;
    for (idx_t position = 0, count = columns.size(); position < count; ++position) {
      const duckdb::LogicalType type = columns[position]->return_type;
      Path ignored;
      if (type.id() != LogicalTypeId::STRUCT || !IsColumn(*Origin(columns[position], ignored))) continue;
      const Uses& uses = uses_[{projection.table_index, position}];
      if (uses.nested) continue;
      for (const auto& [path, places] : uses.leaves) {
        Bound leaf = (*places[0])->Copy();
        Origin(leaf, ignored) = columns[position]->Copy();
        Redirect(places, {projection.table_index, columns.size()});
        columns.push_back(std::move(leaf));
      }
      columns[position] = duckdb::make_uniq<duckdb::BoundConstantExpression>(duckdb::Value(type));
    }
  }

  void Split(duckdb::LogicalGet& scan) {
    const iceberg::TableMetadata* table = ScannedTable(scan.function);
    if (table == nullptr || !scan.projection_ids.empty() || !scan.table_filters.filters.empty()) return;
    const iceberg::Schema& schema = table->schema();
    auto& columns = scan.GetMutableColumnIds();
    for (idx_t position = 0, count = columns.size(); position < count; ++position) {
      const Uses& uses = uses_[{scan.table_index, position}];
      if (uses.nested || uses.leaves.empty()) continue;
      const iceberg::Field& column = schema.fields.at(columns[position].GetPrimaryIndex());
      for (const auto& [path, places] : uses.leaves) {
        const iceberg::Field* leaf = &column;
        for (const idx_t member : path) leaf = &leaf->type.fields.at(member);
        const bool first = path == uses.leaves.begin()->first;
        if (!first) columns.emplace_back();
        const idx_t place = first ? position : columns.size() - 1;
        columns[place] = duckdb::ColumnIndex(OfferLeaf(scan, *leaf));
        Redirect(places, {scan.table_index, place});
      }
    }
  }

  duckdb::column_binding_map_t<Uses> uses_;
  bool changed_ = false;
};

}  // namespace

void FlattenScans(duckdb::DatabaseInstance& database) {
  BeforeOptimiser(database,
                  [](duckdb::OptimizerExtensionInput& /*input*/, duckdb::unique_ptr<LogicalOperator>& plan) {
                    Flattener().Visit(*plan, false);
                  });
}

}  // namespace tarn::engine
