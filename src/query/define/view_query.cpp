#include "query/define/view_query.h"

#include <duckdb/parser/tableref/basetableref.hpp>

#include "query/athena/tree.h"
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
    if (table.schema_name.empty()) {
      if (IsWithName(table.table_name)) return;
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

}  // namespace tarn::query
