#pragma once

#include <cstdint>
#include <optional>

namespace duckdb {
class CatalogEntry;
}

namespace tarn::query {

/// Makes the statement's next queries read an Iceberg table at that snapshot, or as empty, under its present
/// schema. `table` is from LakeView::FindUngoverned().
void Rewind(duckdb::CatalogEntry& table, std::optional<std::int64_t> snapshot_id);

}  // namespace tarn::query
