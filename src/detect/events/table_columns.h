#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "iceberg/schema.h"
#include "policy/decision.h"

namespace tarn::detect {

/// What a scan selects to read one column.
struct Cell {
  /// A list, a map, a struct and whatever is in a list are read as kJson.
  enum class Kind : std::uint8_t { kText, kInt, kLong, kBoolean, kDouble, kTime, kJson };

  Kind kind = Kind::kText;
  /// In DuckDB's dialect.
  std::string sql;
  /// Its text in Tarn's SQL. Empty if that may be spelt otherwise.
  std::string plain_sql;
  std::set<int> field_ids;
  /// Whether a path can go on inside it.
  bool opens = false;
  /// In some of the caller's rows.
  bool masked = false;
};

using CellId = int;
inline constexpr CellId kNoCell = -1;

/// A table's columns as one caller sees them, under the names that they have or had.
class TableColumns {
 public:
  struct Found {
    CellId cell = kNoCell;
    /// The table has had it, but it is dropped or hidden. The two must not be told apart.
    bool gone = false;
    /// Every row was written with it.
    bool always = false;
  };

  /// `past` has the table's schemas, the oldest first. A column that has been renamed to one of the `written`
  /// paths no longer goes by its old name.
  TableColumns(iceberg::Schema schema, std::vector<iceberg::Schema> past, policy::Sight sight,
               std::set<std::string> written);

  /// By its dotted path, in which a list's `element` may be left out.
  Found Find(const std::string& path);

  const Cell& operator[](CellId cell) const { return cells_[static_cast<std::size_t>(cell)]; }
  std::size_t size() const { return cells_.size(); }
  const iceberg::Schema& schema() const { return schema_; }
  bool all_shown() const { return sight_.whole; }

 private:
  Found Locate(const std::string& path);
  bool Shows(int field_id) const;
  Cell CellOf(int field_id) const;

  iceberg::Schema schema_;
  std::vector<iceberg::Schema> past_;
  policy::Sight sight_;
  std::set<std::string> written_;
  std::map<std::string, Found> found_;
  std::vector<Cell> cells_;
};

}  // namespace tarn::detect
