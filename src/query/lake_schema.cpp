#include "query/lake_schema.h"

#include <duckdb/catalog/catalog_entry/table_catalog_entry.hpp>
#include <duckdb/catalog/entry_lookup_info.hpp>
#include <duckdb/parser/constraints/not_null_constraint.hpp>
#include <duckdb/parser/parsed_data/create_schema_info.hpp>
#include <duckdb/parser/parsed_data/create_table_info.hpp>
#include <duckdb/storage/table_storage_info.hpp>
#include <mutex>

#include "catalog/materialized_view.h"
#include "engine/errors.h"
#include "engine/metadata_scan.h"
#include "engine/table_scan.h"
#include "engine/types.h"
#include "query/access/gate.h"
#include "query/arrivals_table.h"
#include "query/define/information_schema.h"
#include "query/define/properties.h"
#include "query/define/view_entry.h"
#include "query/external/external_entry.h"
#include "query/federated/federated_entry.h"
#include "query/ocsf/view.h"
#include "query/rewind.h"
#include "query/time_travel.h"
#include "upkeep/audit_table.h"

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
  void Rewind(std::optional<std::int64_t> snapshot_id) { metadata_.current_snapshot_id = snapshot_id; }

  duckdb::TableFunction GetScanFunction(ClientContext& context,
                                        duckdb::unique_ptr<duckdb::FunctionData>& bind_data) override {
    if (described_) return engine::BindMetadataScan(*this, *described_, metadata_, bind_data);
    return engine::BindTableScan(context, *this, metadata_, bind_data);
  }
  duckdb::unique_ptr<duckdb::BaseStatistics> GetStatistics(ClientContext&, duckdb::column_t) override {
    return nullptr;
  }
  duckdb::TableStorageInfo GetStorageInfo(ClientContext&) override { return {}; }
  duckdb::virtual_column_map_t GetVirtualColumns() const override {
    return described_ ? duckdb::virtual_column_map_t() : engine::VirtualColumns();
  }

 private:
  iceberg::TableMetadata metadata_;
  std::optional<engine::MetadataTable> described_;
};

class LakeSchema final : public duckdb::SchemaCatalogEntry {
 public:
  LakeSchema(ClientContext& context, duckdb::Catalog& owner, duckdb::CreateSchemaInfo& info,
             const catalog::Warehouse* warehouse)
      : SchemaCatalogEntry(owner, info), context_(context), gate_(Gate::Of(context)), warehouse_(warehouse) {}

  Entry LookupEntry(CatalogTransaction, const duckdb::EntryLookupInfo& lookup) override {
    if (lookup.GetCatalogType() != CatalogType::TABLE_ENTRY || warehouse_ == nullptr) return nullptr;
    const std::scoped_lock lock(gate_.mutex);
    return engine::InsideDuckDb([&] {
      CatalogEntry* own = Open(lookup.GetEntryName(), lookup.GetAtClause().get());
      return own != nullptr ? own : OpenClassView(lookup);
    });
  }

  void Scan(ClientContext&, CatalogType wanted, const std::function<void(CatalogEntry&)>& visit) override {
    Scan(wanted, visit);
  }

