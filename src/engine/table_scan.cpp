#include "engine/table_scan.h"

#include <duckdb/catalog/catalog_entry/schema_catalog_entry.hpp>
#include <duckdb/common/multi_file/multi_file_reader.hpp>
#include <duckdb/parser/tableref/table_function_ref.hpp>
#include <duckdb/planner/expression/bound_constant_expression.hpp>
#include <duckdb/planner/operator/logical_get.hpp>
#include <ranges>

#include "engine/chosen_files.h"
#include "engine/errors.h"
#include "engine/file_chunks.h"
#include "engine/file_columns.h"
#include "engine/file_filters.h"
#include "engine/file_leaves.h"
#include "engine/file_list.h"
#include "engine/file_system.h"
#include "engine/guards.h"
#include "engine/nested_columns.h"
#include "engine/struct_dictionaries.h"
#include "iceberg/deleted_rows.h"

namespace tarn::engine {
namespace {

using duckdb::ClientContext;
using duckdb::FunctionData;
using duckdb::LogicalType;
using duckdb::MultiFileBindData;
using duckdb::MultiFileColumnDefinition;
using duckdb::MultiFileReader;
using duckdb::optional_ptr;
using duckdb::TableFunction;
using duckdb::unique_ptr;
using duckdb::Value;
using PlanDetails = duckdb::InsertionOrderPreservingMap<std::string>;

/// Shared by a scan and its copies.
struct ScanTarget final : duckdb::TableFunctionInfo {
  ScanTarget(duckdb::TableCatalogEntry* table_entry, const iceberg::TableMetadata& metadata,
             storage::ObjectStore& store)
      : entry(table_entry),
        name(entry == nullptr ? "" : entry->schema.name + "." + entry->name),
        table(metadata),
        leaves(StructLeaves(metadata.schema())),
        name_mapping(iceberg::NameMappingOf(metadata)),
        deleted_rows(store, metadata) {}

  duckdb::TableCatalogEntry* entry;  ///< Null for chosen files.
  std::string name;
  const iceberg::TableMetadata& table;
  std::vector<FieldPath> leaves;
  std::optional<iceberg::MappedField> name_mapping;
  iceberg::DeletedRows deleted_rows;
};

constexpr duckdb::column_t kPathColumn = MultiFileReader::COLUMN_IDENTIFIER_FILE_INDEX + 100;

class LiveRows final : public duckdb::DeleteFilter {
 public:
  explicit LiveRows(std::vector<bool> deleted) : deleted_(std::move(deleted)) {}

  duckdb::idx_t Filter(duckdb::row_t first_row, duckdb::idx_t count, duckdb::SelectionVector& live) override {
    live.Initialize(STANDARD_VECTOR_SIZE);
    duckdb::idx_t kept = 0;
    for (duckdb::idx_t row = 0; row < count; ++row) {
      const std::size_t position = first_row + row;
      if (position >= deleted_.size() || !deleted_[position]) live.set_index(kept++, row);
    }
    return kept;
  }

 private:
  std::vector<bool> deleted_;
};

/// Gives DuckDB's Parquet scan the table's schema and files.
class TableReader final : public MultiFileReader {
 public:
  explicit TableReader(duckdb::shared_ptr<ScanTarget> target) : target_(std::move(target)) {}

  static unique_ptr<MultiFileReader> Make(const TableFunction& function) {
    return duckdb::make_uniq<TableReader>(
        duckdb::shared_ptr_cast<duckdb::TableFunctionInfo, ScanTarget>(function.function_info));
  }

  const ScanTarget& target() const { return *target_; }

  unique_ptr<MultiFileReader> Copy() const override { return duckdb::make_uniq<TableReader>(target_); }

  duckdb::shared_ptr<duckdb::MultiFileList> CreateFileList(ClientContext& context,
                                                           const duckdb::vector<std::string>& /*paths*/,
                                                           const duckdb::FileGlobInput& /*glob*/) override {
    return duckdb::make_shared_ptr<FileList>(StatementIo::Of(context), target_->table);
  }

  bool Bind(duckdb::MultiFileOptions& options, duckdb::MultiFileList& /*files*/,
            duckdb::vector<LogicalType>& types, duckdb::vector<std::string>& names,
            duckdb::MultiFileReaderBindData& bind_data) override {
    options.auto_detect_hive_partitioning = false;
    bind_data.mapping = duckdb::MultiFileColumnMappingMode::BY_FIELD_ID;
    bind_data.schema = TableColumns(target_->table);
    for (const MultiFileColumnDefinition& column : bind_data.schema) {
      names.push_back(column.name);
      types.push_back(column.type);
    }
    return true;
  }

