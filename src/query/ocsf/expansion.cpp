// Replaces the scan of a class's view in an optimised plan with the union of its members' plans.

#include <fmt/format.h>

#include <duckdb/optimizer/optimizer.hpp>
#include <duckdb/planner/expression/bound_columnref_expression.hpp>
#include <duckdb/planner/expression/bound_comparison_expression.hpp>
#include <duckdb/planner/expression/bound_constant_expression.hpp>
#include <duckdb/planner/expression/bound_function_expression.hpp>
#include <duckdb/planner/expression/bound_reference_expression.hpp>
#include <duckdb/planner/expression_iterator.hpp>
#include <duckdb/planner/operator/logical_empty_result.hpp>
#include <duckdb/planner/operator/logical_explain.hpp>
#include <duckdb/planner/operator/logical_filter.hpp>
#include <duckdb/planner/operator/logical_set_operation.hpp>

#include "engine/errors.h"
#include "engine/plans.h"
#include "engine/statement_io.h"
#include "query/access/sources.h"
#include "query/ocsf/columns.h"
#include "query/ocsf/view.h"

namespace tarn::query::ocsf {
namespace {

using duckdb::ColumnIndex;
using duckdb::LogicalExplain;
using duckdb::LogicalGet;
using duckdb::LogicalType;
using duckdb::LogicalTypeId;
using duckdb::make_uniq;
using duckdb::StructType;
using duckdb::Value;
using Bound = duckdb::unique_ptr<duckdb::Expression>;
using Plan = duckdb::unique_ptr<duckdb::LogicalOperator>;

Bound Constant(Value value) { return make_uniq<duckdb::BoundConstantExpression>(std::move(value)); }

std::string KindOf(const LogicalType& type) {
  return type.IsNested() ? duckdb::LogicalTypeIdToString(type.id()) : type.ToString();
}

/// Writes the view's columns and conditions in terms of one member, field by field, so that its scan reads
/// and prunes as if the query had named it.
class Branch {
 public:
  Branch(duckdb::Binder& binder, const ViewScan& scan, const Member& member)
      : binder_(binder),
        scan_(scan),
        table_(member.table->name),
        wanted_(ColumnsOf(scan.table)),
        stored_(ColumnsOf(*member.table)),
        source_(PlanSource(binder, *member.table)),
        bindings_(source_->GetColumnBindings()) {}

  Plan Make(const duckdb::vector<ColumnIndex>& read) && {
    auto filter = make_uniq<duckdb::LogicalFilter>();
    if (const std::optional<int> uid = scan_.view.class_uid) {
      Bound own = Shown(Column(FindField(wanted_, "class_uid").value_or(0)), {});
      Bound asked = Constant(Value::INTEGER(*uid).DefaultCastAs(own->return_type));
      filter->expressions.push_back(make_uniq<duckdb::BoundComparisonExpression>(
          duckdb::ExpressionType::COMPARE_EQUAL, std::move(own), std::move(asked)));
    }
    for (const Bound& condition : scan_.conditions)
      Translate(filter->expressions.emplace_back(condition->Copy()));
    if (!filter->expressions.empty()) {
      filter->children.push_back(std::move(source_));
      source_ = std::move(filter);
    }
    duckdb::vector<Bound> columns;
    for (const ColumnIndex& column : read) {
      columns.push_back(column.IsVirtualColumn()
                            ? Constant(Value::BOOLEAN(true))
                            : Shown(Column(column.GetPrimaryIndex()), column.GetChildIndexes()));
    }
    return engine::Project(binder_.GenerateTableIndex(), std::move(columns), std::move(source_));
  }

 private:
  /// One of the view's.
  struct Field {
    std::string name;
    LogicalType type;
    Bound stored;  ///< Null if the member lacks it.
  };

  Field Column(std::size_t position) const {
    Field field{wanted_.at(position).first, wanted_.at(position).second};
    if (field.name == kSourceTable) {
      field.stored = Constant(Value(table_));
    } else if (const std::optional<std::size_t> place = FindField(stored_, field.name)) {
      field.stored = make_uniq<duckdb::BoundColumnRefExpression>(
          stored_[*place].first, stored_[*place].second, bindings_.at(*place));
    }
    return field;
  }

  Field MemberOf(const Field& parent, std::size_t position) const {
    const auto& [name, type] = StructType::GetChildTypes(parent.type).at(position);
    Field field{parent.name + "." + name, type};
    if (!parent.stored) return field;
    const LogicalType& own = parent.stored->return_type;
    if (own.id() != LogicalTypeId::STRUCT) {
      Warn(parent.name, own, parent.type);
    } else if (const std::optional<std::size_t> place = FindField(StructType::GetChildTypes(own), name)) {
      duckdb::vector<Bound> arguments;
      arguments.push_back(parent.stored->Copy());
      arguments.push_back(Constant(Value(StructType::GetChildName(own, *place))));
      field.stored = engine::BindCall(binder_, "struct_extract", std::move(arguments));
    }
    return field;
  }

