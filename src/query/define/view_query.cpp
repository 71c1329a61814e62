#include "query/define/view_query.h"

#include <duckdb/parser/tableref/basetableref.hpp>

#include "base/text.h"
#include "query/athena/tree.h"
#include "query/define/view.h"
#include "query/parse.h"

namespace tarn::query {
namespace {

class Qualifier final : public athena::Walker {
 public:
  Qualifier(ViewQuery& query, std::string database) : query_(query), database_(std::move(database)) {}

 private:
  using Walker::Leave;

  void Leave(athena::TableNode& source) override {
    if (source->type != duckdb::TableReferenceType::BASE_TABLE) return;
    auto& table = source->Cast<duckdb::BaseTableRef>();
    if (table.schema_name.empty() && IsWithName(table.table_name)) return;
    query_.travels |= table.at_clause != nullptr;
    // DuckDB would look for tarn.TABLE, too, in whichever database the reader has chosen.
    if (table.schema_name.empty() ||
        (table.catalog_name.empty() && EqualsIgnoreCase(table.schema_name, "tarn"))) {
      table.catalog_name = "tarn";
      table.schema_name = database_;
      query_.had_bare_names = true;
    }
    query_.sources.push_back({table.schema_name, table.table_name});
  }

  ViewQuery& query_;
  std::string database_;
};

}  // namespace

ViewQuery ParseViewQuery(const std::string& sql, const std::string& database) {
  ViewQuery query{ParseQuery(sql)};
  Qualifier(query, database).Walk(*query.select);
  return query;
}

ViewQuery ParseViewQuery(const catalog::TableRecord& view) {
  const ViewDefinition stored = ViewDefinition::Of(view);
  // Earlier releases noted no database for tarn.TABLE, and showed the lake's owner the view's own.
  return ParseViewQuery(stored.sql, stored.database.empty() ? view.name.database : stored.database);
}

}  // namespace tarn::query
