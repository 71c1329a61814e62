// The parts of Warehouse that take in other writers' tables.

#include <fmt/format.h>

#include "base/uuid.h"
#include "catalog/warehouse.h"
#include "iceberg/manifest_list.h"
#include "iceberg/metadata_file.h"

namespace tarn::catalog {

void Warehouse::Register(const TableName& name, const std::string& metadata_location,
                         const std::string& base_folder) const {
  CheckName(name.database);
  CheckName(name.table);
  iceberg::TableMetadata table = iceberg::ReadTableVersion(*store_, metadata_location).metadata;
  table.base_folder = base_folder;
  if (const iceberg::Snapshot* snapshot = table.current_snapshot()) {
    try {
      iceberg::ReadManifestList(*store_, table, *snapshot);
    } catch (const Error& error) {
      if (error.code() != ErrorCode::kNotFound || table.Resolve(table.location) == table.location) throw;
      throw Error(error.code(), error.what(),
                  Hint{"the table's paths are relative: register it from the folder that they start in"});
    }
  }
  const std::optional<TableRecord> standing = catalog_->FindTable(name);
  if (standing && standing->foreign && standing->uuid == table.uuid && standing->base_folder == base_folder) {
    const PointerSwap swap{table.uuid, standing->metadata_location, metadata_location,
                           table.last_sequence_number};
    if (catalog_->Swap({swap}, {}) == SwapResult::kDone) return;
    throw Error(ErrorCode::kCommitConflict,
                fmt::format("{} was registered by another process meanwhile", name.ToString()));
  }
  catalog_->CreateDatabase({name.database});
  // Format version 1 may have no UUID.
  if (standing || !catalog_->CreateTable({name, table.uuid.empty() ? NewUuid() : table.uuid,
                                          metadata_location, true, base_folder})) {
    throw Error(ErrorCode::kAlreadyExists, fmt::format("there is already a table {}", name.ToString()));
  }
}

}  // namespace tarn::catalog
