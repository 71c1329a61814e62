#include "query/define/view_entry.h"

#include <duckdb/catalog/catalog_entry/view_catalog_entry.hpp>
#include <duckdb/parser/parsed_data/create_view_info.hpp>
#include <mutex>

#include "engine/errors.h"
#include "engine/syntax.h"
#include "query/access/gate.h"
#include "query/define/view.h"
#include "query/define/view_query.h"

namespace tarn::query {
namespace {

duckdb::unique_ptr<duckdb::SelectStatement> QueryOf(const catalog::TableRecord& record,
                                                    const ViewDefinition& view) {
  auto query = ParseViewQuery(record).select;
  if (view.columns.empty() || view.columns[0].source.empty()) return query;
  engine::Expressions tied;
  for (const ViewDefinition::Column& column : view.columns)
    tied.push_back(engine::FieldAt({&column.source, 1}));
  return engine::Select(std::move(tied), engine::Subquery(std::move(query), ""));
}

/// Parsed only when it is read, so that listing a broken view is no error.
class LakeViewEntry final : public duckdb::ViewCatalogEntry {
 public:
  LakeViewEntry(duckdb::SchemaCatalogEntry& database, duckdb::CreateViewInfo& info,
                catalog::TableRecord record, ViewDefinition definition)
      : ViewCatalogEntry(database.catalog, database, info),
        record_(std::move(record)),
        definition_(std::move(definition)) {}

  const duckdb::SelectStatement& GetQuery() override {
    const std::scoped_lock lock(mutex_);
    if (!query) query = engine::InsideDuckDb([&] { return QueryOf(record_, definition_); });
    return *query;
  }

  /// Only information_schema calls this. It shows a broken view without columns.
  void BindView(duckdb::ClientContext& context, duckdb::BindViewAction /*action*/) override {
    const Gate::Describing describing(context);
    Gate& gate = Gate::Of(context);
    try {
      const policy::Guard::Acting runner(gate.guard(),
                                         engine::InsideDuckDb([&] { return gate.RunnerOf(record_); }));
      // The statement may have bound it already, with another's rights.
      ViewCatalogEntry::BindView(context, duckdb::BindViewAction::FORCE_REBIND);
    } catch (const duckdb::InterruptException&) {
      throw;
    } catch (const duckdb::Exception&) {
      UpdateBinding({}, {});
    }
  }

  std::string ToSQL() const override { return definition_.sql; }

 private:
  catalog::TableRecord record_;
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
  return std::make_unique<LakeViewEntry>(database, info, record, std::move(definition));
}

}  // namespace tarn::query
