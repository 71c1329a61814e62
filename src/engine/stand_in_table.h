#pragma once

#include <duckdb/catalog/catalog_entry/table_catalog_entry.hpp>
#include <duckdb/function/table_function.hpp>
#include <duckdb/storage/statistics/node_statistics.hpp>
#include <duckdb/storage/table_storage_info.hpp>
#include <string>

#include "engine/table_scan.h"

namespace tarn::engine {

/// A table whose scan only collects a query's fields and conditions, and is then replaced by another plan.
class StandInTable : public duckdb::TableCatalogEntry {
 public:
  using TableCatalogEntry::TableCatalogEntry;

  duckdb::unique_ptr<duckdb::BaseStatistics> GetStatistics(duckdb::ClientContext& /*context*/,
                                                           duckdb::column_t /*column*/) override {
    return nullptr;
  }
  duckdb::TableStorageInfo GetStorageInfo(duckdb::ClientContext& /*context*/) override { return {}; }
  duckdb::virtual_column_map_t GetVirtualColumns() const override {
    return {{duckdb::COLUMN_IDENTIFIER_EMPTY, {"", duckdb::LogicalType::BOOLEAN}}};
  }

 protected:
  /// `Data` is the scan's bind data, with the entry as its `table`. `refuse` must throw.
  template <typename Data>
  static duckdb::TableFunction MakeScan(const std::string& scan_name, duckdb::table_function_t refuse,
                                        duckdb::table_function_pushdown_complex_filter_t take_conditions) {
    duckdb::TableFunction scan(scan_name, {}, refuse);
    scan.projection_pushdown = true;
    scan.pushdown_complex_filter = take_conditions;
    scan.cardinality = [](duckdb::ClientContext& /*context*/, const duckdb::FunctionData* /*data*/) {
      return duckdb::make_uniq<duckdb::NodeStatistics>(kAssumedRows);
    };
    scan.get_bind_info = [](const duckdb::optional_ptr<duckdb::FunctionData> bound) {
      return duckdb::BindInfo(bound->Cast<Data>().table);
    };
    KeepDistinct(scan);
    return scan;
  }

 private:
  /// The same for every table, since the order of joins would otherwise tell of hidden rows. Large, so that a
  /// join builds its hash table from the other side.
  static constexpr duckdb::idx_t kAssumedRows = 10'000'000;
};

}  // namespace tarn::engine