  /// Of a struct, only the `read` fields need be right, if any are listed.
  Bound Shown(Field field, const duckdb::vector<ColumnIndex>& read) const {
    if (!field.stored) return Constant(Value(field.type));
    if (read.empty() || field.type.id() != LogicalTypeId::STRUCT) {
      return Conform(binder_.context, std::move(field.stored), field.type, field.name,
                     std::bind_front(&Branch::Warn, this));
    }
    duckdb::vector<Bound> members;
    for (const auto& [name, type] : StructType::GetChildTypes(field.type)) {
      const auto index = std::ranges::find(read, members.size(), &ColumnIndex::GetPrimaryIndex);
      members.push_back(index == read.end()
                            ? Constant(Value(type))
                            : Shown(MemberOf(field, members.size()), index->GetChildIndexes()));
      members.back()->SetAlias(name);
    }
    return engine::BindCall(binder_, "struct_pack", std::move(members));
  }

  std::optional<Field> AsField(const duckdb::Expression& expression) const {
    if (const auto* column = dynamic_cast<const duckdb::BoundReferenceExpression*>(&expression))
      return Column(column->index);
    const std::optional<duckdb::idx_t> member = engine::MemberTaken(expression);
    if (!member) return std::nullopt;
    const std::optional<Field> parent =
        AsField(*expression.Cast<duckdb::BoundFunctionExpression>().children[0]);
    if (!parent) return std::nullopt;
    return MemberOf(*parent, *member);
  }

  void Translate(Bound& expression) const {
    if (std::optional<Field> field = AsField(*expression)) {
      expression = Shown(std::move(*field), {});
      return;
    }
    duckdb::ExpressionIterator::EnumerateChildren(*expression, [&](Bound& child) { Translate(child); });
  }

  void Warn(const std::string& name, const LogicalType& from, const LogicalType& to) const {
    engine::StatementIo::Of(binder_.context)
        .warnings.Note(
            fmt::format("{} is {} in logs.{} and {} in ocsf.{}, where what does not convert is NULL", name,
                        KindOf(from), table_, KindOf(to), scan_.view.name));
  }

  duckdb::Binder& binder_;
  const ViewScan& scan_;
  std::string table_;
  Fields wanted_;
  Fields stored_;
  Plan source_;
  duckdb::vector<duckdb::ColumnBinding> bindings_;
};

/// This also replaces a governed member's scan, which must know if it is only being explained.
Plan Optimise(duckdb::Binder& binder, const LogicalExplain* explain, Plan branch) {
  if (explain != nullptr)
    branch = make_uniq<LogicalExplain>(std::move(branch), explain->explain_type, explain->explain_format);
  branch = duckdb::Optimizer(binder, binder.context).Optimize(std::move(branch));
  return explain == nullptr ? std::move(branch) : std::move(branch->children[0]);
}

Plan Expand(duckdb::Binder& binder, const LogicalExplain* explain, LogicalGet& placeholder,
            const ViewScan& scan) {
  // This gives it a column if it has none.
  placeholder.ResolveOperatorTypes();
  duckdb::vector<Plan> branches;
  for (const Member& member : scan.members) {
    Plan branch = Optimise(binder, explain, Branch(binder, scan, member).Make(placeholder.GetColumnIds()));
    if (branch->type != duckdb::LogicalOperatorType::LOGICAL_EMPTY_RESULT)
      branches.push_back(std::move(branch));
  }
  if (branches.empty())
    return make_uniq<duckdb::LogicalEmptyResult>(placeholder.types, placeholder.GetColumnBindings());
  Plan rows = branches.size() == 1
                  ? std::move(branches[0])
                  : make_uniq<duckdb::LogicalSetOperation>(binder.GenerateTableIndex(),
                                                           placeholder.types.size(), std::move(branches),
                                                           duckdb::LogicalOperatorType::LOGICAL_UNION, true);
  duckdb::vector<Bound> columns;
  for (const duckdb::ColumnBinding& column : rows->GetColumnBindings())
    columns.push_back(
        make_uniq<duckdb::BoundColumnRefExpression>(placeholder.types.at(columns.size()), column));
  return engine::Project(placeholder.table_index, std::move(columns), std::move(rows));
}

void Visit(duckdb::Binder& binder, const LogicalExplain* explain, Plan& step) {
  for (Plan& child : step->children) Visit(binder, explain, child);
  auto* placeholder = dynamic_cast<LogicalGet*>(step.get());
  if (const ViewScan* scan = placeholder == nullptr ? nullptr : AsViewScan(*placeholder))
    step = Expand(binder, explain, *placeholder, *scan);
}

}  // namespace

void ExpandViews(duckdb::DatabaseInstance& database) {
  engine::AfterOptimiser(database, [](duckdb::OptimizerExtensionInput& input, Plan& plan) {
    const auto* explain = dynamic_cast<const LogicalExplain*>(plan.get());
    engine::InsideDuckDb([&] { Visit(input.optimizer.binder, explain, plan); });
  });
}

}  // namespace tarn::query::ocsf
