#include "query/define/view_entry.h"

#include <duckdb/catalog/catalog_entry/view_catalog_entry.hpp>
#include <duckdb/parser/expression/columnref_expression.hpp>
#include <duckdb/parser/parsed_data/create_view_info.hpp>
#include <duckdb/parser/query_node/select_node.hpp>
#include <duckdb/parser/tableref/subqueryref.hpp>
#include <mutex>

#include "engine/errors.h"
#include "query/define/view.h"
#include "query/define/view_query.h"

namespace tarn::query {
namespace {

duckdb::unique_ptr<duckdb::SelectStatement> QueryOf(const ViewDefinition& view) {
  auto query = ParseViewQuery(view.sql, view.database).select;
  if (view.columns.empty() || view.columns[0].source.empty()) return query;
  auto tied = duckdb::make_uniq<duckdb::SelectNode>();
  for (const ViewDefinition::Column& column : view.columns)
    tied->select_list.push_back(duckdb::make_uniq<duckdb::ColumnRefExpression>(column.source));
  tied->from_table = duckdb::make_uniq<duckdb::SubqueryRef>(std::move(query));
  auto outer = duckdb::make_uniq<duckdb::SelectStatement>();
  outer->node = std::move(tied);
  return outer;
}

/// Parsed only when it is read, so that listing a broken view is no error.
class LakeViewEntry final : public duckdb::ViewCatalogEntry {
 public:
  LakeViewEntry(duckdb::SchemaCatalogEntry& database, duckdb::CreateViewInfo& info, ViewDefinition definition)
      : ViewCatalogEntry(database.catalog, database, info), definition_(std::move(definition)) {}

  const duckdb::SelectStatement& GetQuery() override {
    const std::scoped_lock lock(mutex_);
    if (!query) query = engine::InsideDuckDb([&] { return QueryOf(definition_); });
    return *query;
  }

  /// Only information_schema calls this. It shows a broken view without columns.
  void BindView(duckdb::ClientContext& context, duckdb::BindViewAction action) override {
    try {
      ViewCatalogEntry::BindView(context, action);
    } catch (const duckdb::InterruptException&) {
      throw;
    } catch (const duckdb::Exception&) {
      UpdateBinding({}, {});
    }
  }

  std::string ToSQL() const override { return definition_.sql; }

 private:
  ViewDefinition definition_;
  std::mutex mutex_;
};

}  // namespace

std::unique_ptr<duckdb::CatalogEntry> MakeViewEntry(duckdb::SchemaCatalogEntry& database,
                                                    const catalog::TableRecord& record) {
  ViewDefinition definition = ViewDefinition::Of(record);
  duckdb::CreateViewInfo info(database, record.name.table);
  for (const ViewDefinition::Column& column : definition.columns) info.aliases.push_back(column.name);
  if (!definition.comment.empty()) info.comment = definition.comment;
  return std::make_unique<LakeViewEntry>(database, info, std::move(definition));
}

}  // namespace tarn::query
