#include "query/federated/federated_entry.h"

#include <duckdb/catalog/catalog_entry/table_catalog_entry.hpp>
#include <duckdb/common/types/decimal.hpp>
#include <duckdb/common/types/uuid.hpp>
#include <duckdb/main/client_context.hpp>
#include <duckdb/main/client_context_state.hpp>
#include <duckdb/parser/parsed_data/create_table_info.hpp>
#include <duckdb/storage/table_storage_info.hpp>

#include "base/limits.h"
#include "engine/errors.h"
#include "engine/pruning.h"
#include "engine/table_scan.h"
#include "engine/types.h"
#include "query/federated/remote_database.h"

namespace tarn::query {
namespace {

using duckdb::ClientContext;
using duckdb::unique_ptr;
using federated::Definition;

/// Ends a chunk of wide rows early.
constexpr std::size_t kMostChunkBytes = 8 * kMiB;

struct SharedServers final : duckdb::ClientContextState {
  static constexpr const char* kKey = "tarn_federated_servers";
  explicit SharedServers(const FederatedServers& all) : servers(all) {}

  const FederatedServers& servers;
};

struct Target final : duckdb::TableFunctionData {
  Target(duckdb::TableCatalogEntry& table_entry, const Definition& table)
      : entry(table_entry), definition(table) {}

  unique_ptr<FunctionData> Copy() const override {
    auto copy = duckdb::make_uniq<Target>(entry, definition);
    copy->filter = filter;
    return copy;
  }

  duckdb::TableCatalogEntry& entry;
  const Definition& definition;
  iceberg::Predicate filter{.op = iceberg::Predicate::Op::kAnd};
};

std::size_t SizeOf(const iceberg::Literal& value) {
  const auto* text = std::get_if<std::string>(&value);
  return sizeof value + (text == nullptr ? 0 : text->size());
}

/// engine::ToValue() makes these three by a cast, which costs several times as much as fetching them.
duckdb::Value ValueOf(const iceberg::Literal& value, const iceberg::Type& type) {
  using enum iceberg::TypeId;
  if (iceberg::IsNull(value)) return engine::ToValue(value, type);
  if (type.id == kInt)
    return duckdb::Value::INTEGER(static_cast<std::int32_t>(std::get<std::int64_t>(value)));
  if (type.id == kUuid)
    return duckdb::Value::UUID(
        duckdb::UUID::FromBlob(duckdb::const_data_ptr_cast(std::get<std::string>(value).data())));
  if (type.id == kDecimal && type.precision <= duckdb::Decimal::MAX_WIDTH_INT64) {
    return duckdb::Value::DECIMAL(static_cast<std::int64_t>(std::get<iceberg::Int128>(value)),
                                  static_cast<std::uint8_t>(type.precision),
                                  static_cast<std::uint8_t>(type.scale));
  }
  return engine::ToValue(value, type);
}

/// Returns about how many bytes it took.
std::size_t Store(const federated::RemoteValue& value, const iceberg::Type& type, duckdb::Vector& column,
                  duckdb::idx_t row) {
  if (const auto* scalar = std::get_if<iceberg::Literal>(&value)) {
    column.SetValue(row, ValueOf(*scalar, type));
    return SizeOf(*scalar);
  }
  const iceberg::Type& element_type = federated::ElementOf(type);
  duckdb::vector<duckdb::Value> elements;
  std::size_t bytes = 0;
  for (const iceberg::Literal& element : std::get<std::vector<iceberg::Literal>>(value)) {
    elements.push_back(ValueOf(element, element_type));
    bytes += SizeOf(element);
  }
  column.SetValue(row, duckdb::Value::LIST(engine::ToDuckDb(element_type), std::move(elements)));
  return bytes;
}

/// Connects when the first row is asked for, and lets go after the last.
class Reader final : public duckdb::GlobalTableFunctionState {
 public:
  Reader(const Target& target, const duckdb::vector<duckdb::column_t>& columns)
      : scan_{.table = target.definition, .filter = target.filter} {
    for (std::size_t i = 0; i < columns.size(); ++i) {
      if (duckdb::IsVirtualColumn(columns[i])) continue;
      scan_.column_ids.push_back(static_cast<int>(columns[i]));
      outputs_.push_back(i);
    }
  }

  void Fill(ClientContext& context, duckdb::DataChunk& chunk) {
    if (!std::exchange(started_, true)) Start(context);
    duckdb::idx_t count = 0;
    for (std::size_t bytes = 0; remote_ && count < STANDARD_VECTOR_SIZE && bytes < kMostChunkBytes; ++count) {
      if (!remote_->Next(row_)) {
        remote_.reset();
        break;
      }
      for (std::size_t i = 0; i < row_.size(); ++i)
        bytes += Store(row_[i], scan_.table.schema.fields[scan_.column_ids[i]].type, chunk.data[outputs_[i]],
                       count);
    }
    chunk.SetCardinality(count);
  }

