#pragma once

#include <cstdint>

#include "iceberg/table_metadata.h"
#include "storage/object_store.h"

namespace tarn::upkeep {

struct Expiry {
  std::int64_t snapshots = 0;
  std::int64_t refs = 0;
  bool changed = false;  ///< Also if only the log of metadata files was too long.
};

/// Drops the refs, snapshots and log entries that the table's properties no longer keep, for a version that
/// is about to be written. The current snapshot stays, and so does each that a remaining ref names.
Expiry ExpireHistory(iceberg::TableMetadata& table);

/// Drops the schemas and partition specs that no snapshot needs. The newest of each stays, so that no id is
/// used twice. Only safe while no other writer may have files under one of them.
void DropUnusedDefinitions(storage::ObjectStore& store, iceberg::TableMetadata& table);

}  // namespace tarn::upkeep
