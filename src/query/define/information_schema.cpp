#include "query/define/information_schema.h"

#include <array>
#include <duckdb/catalog/catalog.hpp>
#include <duckdb/catalog/catalog_entry/view_catalog_entry.hpp>
#include <duckdb/main/client_context.hpp>
#include <duckdb/parser/query_node/select_node.hpp>
#include <duckdb/parser/tableref/subqueryref.hpp>

#include "query/parse.h"

namespace tarn::query {
namespace {

struct Adaptation {
  const char* view;
  /// DuckDB's own query takes the place of `(SELECT 1)`.
  const char* sql;
};

constexpr auto kAdaptations = std::to_array<Adaptation>({
    {"schemata",
     "SELECT * REPLACE (NULL::VARCHAR AS schema_owner, NULL::VARCHAR AS sql_path) FROM (SELECT 1) "
     "WHERE catalog_name = 'tarn'"},
    {"views", "SELECT * FROM (SELECT 1) WHERE table_catalog = 'tarn'"},
    {"columns", "SELECT *, column_comment AS comment FROM (SELECT 1)"},
    {"tables",
     "SELECT * REPLACE (CASE WHEN (table_schema, table_name) IN (SELECT (t.schema_name, t.table_name) "
     "FROM duckdb_tables() t WHERE map_contains(t.tags, 'insertable')) THEN 'YES' ELSE 'NO' END "
     "AS is_insertable_into) FROM (SELECT 1)"},
});

}  // namespace

void AdaptInformationSchema(duckdb::ClientContext& context) {
  context.RunFunctionInTransaction([&] {
    for (const Adaptation& adaptation : kAdaptations) {
      auto& view = duckdb::Catalog::GetEntry<duckdb::ViewCatalogEntry>(context, "system",
                                                                       "information_schema", adaptation.view);
      auto outer = duckdb::unique_ptr_cast<duckdb::SQLStatement, duckdb::SelectStatement>(
          ParseVerbatim(adaptation.sql));
      outer->node->Cast<duckdb::SelectNode>().from_table->Cast<duckdb::SubqueryRef>().subquery =
          std::move(view.query);
      view.query = std::move(outer);
    }
  });
}

}  // namespace tarn::query