 private:
  void Start(ClientContext& context) {
    const auto shared = context.registered_state->Get<SharedServers>(SharedServers::kKey);
    if (!shared) throw Error(ErrorCode::kUnsupported, "this statement cannot read a federated table");
    remote_ = federated::Connect(shared->servers, scan_.table.server,
                                 [&context] { return context.interrupted.load(); });
    remote_->Start(scan_);
  }

  federated::RemoteScan scan_;
  std::vector<std::size_t> outputs_;  ///< Where each fetched column goes in a chunk.
  bool started_ = false;
  std::unique_ptr<federated::RemoteDatabase> remote_;
  std::vector<federated::RemoteValue> row_;
};

unique_ptr<duckdb::GlobalTableFunctionState> MakeReader(ClientContext& /*context*/,
                                                        duckdb::TableFunctionInitInput& input) {
  return duckdb::make_uniq<Reader>(input.bind_data->Cast<Target>(), input.column_ids);
}

void Read(ClientContext& context, duckdb::TableFunctionInput& input, duckdb::DataChunk& output) {
  engine::InsideDuckDb([&] { input.global_state->Cast<Reader>().Fill(context, output); });
}

/// Leaves the conditions in the plan, so DuckDB has the last word on each row.
void CopyConditions(ClientContext& context, duckdb::LogicalGet& get, duckdb::FunctionData* data,
                    duckdb::vector<unique_ptr<duckdb::Expression>>& conditions) {
  auto& target = data->Cast<Target>();
  const duckdb::MultiFilePushdownInfo scan(get);
  for (const auto& condition : conditions)
    engine::Narrow(target.filter, engine::ToPredicate(context, *condition, target.definition.schema, scan));
}

duckdb::InsertionOrderPreservingMap<std::string> Explain(duckdb::TableFunctionToStringInput& input) {
  const Definition& definition = input.bind_data->Cast<Target>().definition;
  duckdb::InsertionOrderPreservingMap<std::string> lines;
  lines["Server"] = definition.server;
  lines["Table"] = definition.remote.ToString();
  return lines;
}

class FederatedTable final : public duckdb::TableCatalogEntry {
 public:
  FederatedTable(duckdb::SchemaCatalogEntry& database, duckdb::CreateTableInfo& info, Definition definition)
      : TableCatalogEntry(database.catalog, database, info), definition_(std::move(definition)) {}

  duckdb::TableFunction GetScanFunction(ClientContext& /*context*/,
                                        unique_ptr<duckdb::FunctionData>& bind_data) override {
    duckdb::TableFunction scan("federated_scan", {}, Read, nullptr, MakeReader);
    scan.projection_pushdown = true;
    scan.pushdown_complex_filter = CopyConditions;
    scan.to_string = Explain;
    scan.get_bind_info = [](const duckdb::optional_ptr<duckdb::FunctionData> data) {
      return duckdb::BindInfo(data->Cast<Target>().entry);
    };
    engine::KeepDistinct(scan);
    bind_data = duckdb::make_uniq<Target>(*this, definition_);
    return scan;
  }
  unique_ptr<duckdb::BaseStatistics> GetStatistics(ClientContext&, duckdb::column_t) override {
    return nullptr;
  }
  duckdb::TableStorageInfo GetStorageInfo(ClientContext&) override { return {}; }
  /// What count(*) reads in place of a column.
  duckdb::virtual_column_map_t GetVirtualColumns() const override {
    return {{duckdb::COLUMN_IDENTIFIER_EMPTY, duckdb::TableColumn("", duckdb::LogicalType::BOOLEAN)}};
  }

 private:
  Definition definition_;
};

}  // namespace

void ShareServers(ClientContext& context, const FederatedServers& servers) {
  context.registered_state->Insert(SharedServers::kKey, duckdb::make_shared_ptr<SharedServers>(servers));
}

std::unique_ptr<duckdb::CatalogEntry> MakeFederatedEntry(duckdb::SchemaCatalogEntry& database,
                                                         const catalog::Warehouse& /*warehouse*/,
                                                         const catalog::TableRecord& record) {
  Definition definition = federated::ReadDefinition(record);
  duckdb::CreateTableInfo info(database, record.name.table);
  for (const iceberg::Field& field : definition.schema.fields) {
    duckdb::ColumnDefinition column(field.name, engine::ToDuckDb(field.type));
    if (!field.doc.empty()) column.SetComment(field.doc);
    info.columns.AddColumn(std::move(column));
  }
  return std::make_unique<FederatedTable>(database, info, std::move(definition));
}

}  // namespace tarn::query
