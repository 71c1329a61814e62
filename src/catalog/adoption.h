#pragma once

#include <string>
#include <vector>

#include "catalog/warehouse.h"

// The steps by which another writer's table becomes a managed one. Its location must be absolute by now.
namespace tarn::catalog {

/// Throws kUnsupported, naming the cause, if writing to the table or clearing its folder could do harm.
void RequireAdoptable(const Warehouse& warehouse, const iceberg::TableVersion& version);

/// Brings the metadata to format version 2, adding to `written` the files that this takes.
void MakeOurs(storage::ObjectStore& store, iceberg::TableMetadata& table, std::vector<std::string>& written);

}  // namespace tarn::catalog
