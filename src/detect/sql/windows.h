#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "detect/events/rows.h"
#include "detect/sql/sql_rule.h"

// The queries, in DuckDB's dialect, that choose a rule's matches among the rows of its own query.
//
// They read relations of (origin, ts, uid, c0, c1, ...): the table's number, the time, and the rest as text.
// They give (origin, microseconds, uid, c0, c1, ..., how many times that row is a match).
namespace tarn::detect {

/// The query's rows for all stored events, and for those that have just arrived.
inline constexpr const char* kStoredRows = "tarn_stored";
inline constexpr const char* kArrivedRows = "tarn_arrived";

/// Where a rule's columns are among c0, c1, ...
struct RowLayout {
  std::size_t fields = 0;
  std::vector<std::size_t> by;
  std::size_t measured = 0;
};

/// The time of the earliest event, without and with those that have arrived. Nothing if there is none.
struct Beginning {
  std::optional<Micros> before;
  std::optional<Micros> after;
};

std::string BacktestQuery(const SqlRule& rule, const RowLayout& layout, const TimeRange& range,
                          const Beginning& beginning);

/// The matches that hold with the arrived rows, and did not without them. `spans` cover those rows' times.
std::string PassQuery(const SqlRule& rule, const RowLayout& layout, const std::vector<TimeRange>& spans,
                      const Beginning& beginning);

}  // namespace tarn::detect
