#include "query/lake_schema.h"

#include <duckdb/catalog/catalog_entry/table_catalog_entry.hpp>
#include <duckdb/catalog/entry_lookup_info.hpp>
#include <duckdb/parser/constraints/not_null_constraint.hpp>
#include <duckdb/parser/parsed_data/create_schema_info.hpp>
#include <duckdb/parser/parsed_data/create_table_info.hpp>
#include <duckdb/storage/table_storage_info.hpp>

#include "engine/errors.h"
#include "engine/metadata_scan.h"
#include "engine/table_scan.h"
#include "engine/types.h"
#include "query/time_travel.h"

namespace tarn::query {
namespace {

using duckdb::CatalogEntry;
using duckdb::CatalogTransaction;
using duckdb::CatalogType;
using duckdb::ClientContext;
using Entry = duckdb::optional_ptr<CatalogEntry>;

/// A table at one snapshot or, given `described`, one of its metadata tables.
class LakeTable final : public duckdb::TableCatalogEntry {
 public:
  LakeTable(duckdb::SchemaCatalogEntry& database, duckdb::CreateTableInfo& info,
            iceberg::TableMetadata metadata, std::optional<engine::MetadataTable> described)
      : TableCatalogEntry(database.catalog, database, info),
        metadata_(std::move(metadata)),
        described_(std::move(described)) {}

  const iceberg::TableMetadata& metadata() const { return metadata_; }

  duckdb::TableFunction GetScanFunction(ClientContext& context,
                                        duckdb::unique_ptr<duckdb::FunctionData>& bind_data) override {
    if (described_) return engine::BindMetadataScan(*this, *described_, metadata_, bind_data);
    return engine::BindTableScan(context, *this, metadata_, bind_data);
  }
  duckdb::unique_ptr<duckdb::BaseStatistics> GetStatistics(ClientContext&, duckdb::column_t) override {
    return nullptr;
  }
  duckdb::TableStorageInfo GetStorageInfo(ClientContext&) override { return {}; }
  duckdb::virtual_column_map_t GetVirtualColumns() const override { return {}; }

 private:
  iceberg::TableMetadata metadata_;
  std::optional<engine::MetadataTable> described_;
};

class LakeSchema final : public duckdb::SchemaCatalogEntry {
 public:
  LakeSchema(duckdb::Catalog& owner, duckdb::CreateSchemaInfo& info, const catalog::Warehouse* warehouse)
      : SchemaCatalogEntry(owner, info), warehouse_(warehouse) {}

  Entry LookupEntry(CatalogTransaction, const duckdb::EntryLookupInfo& lookup) override {
    if (lookup.GetCatalogType() != CatalogType::TABLE_ENTRY || warehouse_ == nullptr) return nullptr;
    return engine::InsideDuckDb([&] { return Resolve(lookup.GetEntryName(), lookup.GetAtClause().get()); });
  }

  void Scan(ClientContext&, CatalogType wanted, const std::function<void(CatalogEntry&)>& visit) override {
    Scan(wanted, visit);
  }

  void Scan(CatalogType wanted, const std::function<void(CatalogEntry&)>& visit) override {
    if (wanted != CatalogType::TABLE_ENTRY || warehouse_ == nullptr) return;
    engine::InsideDuckDb([&] {
      for (const catalog::TableRecord& record : warehouse_->catalog().ListTables(name)) {
        if (LakeTable* table = Find(record.name.table)) visit(*table);
      }
    });
  }

