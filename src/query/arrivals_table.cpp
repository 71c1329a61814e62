#include "query/arrivals_table.h"

#include <duckdb/common/types/timestamp.hpp>

#include "base/time.h"

namespace tarn::query {

engine::MetadataTable ArrivalsTable(catalog::Catalog& catalog) {
  using duckdb::LogicalType;
  using duckdb::Value;
  const auto read = [&catalog](const engine::MetadataTable::Reading& reading) {
    for (const catalog::Arrival& arrival : catalog.ListArrivals(reading.table.uuid)) {
      reading.emit({Value::TIMESTAMPTZ(duckdb::timestamp_tz_t(arrival.time)), Value::BIGINT(arrival.events),
                    Value::BIGINT(arrival.least_lag / kMicrosPerMilli),
                    Value::BIGINT(arrival.greatest_lag / kMicrosPerMilli)});
    }
  };
  return {{{"ts", LogicalType::TIMESTAMP_TZ},
           {"events", LogicalType::BIGINT},
           {"least_lag_ms", LogicalType::BIGINT},
           {"greatest_lag_ms", LogicalType::BIGINT}},
          read};
}

}  // namespace tarn::query
