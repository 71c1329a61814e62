#pragma once

#include "ingest/definition/source_library.h"
#include "ingest/pipeline/target_tables.h"

namespace tarn::ingest {

/// What a source's definition asks of its table's index.
class IndexSettings {
 public:
  /// Throws kInvalidConfig if it names a column that the source does not fill with text.
  IndexSettings(const SourceLibrary& library, const SourceDefinition& source);

  /// Sets the table's properties in a commit, unless the definition says what it did the last time.
  TargetTable Apply(const catalog::Warehouse& warehouse, TargetTable table) const;

 private:
  bool Adapt(iceberg::TableMetadata& table) const;

  iceberg::Properties properties_;
};

}  // namespace tarn::ingest
