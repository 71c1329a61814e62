#pragma once

#include <map>
#include <set>
#include <string>

#include "catalog/catalog.h"

namespace tarn::detect {

/// The lake's Iceberg tables at one time, from the catalog alone.
struct TableList {
  struct Entry {
    std::string database;
    std::string table;
    std::string metadata_location;

    bool operator==(const Entry&) const = default;
  };

  static TableList Read(catalog::Catalog& catalog);
  /// Asks only about these databases, unless a table has come or gone there.
  TableList Reread(catalog::Catalog& catalog, const std::set<std::string>& databases) const;
  /// Whether both have the same tables under the same names.
  bool NamesTheSame(const TableList& other) const;
  /// Empty if there is no such table.
  std::string LocationOf(const std::string& uuid) const;

  /// By UUID.
  std::map<std::string, Entry> tables;

  bool operator==(const TableList&) const = default;
};

}  // namespace tarn::detect
