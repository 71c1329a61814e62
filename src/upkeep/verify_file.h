#pragma once

#include <string>
#include <vector>

#include "base/cancel.h"
#include "iceberg/table_metadata.h"
#include "storage/object_store.h"

namespace tarn::upkeep {

/// Decodes every page of a data or delete file, and returns where it differs from what its manifest says:
/// in rows, field ids, types, counts, bounds and partition. Quotes no value. Throws if it cannot be read.
std::vector<std::string> CheckContents(storage::ObjectStore& store, const iceberg::TableMetadata& table,
                                       const iceberg::DataFile& file, const CancelToken* cancel);

/// Throws unless the file has a Parquet footer.
void RequireFooter(storage::ObjectStore& store, const std::string& location);

}  // namespace tarn::upkeep
