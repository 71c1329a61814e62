#include "catalog/copy_to_file.h"

#include <fmt/format.h>

#include "catalog/sql/copying.h"
#include "catalog/sql/parts.h"
#include "catalog/sqlite_format.h"

namespace tarn::catalog {
namespace {

class TableCopy {
 public:
  TableCopy(sqlite::Connection& target, std::string_view table) : target_(target), table_(table) {
    std::vector<std::string> columns;
    for (sql::Rows rows = target.Query("SELECT name, type FROM pragma_table_info(?)", table); rows.Next();) {
      columns.push_back(rows.Bytes(0));
      types_.push_back(rows.Bytes(1));
    }
    select_ = sql::SelectForCopy(table, columns);
    insert_ = sql::InsertForCopy(table, columns);
  }

  void FromFile(sql::Connection& source) const {
    target_.Run("DELETE FROM " + table_);
    Take(source.Query(select_));
  }

  /// Without a cursor, a server's whole answer would be in memory.
  void FromServer(sql::Connection& source) const {
    target_.Run("DELETE FROM " + table_);
    source.Run(fmt::format("DECLARE copy_of_{} NO SCROLL CURSOR FOR {}", table_, select_));
    while (Take(source.Query(fmt::format("FETCH {} FROM copy_of_{}", sql::kRowsCopiedAtOnce, table_))) > 0) {
    }
    source.Run("CLOSE copy_of_" + table_);
  }

 private:
  std::int64_t Take(sql::Rows rows) const {
    std::vector<std::string> cells(types_.size());
    std::vector<sql::Value> values(types_.size());
    std::int64_t taken = 0;
    for (; rows.Next(); ++taken) {
      for (int i = 0; i < std::ssize(types_); ++i) {
        if (types_[i] == "INTEGER") {
          values[i] = rows.Number(i);
        } else {
          cells[i] = rows.Bytes(i);
          values[i] = types_[i] == "BLOB" ? sql::Value(sql::Blob{cells[i]}) : sql::Value(cells[i]);
        }
      }
      target_.RunWith(insert_, values);
    }
    return taken;
  }

  sqlite::Connection& target_;
  std::string table_;
  std::vector<std::string> types_;
  std::string select_;
  std::string insert_;
};

}  // namespace

void CopyToFile(Catalog& catalog, const std::filesystem::path& file) {
  sql::Database& database = sql::DatabaseOf(catalog);
  sqlite::Connection target(file);
  Migrate(target, CatalogMigrations(), file);
  const auto copy_from = [&](sql::Connection& source) {
    target.Transact([&] {
      for (const std::string_view table : sql::kTables) {
        const TableCopy copy(target, table);
        database.server().empty() ? copy.FromFile(source) : copy.FromServer(source);
      }
      return true;
    });
    return true;
  };
  database.Read(copy_from, sql::Reading::kOneMoment);
}

}  // namespace tarn::catalog