  Entry CreateTable(CatalogTransaction, duckdb::BoundCreateTableInfo&) override { RefuseChange(); }
  Entry CreateView(CatalogTransaction, duckdb::CreateViewInfo&) override { RefuseChange(); }
  Entry CreateIndex(CatalogTransaction, duckdb::CreateIndexInfo&, duckdb::TableCatalogEntry&) override {
    RefuseChange();
  }
  Entry CreateFunction(CatalogTransaction, duckdb::CreateFunctionInfo&) override { RefuseChange(); }
  Entry CreateSequence(CatalogTransaction, duckdb::CreateSequenceInfo&) override { RefuseChange(); }
  Entry CreateTableFunction(CatalogTransaction, duckdb::CreateTableFunctionInfo&) override { RefuseChange(); }
  Entry CreateCopyFunction(CatalogTransaction, duckdb::CreateCopyFunctionInfo&) override { RefuseChange(); }
  Entry CreatePragmaFunction(CatalogTransaction, duckdb::CreatePragmaFunctionInfo&) override {
    RefuseChange();
  }
  Entry CreateCollation(CatalogTransaction, duckdb::CreateCollationInfo&) override { RefuseChange(); }
  Entry CreateType(CatalogTransaction, duckdb::CreateTypeInfo&) override { RefuseChange(); }
  void DropEntry(ClientContext&, duckdb::DropInfo&) override { RefuseChange(); }
  void Alter(CatalogTransaction, duckdb::AlterInfo&) override { RefuseChange(); }

 private:
  LakeTable* Find(const std::string& table) {
    if (const auto known = tables_.find(table); known != tables_.end()) return known->second.get();
    return tables_.emplace(table, Load(table)).first->second.get();
  }

  std::unique_ptr<LakeTable> Load(const std::string& table) {
    std::optional<iceberg::TableVersion> version = warehouse_->Load({name, table});
    return version ? MakeTable(table, std::move(version->metadata), std::nullopt) : nullptr;
  }

  /// Earlier versions and metadata tables derive from the version that the statement first saw.
  LakeTable* Resolve(const std::string& asked, const duckdb::BoundAtClause* at) {
    LakeTable* table = Find(asked);
    if (table != nullptr && at == nullptr) return table;
    const std::size_t dollar = table == nullptr ? asked.rfind('$') : std::string::npos;
    if (dollar != std::string::npos) table = Find(asked.substr(0, dollar));
    if (table == nullptr) return nullptr;

    iceberg::TableMetadata metadata = at == nullptr ? table->metadata() : TableAt(table->metadata(), *at);
    std::optional<engine::MetadataTable> described;
    if (dollar != std::string::npos) {
      described = engine::FindMetadataTable(asked.substr(dollar + 1), metadata);
      if (!described) {
        throw Error(
            ErrorCode::kNotFound, "there is no table " + name + "." + asked,
            Hint{"the metadata tables are $files, $history, $manifests, $partitions, $refs and $snapshots"});
      }
    }
    return derived_.emplace_back(MakeTable(asked, std::move(metadata), std::move(described))).get();
  }

  std::unique_ptr<LakeTable> MakeTable(const std::string& table, iceberg::TableMetadata metadata,
                                       std::optional<engine::MetadataTable> described) {
    duckdb::CreateTableInfo info(*this, table);
    if (described) {
      for (const auto& [column, column_type] : described->columns)
        info.columns.AddColumn({column, column_type});
    } else {
      for (const iceberg::Field& field : metadata.schema().fields) {
        const duckdb::LogicalIndex index(info.columns.LogicalColumnCount());
        info.columns.AddColumn({field.name, engine::ToDuckDb(field.type)});
        if (field.required) info.constraints.push_back(duckdb::make_uniq<duckdb::NotNullConstraint>(index));
      }
    }
    return std::make_unique<LakeTable>(*this, info, std::move(metadata), std::move(described));
  }

  const catalog::Warehouse* warehouse_;
  duckdb::case_insensitive_map_t<std::unique_ptr<LakeTable>> tables_;
  std::vector<std::unique_ptr<LakeTable>> derived_;
};

}  // namespace

std::unique_ptr<duckdb::SchemaCatalogEntry> MakeLakeSchema(duckdb::Catalog& owner,
                                                           const std::string& database,
                                                           const catalog::Warehouse* warehouse) {
  duckdb::CreateSchemaInfo info;
  info.schema = database;
  return std::make_unique<LakeSchema>(owner, info, warehouse);
}

void RefuseChange() { throw duckdb::NotImplementedException("SQL cannot change the lake"); }

}  // namespace tarn::query
