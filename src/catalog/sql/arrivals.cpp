#include "catalog/sql/parts.h"

namespace tarn::catalog::sql {
namespace {

constexpr Micros kPeriod = 300 * kMicrosPerSecond;
constexpr Micros kKept = 90 * kMicrosPerDay;

}  // namespace

void RecordArrival(Connection& db, const Arrival& arrival) {
  db.Send(
      "INSERT INTO arrivals AS a SELECT id, ?2, ?3, ?4, ?5 FROM tables WHERE uuid = ?1 "
      "ON CONFLICT (table_id, time) DO UPDATE SET events = a.events + ?3, "
      "least_lag = CASE WHEN a.least_lag < ?4 THEN a.least_lag ELSE ?4 END, "
      "greatest_lag = CASE WHEN a.greatest_lag > ?5 THEN a.greatest_lag ELSE ?5 END",
      arrival.table_uuid, arrival.time / kPeriod * kPeriod, arrival.events, arrival.least_lag,
      arrival.greatest_lag);
  db.Send("DELETE FROM arrivals WHERE table_id = (SELECT id FROM tables WHERE uuid = ?) AND time < ?",
          arrival.table_uuid, arrival.time - kKept);
}

std::vector<Arrival> ReadArrivals(Connection& db, const std::string& table_uuid) {
  std::vector<Arrival> arrivals;
  Rows rows = db.Query(
      "SELECT time, events, least_lag, greatest_lag FROM arrivals "
      "WHERE table_id = (SELECT id FROM tables WHERE uuid = ?) ORDER BY time",
      table_uuid);
  while (rows.Next())
    arrivals.push_back({table_uuid, rows.Number(0), rows.Number(1), rows.Number(2), rows.Number(3)});
  return arrivals;
}

}  // namespace tarn::catalog::sql
