#include "engine/table_scan.h"

#include <duckdb/catalog/catalog_entry/schema_catalog_entry.hpp>
#include <duckdb/common/multi_file/multi_file_reader.hpp>
#include <duckdb/parser/tableref/table_function_ref.hpp>

#include "engine/errors.h"
#include "engine/file_filters.h"
#include "engine/file_list.h"
#include "engine/file_system.h"
#include "engine/types.h"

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

struct ScanTarget final : duckdb::TableFunctionInfo {
  ScanTarget(duckdb::TableCatalogEntry& table_entry, const iceberg::TableMetadata& metadata)
      : entry(table_entry), table(metadata) {}

  duckdb::TableCatalogEntry& entry;
  const iceberg::TableMetadata& table;
};

MultiFileColumnDefinition ToColumn(const iceberg::Field& field) {
  MultiFileColumnDefinition column(field.name, ToDuckDb(field.type));
  column.identifier = Value::INTEGER(field.id);
  column.default_expression = duckdb::make_uniq<duckdb::ConstantExpression>(Value(column.type));
  for (const iceberg::Field& child : field.type.fields) column.children.push_back(ToColumn(child));
  return column;
}

/// Gives DuckDB's Parquet scan the table's schema and files.
class TableReader final : public MultiFileReader {
 public:
  TableReader(duckdb::TableCatalogEntry& entry, const iceberg::TableMetadata& table)
      : entry_(entry), table_(table) {}

  static unique_ptr<MultiFileReader> Make(const TableFunction& function) {
    const auto& target = function.function_info->Cast<ScanTarget>();
    return duckdb::make_uniq<TableReader>(target.entry, target.table);
  }

  duckdb::TableCatalogEntry& entry() const { return entry_; }

  unique_ptr<MultiFileReader> Copy() const override { return duckdb::make_uniq<TableReader>(entry_, table_); }

  duckdb::shared_ptr<duckdb::MultiFileList> CreateFileList(ClientContext& context,
                                                           const duckdb::vector<std::string>& /*paths*/,
                                                           const duckdb::FileGlobInput& /*glob*/) override {
    return duckdb::make_shared_ptr<FileList>(StatementIo::Of(context), table_);
  }

  bool Bind(duckdb::MultiFileOptions& options, duckdb::MultiFileList& /*files*/,
            duckdb::vector<LogicalType>& types, duckdb::vector<std::string>& names,
            duckdb::MultiFileReaderBindData& bind_data) override {
    options.auto_detect_hive_partitioning = false;
    bind_data.mapping = duckdb::MultiFileColumnMappingMode::BY_FIELD_ID;
    for (const iceberg::Field& field : table_.schema().fields) {
      bind_data.schema.push_back(ToColumn(field));
      names.push_back(field.name);
      types.push_back(bind_data.schema.back().type);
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
    for (const MultiFileColumnDefinition& column : file.reader->GetColumns()) {
      // DuckDB would take the column for one that the file lacks, and answer NULL.
      if (column.identifier.IsNull()) {
        ThrowThroughDuckDb(Error(ErrorCode::kUnsupported,
                                 "the data file " + LocationOf(file.reader->file) + " has no field ids"));
      }
    }
    // DuckDB identifies rows by this, and a position in the list differs between scans that pruned
    // differently.
    file.reader->file_list_idx = FileNumberOf(file.reader->file);
    duckdb::TableFilterSet adapted;
    if (filters) adapted = FiltersForFile(*filters, scanned, columns, file.reader->GetColumns());
    return MultiFileReader::InitializeReader(file, bind_data, columns, scanned, &adapted, context, state);
  }

 private:
  duckdb::TableCatalogEntry& entry_;
  const iceberg::TableMetadata& table_;
};

duckdb::TableCatalogEntry& EntryOf(const FunctionData& bind_data) {
  return bind_data.Cast<MultiFileBindData>().multi_file_reader->Cast<TableReader>().entry();
}

/// Only what the optimizer needs, under names that no query hits by accident.
duckdb::virtual_column_map_t VirtualColumns(ClientContext& /*context*/,
                                            optional_ptr<FunctionData> bind_data) {
  return bind_data->Cast<MultiFileBindData>().virtual_columns = {
             {duckdb::COLUMN_IDENTIFIER_EMPTY, {"", LogicalType::BOOLEAN}},
             {MultiFileReader::COLUMN_IDENTIFIER_FILE_INDEX, {"$file_number", LogicalType::UBIGINT}},
             {MultiFileReader::COLUMN_IDENTIFIER_FILE_ROW_NUMBER, {"$row_number", LogicalType::BIGINT}},
         };
}

std::string Fraction(std::int64_t part, std::int64_t whole) {
  return std::to_string(part) + " of " + std::to_string(whole);
}

PlanDetails Explain(duckdb::TableFunctionToStringInput& input) {
  const duckdb::TableCatalogEntry& entry = EntryOf(*input.bind_data);
  const iceberg::ScanPlan& plan =
      input.bind_data->Cast<MultiFileBindData>().file_list->Cast<FileList>().plan();
  PlanDetails details;
  details["Table"] = entry.schema.name + "." + entry.name;
  details["Manifests"] = Fraction(plan.manifests_read, plan.manifests_total);
  details["Files"] = Fraction(std::ssize(plan.tasks), plan.files_total);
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

}  // namespace

TableFunction BindTableScan(ClientContext& context, duckdb::TableCatalogEntry& entry,
                            const iceberg::TableMetadata& table, unique_ptr<FunctionData>& bind_data) {
  TableFunction scan = StatementIo::Of(context).parquet_scan();
  scan.name = "iceberg_scan";
  scan.function_info = duckdb::make_shared_ptr<ScanTarget>(entry, table);
  scan.get_multi_file_reader = TableReader::Make;
  scan.get_bind_info = [](const optional_ptr<FunctionData> data) { return duckdb::BindInfo(EntryOf(*data)); };
  scan.get_virtual_columns = VirtualColumns;
  scan.to_string = Explain;
  scan.dynamic_to_string = ExplainAnalyze;
  scan.serialize = RefuseToSerialize;
  scan.deserialize = RefuseToDeserialize;
  // Both would read the list of files before its conditions are known.
  scan.statistics = nullptr;
  scan.get_partition_stats = nullptr;

  duckdb::vector<Value> arguments{Value(entry.name)};
  // Parquet's statistics leave NaN out.
  duckdb::named_parameter_map_t options{{"can_have_nan", Value::BOOLEAN(true)}};
  duckdb::vector<LogicalType> types;
  duckdb::vector<std::string> names;
  const duckdb::TableFunctionRef reference;
  duckdb::TableFunctionBindInput input(arguments, options, types, names, nullptr, nullptr, scan, reference);
  bind_data = scan.bind(context, input, types, names);
  return scan;
}

}  // namespace tarn::engine
