#include "engine/metadata_scan.h"

#include <duckdb/common/types/column/column_data_collection.hpp>

#include "engine/errors.h"
#include "engine/statement_io.h"
#include "engine/table_scan.h"

namespace tarn::engine {
namespace {

using duckdb::ClientContext;

struct Target final : duckdb::TableFunctionData {
  Target(duckdb::TableCatalogEntry& table_entry, const MetadataTable& kind,
         const iceberg::TableMetadata& described)
      : entry(table_entry), metadata(kind), table(described) {}

  duckdb::unique_ptr<FunctionData> Copy() const override {
    return duckdb::make_uniq<Target>(entry, metadata, table);
  }

  duckdb::TableCatalogEntry& entry;
  const MetadataTable& metadata;
  const iceberg::TableMetadata& table;
};

/// The rows are gathered first, where DuckDB can spill them, because reading metadata cannot pause.
struct Rows final : duckdb::GlobalTableFunctionState {
  Rows(ClientContext& context, const duckdb::vector<duckdb::LogicalType>& types) : gathered(context, types) {}

  duckdb::ColumnDataCollection gathered;
  duckdb::ColumnDataScanState scan;
};

duckdb::unique_ptr<duckdb::GlobalTableFunctionState> Gather(ClientContext& context,
                                                            duckdb::TableFunctionInitInput& input) {
  const auto& target = input.bind_data->Cast<Target>();
  std::vector<bool> wanted(target.metadata.columns.size());
  duckdb::vector<duckdb::LogicalType> types;
  for (const duckdb::column_t column : input.column_ids) {
    wanted.at(column) = true;
    types.push_back(target.metadata.columns[column].second);
  }
  auto rows = duckdb::make_uniq<Rows>(context, types);
  duckdb::DataChunk chunk;
  chunk.Initialize(context, types);
  const auto emit = [&](const MetadataTable::Row& row) {
    for (std::size_t index = 0; index < types.size(); ++index)
      chunk.SetValue(index, chunk.size(), row[input.column_ids[index]]);
    chunk.SetCardinality(chunk.size() + 1);
    if (chunk.size() < STANDARD_VECTOR_SIZE) return;
    if (context.interrupted) throw duckdb::InterruptException();
    rows->gathered.Append(chunk);
    chunk.Reset();
  };
  InsideDuckDb([&] { target.metadata.read({StatementIo::Of(context).store(), target.table, wanted, emit}); });
  rows->gathered.Append(chunk);
  rows->gathered.InitializeScan(rows->scan, duckdb::ColumnDataScanProperties::DISALLOW_ZERO_COPY);
  return rows;
}

void Next(ClientContext& /*context*/, duckdb::TableFunctionInput& input, duckdb::DataChunk& output) {
  auto& rows = input.global_state->Cast<Rows>();
  rows.gathered.Scan(rows.scan, output);
}

}  // namespace

duckdb::TableFunction BindMetadataScan(duckdb::TableCatalogEntry& entry, const MetadataTable& metadata,
                                       const iceberg::TableMetadata& table,
                                       duckdb::unique_ptr<duckdb::FunctionData>& bind_data) {
  duckdb::TableFunction scan("iceberg_metadata", {}, Next, nullptr, Gather);
  scan.projection_pushdown = true;
  scan.get_bind_info = [](const duckdb::optional_ptr<duckdb::FunctionData> data) {
    return duckdb::BindInfo(data->Cast<Target>().entry);
  };
  KeepDistinct(scan);
  bind_data = duckdb::make_uniq<Target>(entry, metadata, table);
  return scan;
}

}  // namespace tarn::engine
