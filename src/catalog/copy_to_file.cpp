#include "catalog/copy_to_file.h"

#include "catalog/sql/copying.h"
#include "catalog/sql/parts.h"
#include "catalog/sqlite_format.h"

namespace tarn::catalog {

void CopyToFile(Catalog& catalog, const std::filesystem::path& file) {
  sql::Database& database = sql::DatabaseOf(catalog);
  sqlite::Connection target(file);
  Migrate(target, CatalogMigrations(), file);
  const auto copy_from = [&](sql::Connection& source) {
    target.Transact([&] {
      for (const std::string_view name : sql::kTables) {
        const sql::CopiedTable table(target, name);
        const std::string insert = table.InsertSql();
        const auto take = [&](std::span<const sql::Value> row) { target.RunWith(insert, row); };
        target.Run("DELETE FROM " + table.name());
        database.server().empty() ? table.ReadFile(source, take) : table.ReadServer(source, take);
      }
      return true;
    });
    return true;
  };
  database.Read(copy_from, sql::Reading::kOneMoment);
}

}  // namespace tarn::catalog
