#include "query/access/cells.h"

#include <duckdb/planner/expression/bound_case_expression.hpp>
#include <duckdb/planner/expression/bound_columnref_expression.hpp>
#include <duckdb/planner/expression/bound_conjunction_expression.hpp>
#include <duckdb/planner/expression/bound_constant_expression.hpp>
#include <duckdb/planner/expression/bound_operator_expression.hpp>

#include "base/crypto.h"
#include "engine/plans.h"
#include "policy/windows.h"
#include "query/access/cell_functions.h"
#include "query/access/row_condition.h"
#include "query/lake_catalog.h"

namespace tarn::query {
namespace {

using duckdb::ExpressionType;
using duckdb::make_uniq;
using policy::Mask;
using Bound = Cells::Bound;

Bound Null(const duckdb::LogicalType& type) {
  return make_uniq<duckdb::BoundConstantExpression>(duckdb::Value(type));
}

/// `either` may be null.
void Or(Bound& either, Bound other) {
  either = either ? make_uniq<duckdb::BoundConjunctionExpression>(ExpressionType::CONJUNCTION_OR,
                                                                  std::move(either), std::move(other))
                  : std::move(other);
}

Bound IsPresent(const Bound& value) {
  auto test = make_uniq<duckdb::BoundOperatorExpression>(ExpressionType::OPERATOR_IS_NOT_NULL,
                                                         duckdb::LogicalType::BOOLEAN);
  test->children.push_back(value->Copy());
  return test;
}

std::optional<SourceField> Find(const SourceField& within, int id) {
  if (within.field->id == id) return within;
  if (within.field->type.id != iceberg::TypeId::kStruct) return std::nullopt;
  for (std::size_t i = 0; i < within.field->type.fields.size(); ++i) {
    if (auto found = Find(within.Member(i), id)) return found;
  }
  return std::nullopt;
}

}  // namespace

Cells::Cells(duckdb::Binder& binder, const Reading& reading, duckdb::vector<duckdb::ColumnBinding> columns)
    : binder_(binder), reading_(reading), columns_(std::move(columns)) {
  const auto value_of = [this](const policy::FieldRef& field) { return ValueOf(field); };
  for (const policy::Window& window : reading.sight.windows)
    conditions_.push_back(window.rows ? BindCondition(binder, *window.rows, reading.reader, value_of)
                                      : nullptr);
}

Bound Cells::ValueOf(const policy::FieldRef& field) const {
  const iceberg::Schema schema{.fields = reading_.fields};
  if (const iceberg::Field* stored = field.FindIn(schema)) {
    for (std::size_t i = 0; i < schema.fields.size(); ++i) {
      if (const auto found = Find(ColumnAt(reading_, i), stored->id)) return Stored(*found);
    }
  }
  // The snapshot is from before the column was added.
  return Null(duckdb::LogicalType::SQLNULL);
}

Bound Cells::Rows() const {
  Bound rows;
  for (const Bound& condition : conditions_) {
    if (!condition) return nullptr;
    Or(rows, condition->Copy());
  }
  return rows;
}

Bound Cells::Stored(const SourceField& field) const {
  const std::size_t column = field.positions[0];
  Bound value =
      make_uniq<duckdb::BoundColumnRefExpression>(reading_.columns.types[column], columns_.at(column));
  for (const std::size_t position : std::span(field.positions).subspan(1)) {
    const std::string name = duckdb::StructType::GetChildName(value->return_type, position);
    duckdb::vector<Bound> arguments;
    arguments.push_back(std::move(value));
    arguments.push_back(make_uniq<duckdb::BoundConstantExpression>(name));
    value = engine::BindCall(binder_, "struct_extract", std::move(arguments));
  }
  return value;
}

Bound Cells::ShownLeaf(const SourceField& leaf) const {
  // By mask, the rows in which it applies; null for all.
  std::map<Mask, Bound> rows;
  for (std::size_t i = 0; i < conditions_.size(); ++i) {
    const auto cell = reading_.sight.windows[i].cells.find(leaf.field->id);
    if (cell == reading_.sight.windows[i].cells.end() || cell->second.kind == Mask::Kind::kNull) continue;
    const auto [known, is_new] = rows.try_emplace(cell->second);
    if (!conditions_[i]) known->second = nullptr;
    if (conditions_[i] && (is_new || known->second)) Or(known->second, conditions_[i]->Copy());
  }
  // The mask that shows most comes last, and so is tried first.
  Bound shown = Null(leaf.type);
  for (auto& [mask, condition] : rows) {
    Bound value = Stored(leaf);
    if (mask.kind != Mask::Kind::kClear) {
      catalog::Catalog& catalog = LakeView::Of(binder_.context).warehouse()->catalog();
      value = Masked(std::move(value), mask, catalog.SettleSetting("mask-key", NewSecret()));
    }
    shown = condition ? make_uniq<duckdb::BoundCaseExpression>(std::move(condition), std::move(value),
                                                               std::move(shown))
                      : std::move(value);
  }
  return shown;
}

Bound Cells::Shown(const SourceField& field, const duckdb::vector<duckdb::ColumnIndex>& wanted) const {
  const bool is_struct = field.field->type.id == iceberg::TypeId::kStruct;
  if (AlwaysClear(reading_.sight, *field.field) && (!is_struct || wanted.empty())) return Stored(field);
  if (!is_struct) return ShownLeaf(field);

  duckdb::vector<Bound> members;
  Bound any_present;
  for (const SourceField& member : VisibleFields(reading_, &field)) {
    const auto index = std::ranges::find(wanted, members.size(), &duckdb::ColumnIndex::GetPrimaryIndex);
    if (wanted.empty()) {
      Or(any_present, IsPresent(members.emplace_back(Shown(member, {}))));
    } else {
      members.push_back(index == wanted.end() ? Null(VisibleType(reading_, member))
                                              : Shown(member, index->GetChildIndexes()));
    }
    members.back()->SetAlias(member.field->name);
  }
  Bound packed = engine::BindCall(binder_, "struct_pack", std::move(members));
  if (!any_present) return packed;
  // Whether the stored struct is NULL would tell of its hidden fields.
  Bound null = Null(packed->return_type);
  return make_uniq<duckdb::BoundCaseExpression>(std::move(any_present), std::move(packed), std::move(null));
}

}  // namespace tarn::query
