#pragma once

#include "base/time.h"
#include "catalog/warehouse.h"
#include "ingest/definition/source_definition.h"
#include "ingest/mapping/mapper.h"
#include "ingest/options.h"

namespace tarn::ingest {

/// A table that ingest writes to.
struct TargetTable {
  catalog::TableName name;
  iceberg::TableMetadata metadata;
  /// The columns that ingest fills, in its own order, with the table's field ids.
  iceberg::Schema schema;
  Micros partition_span = 0;
};

// Each creates its table if need be, and throws kUnsupported if one of that name has another shape.
TargetTable OpenLogTable(const catalog::Warehouse& warehouse, const SourceDefinition& source,
                         const Mapper& mapper, const TableOptions& options);
TargetTable OpenQuarantineTable(const catalog::Warehouse& warehouse, TableOptions options);

}  // namespace tarn::ingest
