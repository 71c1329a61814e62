#include "catalog/sql/copying.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace tarn::catalog::sql {

CopiedTable::CopiedTable(Connection& file, std::string_view name) : name_(name) {
  for (Rows rows = file.Query("SELECT name, type FROM pragma_table_info(?)", name); rows.Next();) {
    columns_.push_back(rows.Bytes(0));
    types_.push_back(rows.Bytes(1));
  }
}

std::string CopiedTable::InsertSql() const {
  return fmt::format("INSERT INTO {} ({}) VALUES ({})", name_, fmt::join(columns_, ", "),
                     fmt::join(std::string(columns_.size(), '?'), ", "));
}

void CopiedTable::ReadFile(Connection& file, const Visit& visit) const {
  VisitEach(file.Query(SelectSql()), visit);
}

void CopiedTable::ReadServer(Connection& server, const Visit& visit) const {
  // An audit record may have a megabyte.
  constexpr int kRowsAtOnce = 128;
  server.Run(fmt::format("DECLARE copy_of_{} NO SCROLL CURSOR FOR {}", name_, SelectSql()));
  const std::string fetch = fmt::format("FETCH {} FROM copy_of_{}", kRowsAtOnce, name_);
  while (VisitEach(server.Query(fetch), visit)) continue;
  server.Run("CLOSE copy_of_" + name_);
}

std::string CopiedTable::SelectSql() const {
  // Marks of one length keep their order.
  return fmt::format("SELECT {} FROM {}{}", fmt::join(columns_, ", "), name_,
                     name_ == "ledger_marks" ? " ORDER BY rowid" : "");
}

bool CopiedTable::VisitEach(Rows rows, const Visit& visit) const {
  std::vector<std::string> cells(types_.size());
  std::vector<Value> values(types_.size());
  bool any = false;
  for (; rows.Next(); any = true) {
    for (int i = 0; i < std::ssize(types_); ++i) {
      if (types_[i] == "INTEGER") {
        values[i] = rows.Number(i);
      } else {
        cells[i] = rows.Bytes(i);
        values[i] = types_[i] == "BLOB" ? Value(Blob{cells[i]}) : Value(cells[i]);
      }
    }
    visit(values);
  }
  return any;
}

}  // namespace tarn::catalog::sql
