#pragma once

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <string>
#include <string_view>
#include <vector>

// For copying one of the catalog's tables whole, between databases of either kind.
namespace tarn::catalog::sql {

/// An audit record may have a megabyte.
inline constexpr int kRowsCopiedAtOnce = 128;

inline std::string SelectForCopy(std::string_view table, const std::vector<std::string>& columns) {
  // Marks of one length keep their order.
  return fmt::format("SELECT {} FROM {}{}", fmt::join(columns, ", "), table,
                     table == "ledger_marks" ? " ORDER BY rowid" : "");
}

inline std::string InsertForCopy(std::string_view table, const std::vector<std::string>& columns) {
  return fmt::format("INSERT INTO {} ({}) VALUES ({})", table, fmt::join(columns, ", "),
                     fmt::join(std::string(columns.size(), '?'), ", "));
}

}  // namespace tarn::catalog::sql
