#pragma once

#include <duckdb/parser/statement/select_statement.hpp>
#include <string>
#include <vector>

#include "catalog/catalog.h"

namespace tarn::query {

/// A stored query, which means the same whatever database the session is in.
struct ViewQuery {
  duckdb::unique_ptr<duckdb::SelectStatement> select;
  /// The tables and views that it reads.
  std::vector<catalog::TableName> sources;
  bool had_bare_names = false;
  /// It reads a table as of another version.
  bool travels = false;
};

/// Parses a user's query, and puts each table that it names without a database into `database`.
ViewQuery ParseViewQuery(const std::string& sql, const std::string& database);
/// The same for a view in the catalog. Throws kCorrupt.
ViewQuery ParseViewQuery(const catalog::TableRecord& view);

}  // namespace tarn::query