  void Scan(CatalogType wanted, const std::function<void(CatalogEntry&)>& visit) override {
    if ((wanted != CatalogType::TABLE_ENTRY && wanted != CatalogType::VIEW_ENTRY) || warehouse_ == nullptr)
      return;
    const std::scoped_lock lock(gate_.mutex);
    engine::InsideDuckDb([&] {
      duckdb::case_insensitive_set_t taken;
      for (const catalog::TableRecord& record : warehouse_->catalog().ListTables(name)) {
        if (ocsf::FindView(record.name) != nullptr && gate_.guard().Lists(record))
          taken.insert(record.name.table);
        if (wanted == CatalogType::VIEW_ENTRY && record.kind != catalog::TableKind::kView) continue;
        records_.try_emplace(record.name.table, record);
        if (CatalogEntry* table =
                gate_.List(*RecordOf(record.name.table), [&] { return FindForListing(record); }))
          visit(*table);
      }
      if (!ocsf::IsDatabase(name)) return;
      for (std::unique_ptr<CatalogEntry>& view : ocsf::ListViews(context_, *this)) {
        if (!taken.contains(view->name)) visit(*derived_.emplace_back(std::move(view)));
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

  CatalogEntry* Find(const std::string& table) {
    if (const auto known = tables_.find(table); known != tables_.end()) return known->second.get();
    return tables_.emplace(table, Load(table)).first->second.get();
  }

 private:
  /// The same throughout the statement, so that what is decided on is what is read. Null if there is none.
  const catalog::TableRecord* RecordOf(const std::string& table) {
    auto known = records_.find(table);
    if (known == records_.end()) {
      if (upkeep::IsAuditTable({name, table})) upkeep::MoveAudit(*warehouse_);
      known = records_.emplace(table, warehouse_->catalog().FindTable({name, table})).first;
    }
    const std::optional<catalog::TableRecord>& record = known->second;
    return record ? &*record : nullptr;
  }

  CatalogEntry* Open(const std::string& asked, const duckdb::BoundAtClause* at) {
    const catalog::TableRecord* record = RecordOf(asked);
    const bool metadata_table = record == nullptr && asked.find('$') != std::string::npos;
    if (metadata_table) record = RecordOf(asked.substr(0, asked.rfind('$')));
    if (record == nullptr) return nullptr;
    return gate_.Open(*record, metadata_table, [&] { return Resolve(asked, at); });
  }

  CatalogEntry* OpenClassView(const duckdb::EntryLookupInfo& lookup) {
    const ocsf::ClassView* view = ocsf::FindView({name, lookup.GetEntryName()});
    if (view == nullptr) return nullptr;
    if (lookup.GetAtClause()) {
      throw Error(ErrorCode::kUnsupported, "the views in `ocsf` have no history",
                  Hint{"read the tables in `logs` as of that time"});
    }
    return derived_.emplace_back(ocsf::OpenView(context_, *this, *view)).get();
  }

  /// A table that cannot be read is listed without columns, and keeps no other from being listed.
  CatalogEntry* FindForListing(const catalog::TableRecord& record) {
    try {
      return Find(record.name.table);
    } catch (const Error& error) {
      if (error.code() == ErrorCode::kCancelled || error.code() == ErrorCode::kCatalog) throw;
      duckdb::CreateTableInfo info(*this, record.name.table);
      return derived_
          .emplace_back(std::make_unique<LakeTable>(*this, info, iceberg::TableMetadata(), std::nullopt))
          .get();
    }
  }

  std::unique_ptr<CatalogEntry> Load(const std::string& table) {
    const catalog::TableRecord* record = RecordOf(table);
    if (record == nullptr) return nullptr;
    if (record->kind == catalog::TableKind::kView) return MakeViewEntry(*this, *record);
    if (record->kind == catalog::TableKind::kExternal) return MakeExternalEntry(*this, *warehouse_, *record);
    if (record->kind == catalog::TableKind::kFederated)
      return MakeFederatedEntry(*this, *warehouse_, *record);
    std::optional<iceberg::TableVersion> version = warehouse_->Load({name, table});
    if (!version || version->metadata.uuid != record->uuid) return nullptr;
    const bool insertable = record->managed() && name != "system" &&
                            !version->metadata.properties.contains(catalog::kViewSqlProperty);
    auto entry = MakeTable(record->name.table, std::move(version->metadata), std::nullopt);
    if (insertable) entry->tags[kInsertableTag] = "true";
    return entry;
  }

  /// Earlier versions and metadata tables derive from the version that the statement first saw.
  CatalogEntry* Resolve(const std::string& asked, const duckdb::BoundAtClause* at) {
    CatalogEntry* entry = Find(asked);
    if (entry != nullptr && at == nullptr) return entry;
    const std::size_t dollar = entry == nullptr ? asked.rfind('$') : std::string::npos;
    if (dollar != std::string::npos) entry = Find(asked.substr(0, dollar));
    if (entry == nullptr) return nullptr;
    const auto* table = dynamic_cast<const LakeTable*>(entry);
    if (table == nullptr) {
      throw Error(
          ErrorCode::kUnsupported,
          name + "." + entry->name + " is not an Iceberg table, so it has no history or metadata tables");
    }

    iceberg::TableMetadata metadata = at == nullptr ? table->metadata() : TableAt(table->metadata(), *at);
    std::optional<engine::MetadataTable> described;
    if (dollar != std::string::npos) {
      const std::string kind = asked.substr(dollar + 1);
      described = EqualsIgnoreCase(kind, "arrivals") ? ArrivalsTable(warehouse_->catalog())
                                                     : engine::FindMetadataTable(kind, metadata);
      if (!described) {
        throw Error(ErrorCode::kNotFound, "there is no table " + name + "." + asked,
                    Hint{"the metadata tables are $arrivals, $files, $history, $index, $manifests, "
                         "$partitions, $refs and $snapshots"});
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
      if (metadata.properties.contains(kCommentProperty))
        info.comment = metadata.Property(kCommentProperty, "");
      for (const iceberg::Field& field : metadata.schema().fields) {
        const duckdb::LogicalIndex index(info.columns.LogicalColumnCount());
        duckdb::ColumnDefinition column(field.name, engine::ToDuckDb(field.type));
        if (!field.doc.empty()) column.SetComment(field.doc);
        info.columns.AddColumn(std::move(column));
        if (field.required) info.constraints.push_back(duckdb::make_uniq<duckdb::NotNullConstraint>(index));
      }
    }
    return std::make_unique<LakeTable>(*this, info, std::move(metadata), std::move(described));
  }

  ClientContext& context_;
  Gate& gate_;
  const catalog::Warehouse* warehouse_;
  duckdb::case_insensitive_map_t<std::optional<catalog::TableRecord>> records_;
  duckdb::case_insensitive_map_t<std::unique_ptr<CatalogEntry>> tables_;
  std::vector<std::unique_ptr<CatalogEntry>> derived_;
};

}  // namespace

std::unique_ptr<duckdb::SchemaCatalogEntry> MakeLakeSchema(ClientContext& context, duckdb::Catalog& owner,
                                                           const std::string& database,
                                                           const catalog::Warehouse* warehouse) {
  duckdb::CreateSchemaInfo info;
  info.schema = database;
  return std::make_unique<LakeSchema>(context, owner, info, warehouse);
}

CatalogEntry* FindUngoverned(duckdb::SchemaCatalogEntry& database, const std::string& table) {
  return database.Cast<LakeSchema>().Find(table);
}

const iceberg::TableMetadata* MetadataOf(const CatalogEntry& entry) {
  const auto* table = dynamic_cast<const LakeTable*>(&entry);
  return table == nullptr ? nullptr : &table->metadata();
}

void Rewind(CatalogEntry& table, std::optional<std::int64_t> snapshot_id) {
  dynamic_cast<LakeTable&>(table).Rewind(snapshot_id);
}

void RefuseChange() {
  throw duckdb::NotImplementedException("this way of changing the lake is not supported");
}

}  // namespace tarn::query
