#pragma once

#include <string>
#include <vector>

#include "catalog/warehouse.h"
#include "index/maintenance.h"
#include "upkeep/reports.h"

// What maintain, verify and OPTIMIZE do about a table's indicator index.
namespace tarn::upkeep {

/// How closely `tarn maintain` looks for damage. It runs often, so it does not read all of a large index.
index::Depth RoutineDepth(storage::ObjectStore& store, const iceberg::TableMetadata& table);

/// What index::Update() would do.
index::Updated Foresee(const index::Health& health);

/// Such as "indexed 3 files, merged 16 objects". Empty if there is nothing to tell.
std::string DescribeUpdate(const index::Updated& updated, bool dry_run = false);
std::string DescribeFilesLeft(const index::Updated& updated);

/// For OPTIMIZE: compares the index with the data and mends it, or removes it if it is off. Says what it did.
/// The caller holds a lease.
std::string RewriteIndex(const catalog::Warehouse& warehouse, const catalog::TableName& name,
                         const CancelToken* cancel);

/// Each with what mends it. The caller holds a lease.
std::vector<Problem> FindIndexProblems(storage::ObjectStore& store, const catalog::TableRecord& record,
                                       const iceberg::TableMetadata& table, index::Depth depth,
                                       const CancelToken* cancel);

}  // namespace tarn::upkeep
