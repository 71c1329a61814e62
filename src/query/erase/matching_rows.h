#pragma once

#include <memory>
#include <string>

#include "upkeep/erase/store.h"

namespace tarn::engine {
class Database;
}

namespace tarn::query {

class AlertStore;
class ErasureCondition;

/// The source whose records ingest stores in the table, or did before it was renamed. Empty if there is none.
std::string SourceOf(const catalog::Warehouse& warehouse, const catalog::TableName& name,
                     const iceberg::TableMetadata& table);

/// The rows of one table that meet the condition, and their suppression if it has a `source`. Must not
/// outlive its arguments.
std::unique_ptr<upkeep::ErasableStore> MatchingRowStore(upkeep::Erasure& erasure, engine::Database& database,
                                                        const ErasureCondition& condition,
                                                        const catalog::TableName& table,
                                                        const std::string& source, AlertStore& alerts);

}  // namespace tarn::query
