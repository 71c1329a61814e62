#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "catalog/sql/connection.h"

namespace tarn::catalog::sql {

/// One of the catalog's tables, for copying it whole between databases of either kind.
class CopiedTable {
 public:
  /// The values last only for the call.
  using Visit = std::function<void(std::span<const Value>)>;

  /// Takes the columns from a SQLite catalog, so that one which PostgreSQL lacks fails the copy.
  CopiedTable(Connection& file, std::string_view name);

  const std::string& name() const { return name_; }
  bool has_id() const { return columns_.at(0) == "id"; }
  /// The statement that takes a visited row.
  std::string InsertSql() const;

  void ReadFile(Connection& file, const Visit& visit) const;
  /// Within a transaction. Holds only a few rows in memory.
  void ReadServer(Connection& server, const Visit& visit) const;

 private:
  std::string SelectSql() const;
  /// False if there were none.
  bool VisitEach(Rows rows, const Visit& visit) const;

  std::string name_;
  std::vector<std::string> columns_;
  std::vector<std::string> types_;
};

}  // namespace tarn::catalog::sql
