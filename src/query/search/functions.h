#pragma once

#include <memory>
#include <unordered_map>

#include "query/search/scan.h"

namespace duckdb {
class ClientContext;
class Connection;
}  // namespace duckdb

// The SQL functions by which a search matches on DuckDB's threads, above the governed scan. Each takes an
// event's time in microseconds, its URL's path, and then Scan::fields.
namespace tarn::query::search {

/// Whether the event matches.
inline constexpr const char* kMatchesFunction = "tarn_search_matches";
/// What WriteHits() gives.
inline constexpr const char* kHitsFunction = "tarn_search_hits";
/// Counts the event for Lending::Tallies().
inline constexpr const char* kCountFunction = "tarn_search_count";

void AddSearchFunctions(duckdb::Connection& setup);

/// While it lives, the connection's queries may call the functions, which then serve `scan`.
class Lending {
 public:
  Lending(duckdb::ClientContext& context, const Scan& scan);
  /// Ends the connection's running query.
  ~Lending();
  Lending(const Lending&) = delete;
  Lending& operator=(const Lending&) = delete;

  /// Once the query has ended.
  std::unordered_map<std::uint32_t, Tally> Tallies() const;

 private:
  duckdb::ClientContext& context_;
};

}  // namespace tarn::query::search
