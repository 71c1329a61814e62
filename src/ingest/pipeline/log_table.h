#pragma once

#include "catalog/catalog.h"
#include "iceberg/table_metadata.h"

namespace tarn::ingest {

/// Throws kUnsupported, saying why, if ingest can write to the table of this name as it is `before` a change,
/// but could not `after` it.
void RefuseToStopIngest(const catalog::TableName& name, const iceberg::TableMetadata& before,
                        const iceberg::TableMetadata& after);

}  // namespace tarn::ingest
