#pragma once

#include <cstddef>

namespace duckdb {
class LogicalOperator;
}

namespace tarn::detect {

/// Throws kInvalidConfig unless the query's rows for two batches of events are its rows for the one and for
/// the other. In `plan`, which is not optimised, each of the `readings` of the events is a scan of a
/// collection. Returns whether it depends on the clock or on chance.
bool RequireRowByRow(duckdb::LogicalOperator& plan, std::size_t readings);

}  // namespace tarn::detect