  duckdb::ReaderInitializeType InitializeReader(duckdb::MultiFileReaderData& file,
                                                const MultiFileBindData& bind_data,
                                                const duckdb::vector<MultiFileColumnDefinition>& columns,
                                                const duckdb::vector<duckdb::ColumnIndex>& scanned,
                                                optional_ptr<duckdb::TableFilterSet> filters,
                                                ClientContext& context,
                                                duckdb::MultiFileGlobalState& state) override {
    StatementIo& io = StatementIo::Of(context);
    const iceberg::ScanTask& task = TaskOf(file.reader->file);
    const std::size_t first_leaf = target_->table.schema().fields.size();
    InsideDuckDb([&] {
      IdentifyColumns(file.reader->columns, target_->name_mapping, LocationOf(file.reader->file));
      for (const duckdb::ColumnIndex& column : scanned) {
        if (!column.IsVirtualColumn() && column.GetPrimaryIndex() >= first_leaf)
          AddLeafColumn(*file.reader, target_->leaves.at(column.GetPrimaryIndex() - first_leaf));
      }
      if (io.chosen != nullptr && io.chosen->AppliesTo(target_->table) &&
          io.chosen->left_out.contains(task.file.location)) {
        file.reader->deletion_filter =
            duckdb::make_uniq<LiveRows>(io.chosen->left_out.at(task.file.location));
      } else if (!task.deletes.empty()) {
        file.reader->deletion_filter = duckdb::make_uniq<LiveRows>(target_->deleted_rows.Of(task));
      }
    });
    if (io.chosen == nullptr || io.chosen->only_narrows)
      io.warnings.NoteRead(target_->table, target_->name, FileNumberOf(file.reader->file));
    const bool by_identity = std::ranges::any_of(
        target_->table.SpecById(task.file.spec_id).fields,
        [](const auto& field) { return field.transform.kind == iceberg::TransformKind::kIdentity; });
    ColumnDefinitions filled = by_identity ? TableColumns(target_->table, &task.file) : ColumnDefinitions();
    if (by_identity && columns.size() > first_leaf) AddLeafColumns(filled, target_->table, &task.file);
    // DuckDB identifies rows by this, and a position in the list differs between scans that pruned
    // differently.
    file.reader->file_list_idx = FileNumberOf(file.reader->file);
    duckdb::TableFilterSet adapted;
    if (filters) adapted = FiltersForFile(*filters, scanned, columns, file.reader->GetColumns());
    const ColumnDefinitions& wanted = by_identity ? filled : columns;
    const auto outcome =
        MultiFileReader::InitializeReader(file, bind_data, wanted, scanned, &adapted, context, state);
    FitNestedColumns(file, wanted, scanned);
    KeepStructDictionaries(*file.reader, task.file.split_offsets.size() == 1);
    if (storage::IsRemote(task.file.location)) ExpectReads(file.reader->file, ChunksRead(*file.reader));
    return outcome;
  }

  unique_ptr<duckdb::Expression> GetConstantVirtualColumn(duckdb::MultiFileReaderData& file,
                                                          duckdb::idx_t column,
                                                          const LogicalType& type) override {
    if (column != kPathColumn) return MultiFileReader::GetConstantVirtualColumn(file, column, type);
    return duckdb::make_uniq<duckdb::BoundConstantExpression>(Value(LocationOf(file.reader->file)));
  }

