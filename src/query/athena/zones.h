#pragma once

#include "query/athena/tree.h"

namespace tarn::query::athena {

/// Trino's `t AT TIME ZONE z` is an instant that remembers its zone, which no type of DuckDB's can. Ours is
/// the time on that zone's clocks. This gives `expression` the instant, or the zone, of such an operand where
/// it needs them. Call it before the operands are translated. Returns whether it changed anything.
bool KeepZones(Node& expression);

/// Whether `expression` is INTERVAL n DAY, or of a longer unit, or a sum of such.
bool IsWholeDays(duckdb::ParsedExpression& expression);

}  // namespace tarn::query::athena
