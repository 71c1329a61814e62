#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <vector>

#include "detect/events/table_rules.h"

// What a scanner needs of the statement that it runs in.
namespace tarn::detect {

/// The log tables that the caller may read, by name. None if there is no lake.
std::vector<catalog::TableRecord> ReadableLogTables(query::StatementContext& context);
std::filesystem::path SourcesFolder(query::StatementContext& context);

struct SeenTable {
  /// The version that the statement sees, which lasts as long as that does.
  const iceberg::TableMetadata* metadata = nullptr;
  policy::Sight sight;
};

/// Its metadata is null if it is gone.
SeenTable See(query::StatementContext& context, const catalog::TableRecord& table);

void ScanCells(query::StatementContext& context, const Rows& rows, const TableColumns& columns,
               const std::set<CellId>& cells, const std::function<void(TableRules::Batch&)>& visit);

}  // namespace tarn::detect
