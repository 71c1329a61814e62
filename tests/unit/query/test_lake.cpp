#include "test_lake.h"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <duckdb/main/connection.hpp>
#include <duckdb/main/database.hpp>

#include "engine/types.h"
#include "iceberg/append_files.h"
#include "iceberg/metadata_file.h"

namespace tarn::testing {
namespace {

using iceberg::Field;
using iceberg::TypeId;

auto Ask(duckdb::Connection& connection, const std::string& sql) {
  auto result = connection.Query(sql);
  if (result->HasError()) throw std::runtime_error(result->GetError());
  return result;
}

iceberg::Type ToIceberg(const duckdb::LogicalType& type) {
  switch (type.id()) {
    case duckdb::LogicalTypeId::STRUCT: {
      iceberg::Type result{.id = TypeId::kStruct};
      for (const auto& [name, child] : duckdb::StructType::GetChildTypes(type)) {
        result.fields.push_back({.name = name, .type = ToIceberg(child)});
      }
      return result;
    }
    case duckdb::LogicalTypeId::LIST:
      return {.id = TypeId::kList,
              .fields = {{.name = "element", .type = ToIceberg(duckdb::ListType::GetChildType(type))}}};
    case duckdb::LogicalTypeId::DECIMAL:
      return {.id = TypeId::kDecimal,
              .precision = duckdb::DecimalType::GetWidth(type),
              .scale = duckdb::DecimalType::GetScale(type)};
    default:
      for (const TypeId id : {TypeId::kBoolean, TypeId::kInt, TypeId::kLong, TypeId::kDouble, TypeId::kDate,
                              TypeId::kTimestampTz, TypeId::kString, TypeId::kBinary}) {
        if (engine::ToDuckDb({.id = id}) == type) return {.id = id};
      }
      throw std::runtime_error("no Iceberg type for " + type.ToString());
  }
}

std::string FieldIds(const std::vector<Field>& fields) {
  std::string ids;
  for (const Field& field : fields) {
    ids += field.type.nested() ? fmt::format("{}: {{__duckdb_field_id: {}, {}}},", field.name, field.id,
                                             FieldIds(field.type.fields))
                               : fmt::format("{}: {},", field.name, field.id);
  }
  return ids;
}

void AddMetrics(duckdb::Connection& oracle, const std::string& prefix, const std::vector<Field>& fields,
                std::vector<iceberg::ColumnMetrics>& metrics) {
  for (const Field& field : fields) {
    const std::string path = prefix + field.name;
    if (field.type.id == TypeId::kStruct) AddMetrics(oracle, path + ".", field.type.fields, metrics);
    if (field.type.nested()) continue;
    const std::string nan = field.type.id == TypeId::kDouble ? "isnan(" + path + ")" : "false";
    const auto row =
        Ask(oracle, fmt::format("SELECT count(*), count(*) - count({0}), count(*) FILTER ({1}), "
                                "min({0}) FILTER (NOT {1}), max({0}) FILTER (NOT {1}) FROM one_hour",
                                path, nan));
    const auto count = [&](int column) { return row->GetValue(column, 0).GetValue<std::int64_t>(); };
    const auto bound = [&](int column) -> std::optional<std::string> {
      const auto literal = engine::ToLiteral(row->GetValue(column, 0));
      return literal ? std::optional(iceberg::SerializeLiteral(*literal, field.type)) : std::nullopt;
    };
    metrics.push_back({.field_id = field.id,
                       .value_count = count(0),
                       .null_count = count(1),
                       .nan_count = field.type.id == TypeId::kDouble ? std::optional(count(2)) : std::nullopt,
                       .lower_bound = bound(3),
                       .upper_bound = bound(4)});
  }
}

class SchemaChange final : public iceberg::TableUpdate {
 public:
  SchemaChange(storage::ObjectStore& store, std::function<void(iceberg::Schema&)> change)
      : store_(store), change_(std::move(change)) {}

  iceberg::TableVersion Prepare(const iceberg::TableVersion& base) override {
    iceberg::TableMetadata table = base.metadata;
    iceberg::Schema schema = table.schema();
    change_(schema);
    table.current_schema_id = ++schema.id;
    table.last_column_id = std::max(table.last_column_id, schema.HighestFieldId());
    table.schemas.push_back(schema);
    return iceberg::WriteTableVersion(store_, table, &base);
  }
  void Settle(iceberg::CommitOutcome /*outcome*/) noexcept override {}