 private:
  duckdb::shared_ptr<ScanTarget> target_;
};

const ScanTarget& TargetOf(const FunctionData& bind_data) {
  return bind_data.Cast<MultiFileBindData>().multi_file_reader->Cast<TableReader>().target();
}

unique_ptr<duckdb::GlobalTableFunctionState> Start(ClientContext& context,
                                                   duckdb::TableFunctionInitInput& input) {
  input.bind_data->Cast<MultiFileBindData>().file_list->Cast<FileList>().CollectJoinKeys(input);
  return StatementIo::Of(context).parquet_scan().init_global(context, input);
}

std::string Fraction(std::int64_t part, std::int64_t whole) {
  return std::to_string(part) + " of " + std::to_string(whole);
}

PlanDetails Explain(duckdb::TableFunctionToStringInput& input) {
  const FileList::Plan& plan = input.bind_data->Cast<MultiFileBindData>().file_list->Cast<FileList>().plan();
  PlanDetails details;
  details["Table"] = TargetOf(*input.bind_data).name;
  details["Manifests"] = Fraction(plan.manifests_read, plan.manifests_total);
  details["Files"] = Fraction(std::ssize(plan.tasks), plan.files_total);
  if (plan.skipped_by_index > 0) details["Skipped by index"] = std::to_string(plan.skipped_by_index);
  return details;
}

PlanDetails ExplainAnalyze(duckdb::TableFunctionDynamicToStringInput& input) {
  const auto& state = input.global_state->Cast<duckdb::MultiFileGlobalState>();
  const iceberg::ScanPlan& plan = state.file_list.Cast<FileList>().plan();
  PlanDetails details;
  details["Files at run time"] = Fraction(std::ssize(plan.tasks), plan.files_total);
  return details;
}

// DuckDB compares and copies plans by serializing them, and gives up on this exception. With no such
// functions at all, it takes two tables of one schema for the same table.
void RefuseToSerialize(duckdb::Serializer& /*serializer*/, const optional_ptr<FunctionData> /*bind_data*/,
                       const TableFunction& /*function*/) {
  throw duckdb::NotImplementedException("a scan of a lake's table cannot be serialized");
}

unique_ptr<FunctionData> RefuseToDeserialize(duckdb::Deserializer& /*deserializer*/,
                                             TableFunction& /*function*/) {
  throw duckdb::NotImplementedException("a scan of a lake's table cannot be deserialized");
}

TableFunction BindScan(ClientContext& context, duckdb::TableCatalogEntry* entry,
                       const iceberg::TableMetadata& table, unique_ptr<FunctionData>& bind_data) {
  TableFunction scan = StatementIo::Of(context).parquet_scan();
  scan.name = "iceberg_scan";
  scan.function_info = InsideDuckDb(
      [&] { return duckdb::make_shared_ptr<ScanTarget>(entry, table, StatementIo::Of(context).store()); });
  scan.get_multi_file_reader = TableReader::Make;
  scan.get_bind_info = [](const optional_ptr<FunctionData> data) {
    duckdb::TableCatalogEntry* known = TargetOf(*data).entry;
    return known == nullptr ? duckdb::BindInfo(duckdb::ScanType::EXTERNAL) : duckdb::BindInfo(*known);
  };
  scan.get_virtual_columns = [](ClientContext&, optional_ptr<FunctionData> data) {
    return data->Cast<MultiFileBindData>().virtual_columns = VirtualColumns();
  };
  scan.init_global = Start;
  scan.to_string = Explain;
  scan.dynamic_to_string = ExplainAnalyze;
  KeepDistinct(scan);
  KeepGuardsFirst(scan);
  // Both would read the list of files before its conditions are known.
  scan.statistics = nullptr;
  scan.get_partition_stats = nullptr;

  duckdb::vector<Value> arguments{Value("table")};
  // Parquet's statistics leave NaN out.
  duckdb::named_parameter_map_t options{{"can_have_nan", Value::BOOLEAN(true)}};
  duckdb::vector<LogicalType> types;
  duckdb::vector<std::string> names;
  const duckdb::TableFunctionRef reference;
  duckdb::TableFunctionBindInput input(arguments, options, types, names, nullptr, nullptr, scan, reference);
  bind_data = scan.bind(context, input, types, names);
  return scan;
}

}  // namespace

duckdb::virtual_column_map_t VirtualColumns() {
  return {
      {kPathColumn, {"$path", LogicalType::VARCHAR}},
      {duckdb::COLUMN_IDENTIFIER_EMPTY, {"", LogicalType::BOOLEAN}},
      {MultiFileReader::COLUMN_IDENTIFIER_FILE_INDEX, {"$file_number", LogicalType::UBIGINT}},
      {MultiFileReader::COLUMN_IDENTIFIER_FILE_ROW_NUMBER, {"$row_number", LogicalType::BIGINT}},
  };
}

void KeepDistinct(TableFunction& scan) {
  scan.serialize = RefuseToSerialize;
  scan.deserialize = RefuseToDeserialize;
}

TableFunction BindTableScan(ClientContext& context, duckdb::TableCatalogEntry& entry,
                            const iceberg::TableMetadata& table, unique_ptr<FunctionData>& bind_data) {
  return BindScan(context, &entry, table, bind_data);
}

TableFunction ChosenFilesFunction() {
  const auto bind = [](ClientContext& context, duckdb::TableFunctionBindInput& input,
                       duckdb::vector<LogicalType>& types, duckdb::vector<std::string>& names) {
    const ChosenFiles* chosen = StatementIo::Of(context).chosen;
    if (chosen == nullptr)
      throw duckdb::PermissionException("%s() is only for Tarn's own use", kChosenFilesScan);
    unique_ptr<FunctionData> bind_data;
    input.table_function = BindScan(context, nullptr, chosen->table, bind_data);
    types = bind_data->Cast<MultiFileBindData>().types;
    names = bind_data->Cast<MultiFileBindData>().names;
    return bind_data;
  };
  return {kChosenFilesScan, {}, nullptr, bind};
}

duckdb::idx_t OfferLeaf(duckdb::LogicalGet& scan, const iceberg::Field& leaf) {
  auto& bound = scan.bind_data->Cast<MultiFileBindData>();
  const ScanTarget& target = TargetOf(bound);
  const std::size_t first_leaf = target.table.schema().fields.size();
  ColumnDefinitions& columns = bound.reader_bind.schema;
  if (columns.size() == first_leaf) {
    AddLeafColumns(columns, target.table);
    for (const MultiFileColumnDefinition& column : columns | std::views::drop(first_leaf)) {
      bound.columns.push_back(column);
      bound.names.push_back(column.name);
      bound.types.push_back(column.type);
    }
    scan.names = bound.names;
    scan.returned_types = bound.types;
  }
  const auto is_it = [&](const FieldPath& path) { return path.back()->id == leaf.id; };
  return first_leaf + (std::ranges::find_if(target.leaves, is_it) - target.leaves.begin());
}

const iceberg::TableMetadata* ScannedTable(const TableFunction& scan) {
  const auto* target = dynamic_cast<const ScanTarget*>(scan.function_info.get());
  return target == nullptr ? nullptr : &target->table;
}

}  // namespace tarn::engine
