#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "iceberg/table_metadata.h"

// Changes to which snapshots a table names. They throw kNotFound for a snapshot that it does not have.
namespace tarn::iceberg {

const Snapshot& RequireSnapshot(const TableMetadata& table, std::int64_t snapshot_id);

/// Creates or moves a tag. Throws kAlreadyExists if the name is a branch's.
void SetTag(TableMetadata& table, const std::string& name, std::int64_t snapshot_id,
            std::optional<std::int64_t> max_age_ms);

/// Makes an ancestor of the current snapshot current again. False if it is current. Throws kInvalidSql for
/// any other snapshot.
bool RollBack(TableMetadata& table, std::int64_t snapshot_id);

}  // namespace tarn::iceberg
