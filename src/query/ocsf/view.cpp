#include "query/ocsf/view.h"

#include <fmt/format.h>

#include <algorithm>
#include <duckdb/catalog/catalog_entry/view_catalog_entry.hpp>
#include <duckdb/parser/parsed_data/create_table_info.hpp>
#include <duckdb/parser/parsed_data/create_view_info.hpp>
#include <duckdb/planner/expression/bound_columnref_expression.hpp>
#include <duckdb/planner/expression/bound_reference_expression.hpp>
#include <duckdb/planner/expression_iterator.hpp>

#include "catalog/ocsf.h"
#include "engine/errors.h"
#include "engine/stand_in_table.h"
#include "query/access/gate.h"
#include "query/access/leakproof.h"
#include "query/ocsf/columns.h"

namespace tarn::query::ocsf {
namespace {

using duckdb::ClientContext;
using duckdb::Expression;
using duckdb::FunctionData;
using duckdb::LogicalGet;
using duckdb::unique_ptr;

void TakeConditions(ClientContext& /*context*/, LogicalGet& scan, FunctionData* data,
                    duckdb::vector<unique_ptr<Expression>>& conditions) {
  std::erase_if(conditions, [&](const unique_ptr<Expression>& condition) {
    // What can fail must not meet the rows of other classes.
    if (condition->IsVolatile() || (condition->CanThrow() && !IsLeakproof(*condition))) return false;
    unique_ptr<Expression> taken = condition->Copy();
    bool own = true;
    duckdb::ExpressionIterator::VisitExpressionMutable<duckdb::BoundColumnRefExpression>(
        taken, [&](duckdb::BoundColumnRefExpression& column, unique_ptr<Expression>& place) {
          own = own && column.depth == 0 && column.binding.table_index == scan.table_index;
          if (!own) return;
          place = duckdb::make_uniq<duckdb::BoundReferenceExpression>(
              column.return_type, scan.GetColumnIds().at(column.binding.column_index).GetPrimaryIndex());
        });
    if (own) data->Cast<ViewScan>().conditions.push_back(std::move(taken));
    return own;
  });
}

void RefuseToRun(ClientContext& /*context*/, duckdb::TableFunctionInput& /*input*/,
                 duckdb::DataChunk& /*rows*/) {
  throw duckdb::NotImplementedException("a view of an OCSF class cannot be read in this way");
}

class ViewTable final : public engine::StandInTable {
 public:
  ViewTable(duckdb::SchemaCatalogEntry& database, duckdb::CreateTableInfo& info, const ClassView& view,
            std::vector<Member> members)
      : StandInTable(database.catalog, database, info), view_(view), members_(std::move(members)) {}

  duckdb::TableFunction GetScanFunction(ClientContext& /*context*/, unique_ptr<FunctionData>& data) override {
    data = duckdb::make_uniq<ViewScan>(*this, view_, members_);
    return MakeScan<ViewScan>("ocsf_scan", RefuseToRun, TakeConditions);
  }

 private:
  const ClassView& view_;
  std::vector<Member> members_;
};

class ListedView final : public duckdb::ViewCatalogEntry {
 public:
  /// The members of all views, opened when the first is asked for its columns.
  using Shared = std::shared_ptr<std::optional<std::vector<Member>>>;

  ListedView(duckdb::SchemaCatalogEntry& database, duckdb::CreateViewInfo& info, const ClassView& view,
             Shared all)
      : ViewCatalogEntry(database.catalog, database, info), view_(view), all_(std::move(all)) {}

  void BindView(ClientContext& context, duckdb::BindViewAction /*action*/) override {
    const Gate::Describing describing(context);
    std::optional<std::vector<Member>>& all = *all_;
    if (!all) all = engine::InsideDuckDb([&] { return OpenMembers(context, {}, Unreadable::kIsLeftOut); });
    std::vector<Member> members = *all;
    std::erase_if(members, [&](const Member& member) { return !Belongs(member, view_); });
    duckdb::vector<duckdb::LogicalType> types;
    duckdb::vector<std::string> names;
    for (const auto& [column, column_type] : UniteColumns(members)) {
      names.push_back(column);
      types.push_back(column_type);
    }
    UpdateBinding(types, names);
  }

  std::string ToSQL() const override {
    return view_.class_uid ? fmt::format("SELECT * FROM ocsf.events WHERE class_uid = {}", *view_.class_uid)
                           : "";
  }

 private:
  const ClassView& view_;
  Shared all_;
};

}  // namespace

const ViewScan* AsViewScan(const LogicalGet& scan) {
  return scan.function.function == RefuseToRun ? &scan.bind_data->Cast<ViewScan>() : nullptr;
}

std::unique_ptr<duckdb::CatalogEntry> OpenView(ClientContext& context, duckdb::SchemaCatalogEntry& database,
                                               const ClassView& view) {
  const catalog::TableName name{catalog::kOcsfDatabase, std::string(view.name)};
  Gate& gate = Gate::Of(context);
  gate.guard().activity().NoteTable(name.ToString());
  gate.RequirePolicy(name);
  if (gate.exporting) gate.guard().Require(policy::Action::kExport, {name.database, name.table});
  std::vector<Member> members = OpenMembers(context, view, Unreadable::kFails);
  duckdb::CreateTableInfo info(database, name.table);
  for (const auto& [column, type] : UniteColumns(members)) info.columns.AddColumn({column, type});
  return std::make_unique<ViewTable>(database, info, view, std::move(members));
}

std::vector<std::unique_ptr<duckdb::CatalogEntry>> ListViews(ClientContext& context,
                                                             duckdb::SchemaCatalogEntry& database) {
  const auto all = std::make_shared<std::optional<std::vector<Member>>>();
  std::vector<std::unique_ptr<duckdb::CatalogEntry>> views;
  for (const ClassView& view : AllViews()) {
    duckdb::CreateViewInfo info(database, std::string(view.name));
    if (Gate::Of(context).guard().Allows(policy::Action::kDescribe, {catalog::kOcsfDatabase, info.view_name}))
      views.push_back(std::make_unique<ListedView>(database, info, view, all));
  }
  return views;
}

}  // namespace tarn::query::ocsf
