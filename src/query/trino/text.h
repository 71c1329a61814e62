#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <string_view>

// SQL text as Trino reads it.
namespace tarn::query::trino {

struct Rewriting {
  /// By where a table's name starts, what takes its place.
  std::map<std::size_t, std::string> tables;
  /// Trino's name for the lake.
  std::string catalog;
  std::string current_user;
};

/// A user's query, without its comments, in which only `rewriting.tables` reach the lake. Throws Unfit for
/// what Trino might read otherwise than DuckDB has.
std::string Rewrite(std::string_view sql, const Rewriting& rewriting);

}  // namespace tarn::query::trino
