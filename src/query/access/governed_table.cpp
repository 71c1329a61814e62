#include "query/access/governed_table.h"

#include <duckdb/catalog/catalog_entry/schema_catalog_entry.hpp>
#include <duckdb/catalog/catalog_entry/table_catalog_entry.hpp>
#include <duckdb/parser/parsed_data/create_table_info.hpp>
#include <duckdb/planner/expression/bound_columnref_expression.hpp>
#include <duckdb/planner/expression/bound_function_expression.hpp>
#include <duckdb/planner/expression/bound_reference_expression.hpp>
#include <duckdb/planner/expression_iterator.hpp>

#include "engine/plans.h"
#include "engine/stand_in_table.h"
#include "policy/windows.h"
#include "query/access/leakproof.h"

namespace tarn::query {
namespace {

using duckdb::ClientContext;
using duckdb::Expression;
using duckdb::FunctionData;
using duckdb::LogicalGet;
using duckdb::unique_ptr;

std::optional<SourceField> AsField(const Expression& expression, const LogicalGet& scan,
                                   const Reading& reading) {
  if (const auto* column = dynamic_cast<const duckdb::BoundColumnRefExpression*>(&expression)) {
    if (column->binding.table_index != scan.table_index) return std::nullopt;
    return VisibleFields(reading).at(scan.GetColumnIds().at(column->binding.column_index).GetPrimaryIndex());
  }
  const std::optional<duckdb::idx_t> member = engine::MemberTaken(expression);
  if (!member) return std::nullopt;
  const std::optional<SourceField> parent =
      AsField(*expression.Cast<duckdb::BoundFunctionExpression>().children[0], scan, reading);
  if (!parent || parent->field->type.id != iceberg::TypeId::kStruct) return std::nullopt;
  return VisibleFields(reading, &*parent).at(*member);
}

/// False if it reads anything but fields that are always clear.
bool ReferToFields(unique_ptr<Expression>& expression, const LogicalGet& scan, const Reading& reading,
                   std::vector<SourceField>& compared) {
  if (std::optional<SourceField> field = AsField(*expression, scan, reading)) {
    if (!AlwaysClear(reading.sight, *field->field)) return false;
    expression =
        duckdb::make_uniq<duckdb::BoundReferenceExpression>(field->name, field->type, compared.size());
    compared.push_back(std::move(*field));
    return true;
  }
  bool clear = expression->GetExpressionClass() != duckdb::ExpressionClass::BOUND_COLUMN_REF;
  duckdb::ExpressionIterator::EnumerateChildren(*expression, [&](unique_ptr<Expression>& child) {
    clear = clear && ReferToFields(child, scan, reading, compared);
  });
  return clear;
}

void TakeConditions(ClientContext& /*context*/, LogicalGet& scan, FunctionData* data,
                    duckdb::vector<unique_ptr<Expression>>& conditions) {
  auto& governed = data->Cast<GovernedScan>();
  std::erase_if(conditions, [&](const unique_ptr<Expression>& condition) {
    if (!IsLeakproof(*condition)) return false;
    unique_ptr<Expression> taken = condition->Copy();
    std::vector<SourceField> compared = governed.compared;
    if (!ReferToFields(taken, scan, governed.reading, compared)) return false;
    governed.conditions.push_back(std::move(taken));
    governed.compared = std::move(compared);
    return true;
  });
}

duckdb::InsertionOrderPreservingMap<std::string> Explain(duckdb::TableFunctionToStringInput& input) {
  const auto& scan = input.bind_data->Cast<GovernedScan>();
  duckdb::InsertionOrderPreservingMap<std::string> details;
  details["Table"] = scan.reading.name.ToString();
  for (const auto& condition : scan.conditions) details["Pruned by"] += condition->ToString() + "\n";
  return details;
}

void RefuseToRun(ClientContext& /*context*/, duckdb::TableFunctionInput& /*input*/,
                 duckdb::DataChunk& /*rows*/) {
  throw duckdb::PermissionException("a governed table cannot be read in this way");
}

class GovernedTable final : public engine::StandInTable {
 public:
  GovernedTable(duckdb::CreateTableInfo& info, Reading reading)
      : StandInTable(reading.source.ParentCatalog(), reading.source.ParentSchema(), info),
        reading_(std::move(reading)) {}

  duckdb::TableFunction GetScanFunction(ClientContext& /*context*/, unique_ptr<FunctionData>& data) override {
    data = duckdb::make_uniq<GovernedScan>(*this, reading_);
    duckdb::TableFunction scan = MakeScan<GovernedScan>("governed_scan", RefuseToRun, TakeConditions);
    scan.to_string = Explain;
    return scan;
  }

 private:
  Reading reading_;
};

}  // namespace

SourceField SourceField::Member(std::size_t position) const {
  const iceberg::Field& own = field->type.fields.at(position);
  SourceField member{positions, &own, duckdb::StructType::GetChildType(type, position),
                     name + "." + own.name};
  member.positions.push_back(position);
  return member;
}

SourceField ColumnAt(const Reading& reading, std::size_t position) {
  const iceberg::Field& field = reading.fields.at(position);
  return {{position}, &field, reading.columns.types.at(position), field.name};
}

std::vector<SourceField> VisibleFields(const Reading& reading, const SourceField* parent) {
  const std::vector<iceberg::Field>& fields = parent == nullptr ? reading.fields : parent->field->type.fields;
  std::vector<SourceField> visible;
  for (std::size_t i = 0; i < fields.size(); ++i) {
    if (Shows(reading.sight, fields[i]))
      visible.push_back(parent == nullptr ? ColumnAt(reading, i) : parent->Member(i));
  }
  return visible;
}

duckdb::LogicalType VisibleType(const Reading& reading, const SourceField& field) {
  if (field.field->type.id != iceberg::TypeId::kStruct) return field.type;
  duckdb::child_list_t<duckdb::LogicalType> members;
  for (const SourceField& member : VisibleFields(reading, &field))
    members.emplace_back(member.field->name, VisibleType(reading, member));
  return duckdb::LogicalType::STRUCT(std::move(members));
}

const GovernedScan* AsGoverned(const LogicalGet& scan) {
  return scan.function.function == RefuseToRun ? &scan.bind_data->Cast<GovernedScan>() : nullptr;
}

std::unique_ptr<duckdb::CatalogEntry> MakeGovernedTable(Reading reading) {
  if (!std::ranges::equal(reading.fields, reading.columns.names, {}, &iceberg::Field::name))
    throw Error(ErrorCode::kCommitConflict,
                "the columns of " + reading.name.ToString() + " changed meanwhile");
  duckdb::CreateTableInfo info(reading.source.ParentSchema(), reading.source.name);
  info.comment = reading.source.comment;
  for (const SourceField& column : VisibleFields(reading)) {
    duckdb::ColumnDefinition definition(column.name, VisibleType(reading, column));
    if (!column.field->doc.empty()) definition.SetComment(column.field->doc);
    info.columns.AddColumn(std::move(definition));
  }
  if (info.columns.empty()) {
    throw Error(ErrorCode::kPermissionDenied,
                "this version of " + reading.name.ToString() + " has none of the columns that were granted");
  }
  return std::make_unique<GovernedTable>(info, std::move(reading));
}

}  // namespace tarn::query
