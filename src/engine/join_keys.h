#pragma once

#include <cstdint>

namespace duckdb {
class DatabaseInstance;
}

namespace tarn::engine {

/// A join's smaller side gives a scan its very keys if it has at most so many rows, and else their range.
inline constexpr std::uint64_t kMostJoinKeys = 1000;

/// DuckDB passes a join's keys to a scan only for a top-level column, and indicators lie in structs. This
/// passes those of a nested text field to the scan's FileList. Call it after adding any pass that plans
/// scans.
void PruneByJoinKeys(duckdb::DatabaseInstance& database);

}  // namespace tarn::engine
