#include "query/alerts/json_rows.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "engine/chosen_files.h"
#include "engine/database.h"
#include "engine/execute.h"
#include "engine/table_writer.h"
#include "engine/types.h"
#include "query/statement_run.h"

namespace tarn::query {
namespace {

using duckdb::idx_t;
using duckdb::LogicalType;
using Kind = duckdb::LogicalTypeId;
using nlohmann::json;

void Put(json& object, const std::string& name, json value) {
  if (!value.is_null()) object[name] = std::move(value);
}

json FromValue(const duckdb::Value& value, bool times_as_text) {
  if (value.IsNull()) return nullptr;
  switch (value.type().id()) {
    case Kind::STRUCT: {
      json object;
      const auto& members = duckdb::StructValue::GetChildren(value);
      for (idx_t i = 0; i < members.size(); ++i)
        Put(object, duckdb::StructType::GetChildName(value.type(), i), FromValue(members[i], times_as_text));
      return object;
    }
    case Kind::LIST:
    case Kind::MAP: {
      json list = json::array();
      for (const auto& element : duckdb::ListValue::GetChildren(value))
        list.push_back(FromValue(element, times_as_text));
      return list;
    }
    case Kind::BOOLEAN:
      return value.GetValue<bool>();
    case Kind::INTEGER:
    case Kind::BIGINT:
      return value.GetValue<std::int64_t>();
    case Kind::FLOAT:
    case Kind::DOUBLE:
      return value.GetValue<double>();
    case Kind::TIMESTAMP_TZ: {
      const Micros time = value.GetValueUnsafe<std::int64_t>();
      return times_as_text ? json(FormatTime(time)) : json(time);
    }
    default:
      return value.ToString();
  }
}

duckdb::Value ToValue(const json& value, const LogicalType& type);

duckdb::Value MemberOf(const json& object, const std::string& name, const LogicalType& type) {
  const auto member = object.find(name);
  return member == object.end() ? duckdb::Value(type) : ToValue(*member, type);
}

duckdb::Value ToValue(const json& value, const LogicalType& type) {
  if (value.is_null()) return duckdb::Value(type);
  duckdb::vector<duckdb::Value> parts;
  switch (type.id()) {
    case Kind::STRUCT:
      for (const auto& [name, member] : duckdb::StructType::GetChildTypes(type))
        parts.push_back(MemberOf(value, name, member));
      return duckdb::Value::STRUCT(type, std::move(parts));
    case Kind::LIST:
      for (const json& element : value)
        parts.push_back(ToValue(element, duckdb::ListType::GetChildType(type)));
      return duckdb::Value::LIST(duckdb::ListType::GetChildType(type), std::move(parts));
    case Kind::BOOLEAN:
      return duckdb::Value::BOOLEAN(value.get<bool>());
    case Kind::VARCHAR:
      return duckdb::Value(value.get<std::string>());  // NOLINT(modernize-return-braced-init-list)
    case Kind::TIMESTAMP_TZ:
      return duckdb::Value::TIMESTAMPTZ(duckdb::timestamp_tz_t(value.get<std::int64_t>()));
    default:
      return duckdb::Value::Numeric(type, value.get<std::int64_t>());
  }
}

json RowOf(const duckdb::QueryResult& result, const duckdb::DataChunk& chunk, idx_t row, idx_t first_column,
           bool times_as_text) {
  json object = json::object();
  for (idx_t column = first_column; column < chunk.ColumnCount(); ++column)
    Put(object, result.names[column], FromValue(chunk.GetValue(column, row), times_as_text));
  return object;
}

}  // namespace

std::string JsonText(const json& value) { return value.dump(-1, ' ', false, json::error_handler_t::replace); }

void RunInStatement(Service& service, const Errand& errand,
                    const std::function<void(StatementContext&)>& work) {
  RunErrand(service, errand, [&](StatementRun& run) { work(run); });
}

json QueryJson(StatementContext& context, const std::string& sql) {
  json rows = json::array();
  engine::CallDuckDb([&] {
    const auto result = context.Start(ParseStatement(sql));
    engine::ForEachChunk(*result, [&](const duckdb::DataChunk& chunk) {
      for (idx_t row = 0; row < chunk.size(); ++row) rows.push_back(RowOf(*result, chunk, row, 0, true));
    });
  });
  return rows;
}

void ScanJson(Service& service, const catalog::Warehouse& warehouse, const iceberg::TableMetadata& table,
              const JsonScan& scan, const std::function<void(json&, std::size_t, std::int64_t)>& visit) {
  if (scan.files.empty()) return;
  engine::CallDuckDb([&] {
    const auto connection = service.database().ConnectWithoutLake();
    engine::StatementIo& io = engine::StatementIo::Of(*connection->context);
    io.Begin(&warehouse.store(), nullptr);
    std::map<std::uint64_t, std::size_t> places;
    for (std::size_t i = 0; i < scan.files.size(); ++i)
      places[io.FileNumber(scan.files[i].file.location)] = i;
    const engine::ChosenFiles chosen(*connection->context, table, scan.files);
    const auto pending = connection->PendingQuery(
        ParseVerbatim(fmt::format(R"(SELECT "$file_number", "$row_number", {} FROM {}() WHERE {})",
                                  scan.columns, engine::kChosenFilesScan, scan.condition)),
        duckdb::QueryResultOutputType::ALLOW_STREAMING);
    const auto result = engine::Execute(*pending);
    engine::ForEachChunk(*result, [&](const duckdb::DataChunk& chunk) {
      for (idx_t row = 0; row < chunk.size(); ++row) {
        json object = RowOf(*result, chunk, row, 2, false);
        visit(object, places.at(chunk.GetValue(0, row).GetValue<std::uint64_t>()),
              chunk.GetValue(1, row).GetValue<std::int64_t>());
      }
    });
  });
}

void WriteJson(storage::ObjectStore& store, const iceberg::TableMetadata& table, storage::SortedRecords& rows,
               iceberg::ChangeFiles& change) {
  const std::vector<iceberg::Field>& fields = table.schema().fields;
  duckdb::vector<LogicalType> types;
  for (const iceberg::Field& field : fields) types.push_back(engine::ToDuckDb(field.type));
  engine::TableWriter writer(store, table, change);
  duckdb::DataChunk chunk;
  chunk.Initialize(duckdb::Allocator::DefaultAllocator(), types);
  rows.Drain([&](std::string_view record) {
    const json row = json::parse(record.substr(storage::kSortKeySize));
    for (idx_t column = 0; column < fields.size(); ++column)
      chunk.SetValue(column, chunk.size(), MemberOf(row, fields[column].name, types[column]));
    chunk.SetCardinality(chunk.size() + 1);
    if (chunk.size() < STANDARD_VECTOR_SIZE) return;
    writer.Write(chunk);
    chunk.Reset();
  });
  writer.Write(chunk);
  writer.Flush();
}

}  // namespace tarn::query