 private:
  storage::ObjectStore& store_;
  std::function<void(iceberg::Schema&)> change_;
};

query::Options WithScratch(query::Options options, const std::filesystem::path& folder) {
  options.scratch_folder = folder / "tmp";
  std::filesystem::create_directories(options.scratch_folder);
  return options;
}

}  // namespace

void LineSink::Row(const query::Value& row) {
  std::string line;
  for (std::size_t i = 0; i < row.size(); ++i)
    line += fmt::format("{}{}", i == 0 ? "" : " | ", row[i].null() ? "NULL" : row[i].text());
  lines.push_back(line);
}

TestLake::TestLake(query::Options options)
    : warehouse_(catalog::OpenSqliteCatalog(dir_.path() / "catalog.db"), storage::OpenObjectStore(),
                 dir_.path() / "warehouse"),
      service_(WithScratch(std::move(options), dir_.path()), {dir_.path(), [this] { return &warehouse_; }}),
      session_(service_),
      oracle_database_(std::make_unique<duckdb::DuckDB>(nullptr)),
      oracle_(std::make_unique<duckdb::Connection>(*oracle_database_)) {
  Ask(*oracle_, "SET autoinstall_known_extensions = false");
  Ask(*oracle_, "SET TimeZone = 'UTC'");
}

TestLake::~TestLake() = default;

void TestLake::Append(const std::string& table, const std::string& select) {
  Ask(*oracle_, "CREATE OR REPLACE TABLE batch AS " + select);
  const auto columns = Ask(*oracle_, "FROM batch LIMIT 0");
  catalog::TableDefinition definition;
  for (std::size_t i = 0; i < columns->names.size(); ++i) {
    definition.schema.fields.push_back(
        {.name = columns->names[i], .type = ToIceberg(columns->types[i]), .required = i == 0});
  }
  definition.schema.AssignFreshIds();
  definition.spec.fields = {
      {.source_id = 1, .name = "ts_hour", .transform = {iceberg::TransformKind::kHour}}};
  const iceberg::TableMetadata metadata = warehouse_.LoadOrCreate({"logs", table}, definition).metadata;

  iceberg::AppendFiles append(warehouse_.store(), metadata);
  const auto hours = Ask(*oracle_, "SELECT DISTINCT floor(epoch(ts) / 3600)::BIGINT FROM batch ORDER BY 1");
  for (duckdb::idx_t i = 0; i < hours->RowCount(); ++i) {
    append.Add(WriteHour(metadata, hours->GetValue(0, i).GetValue<std::int64_t>()));
  }
  ASSERT_TRUE(append.empty() || warehouse_.Commit({{{"logs", table}, &append}}));
  Ask(*oracle_, fmt::format("CREATE TABLE IF NOT EXISTS {} AS FROM batch LIMIT 0", table));
  Ask(*oracle_, fmt::format("INSERT INTO {} FROM batch", table));
}

iceberg::DataFile TestLake::WriteHour(const iceberg::TableMetadata& table, std::int64_t hour) {
  Ask(*oracle_,
      fmt::format("CREATE OR REPLACE TABLE one_hour AS FROM batch WHERE floor(epoch(ts) / 3600) = {}", hour));
  // A folder like this one must not turn into a column.
  const std::filesystem::path folder = dir_.path() / "data" / fmt::format("ts={}", hour);
  std::filesystem::create_directories(folder);
  iceberg::DataFile file{.location = folder / (NewUuid() + ".parquet"), .partition = {hour}};
  file.record_count = Ask(*oracle_, fmt::format("COPY one_hour TO '{}' (FIELD_IDS {{{}}})", file.location,
                                                FieldIds(table.schema().fields)))
                          ->GetValue(0, 0)
                          .GetValue<std::int64_t>();
  file.size = static_cast<std::int64_t>(std::filesystem::file_size(file.location));
  AddMetrics(*oracle_, "", table.schema().fields, file.metrics);
  std::ranges::sort(file.metrics, {}, &iceberg::ColumnMetrics::field_id);
  return file;
}

void TestLake::Evolve(const std::string& table, const std::function<void(iceberg::Schema&)>& change,
                      const std::string& oracle_sql) {
  SchemaChange update(warehouse_.store(), change);
  ASSERT_TRUE(warehouse_.Commit({{{"logs", table}, &update}}));
  Ask(*oracle_, oracle_sql);
}

Lines TestLake::Run(const std::string& sql) {
  LineSink sink;
  stats = session_.Run(sql, sink);
  return sink.lines;
}

Lines TestLake::RunOnOracle(const std::string& sql) {
  const auto result = Ask(*oracle_, sql);
  Lines lines(result->RowCount());
  for (duckdb::idx_t row = 0; row < lines.size(); ++row) {
    for (duckdb::idx_t i = 0; i < result->ColumnCount(); ++i)
      lines[row] += (i == 0 ? "" : " | ") + result->GetValue(i, row).ToString();
  }
  return lines;
}

void TestLake::ExpectOracleAgrees(const std::string& select) {
  const std::string sql = "SELECT answer::VARCHAR FROM (" + select + ") answer ORDER BY 1";
  Lines rows;
  ASSERT_NO_THROW(rows = Run(sql)) << select;
  EXPECT_EQ(rows, RunOnOracle(sql)) << select;
}

std::vector<std::string> TestLake::DataFiles() const {
  std::vector<std::string> files;
  for (const storage::ObjectInfo& object : warehouse_.store().List(dir_.path() / "data"))
    files.push_back(object.location);
  return files;
}

}  // namespace tarn::testing
