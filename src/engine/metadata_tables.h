#pragma once

#include <duckdb/common/types/value.hpp>
#include <functional>
#include <optional>
#include <string_view>
#include <vector>

#include "iceberg/table_metadata.h"
#include "storage/object_store.h"

namespace tarn::engine {

/// A table that describes another, such as "t$files".
struct MetadataTable {
  using Row = duckdb::vector<duckdb::Value>;
  struct Reading {
    storage::ObjectStore& store;
    const iceberg::TableMetadata& table;
    /// By column. One that is not wanted may be left NULL.
    std::vector<bool> wanted;
    std::function<void(const Row&)> emit;
  };

  duckdb::child_list_t<duckdb::LogicalType> columns;
  std::function<void(const Reading&)> read;
};

/// `kind` is what follows the `$`, in any letter case.
std::optional<MetadataTable> FindMetadataTable(std::string_view kind, const iceberg::TableMetadata& table);

}  // namespace tarn::engine
