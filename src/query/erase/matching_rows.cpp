#include "query/erase/matching_rows.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <duckdb/parser/tableref/table_function_ref.hpp>
#include <ranges>

#include "catalog/suppressions.h"
#include "engine/cancellation.h"
#include "engine/chosen_files.h"
#include "engine/database.h"
#include "engine/execute.h"
#include "engine/statement_io.h"
#include "engine/table_writer.h"
#include "engine/types.h"
#include "ingest/pipeline/log_table.h"
#include "query/access/ingest_hash.h"
#include "query/erase/alerts.h"
#include "query/erase/condition.h"
#include "query/erase/origins.h"
#include "query/erase/readings.h"
#include "upkeep/erase/table_store.h"

namespace tarn::query {
namespace {

using duckdb::idx_t;
using duckdb::Value;
using engine::Expression;
using iceberg::ColumnPath;
using iceberg::DataFile;
using iceberg::TableMetadata;
using upkeep::Erasure;
using upkeep::FoundRows;

const ColumnPath& Time() {
  static const ColumnPath path = {"ts"};
  return path;
}

void Gather(const Value& value, const std::string& place, catalog::Cells& cells) {
  if (value.IsNull()) return;
  if (value.type().id() == duckdb::LogicalTypeId::STRUCT) {
    const auto& fields = duckdb::StructValue::GetChildren(value);
    for (idx_t i = 0; i < fields.size(); ++i)
      Gather(fields[i], place + "." + duckdb::StructType::GetChildName(value.type(), i), cells);
  } else if (value.type().InternalType() == duckdb::PhysicalType::LIST) {
    const auto& elements = duckdb::ListValue::GetChildren(value);
    for (idx_t i = 0; i < elements.size(); ++i) Gather(elements[i], fmt::format("{}[{}]", place, i), cells);
  } else {
    cells.Add(place, engine::ToLiteral(value).value_or(value.ToString()));
  }
}

/// What a log table's suppression is to be. Equalities give it their own values. Any other condition gives it
/// what each erased row had in the condition's columns: whatever has the same there meets the condition too.
class Suppressor {
 public:
  Suppressor(const Erasure& erasure, const ErasureCondition& condition, std::string source)
      : erasure_(erasure),
        condition_(condition),
        source_(std::move(source)),
        hash_(erasure.warehouse.catalog()) {}

  bool by_equalities() const { return by_equalities_; }

  void NoteEqualities(const iceberg::Schema& schema) {
    const std::optional<Alternatives> alternatives = condition_.AsEqualities(schema);
    by_equalities_ = alternatives.has_value();
    if (!alternatives) return;
    for (const std::vector<Equality>& equalities : *alternatives) {
      std::vector<ColumnPath> columns;
      for (const Equality& equality : equalities) {
        cells_.Add(std::to_string(columns.size()), equality.value);
        columns.push_back(equality.column);
      }
      Add(columns, erasure_.began);
    }
  }

  /// From `first` on, the chunk has the condition's columns and then the time.
  void NoteRow(const duckdb::DataChunk& chunk, idx_t first, idx_t row) {
    const Value time = chunk.GetValue(chunk.ColumnCount() - 1, row);
    const Micros ts = time.IsNull() ? erasure_.began : time.GetValueUnsafe<std::int64_t>();
    // An event that is dated ahead must stay away too, and take no other new event with it.
    const bool ahead = ts > erasure_.began;
    if (by_equalities_ && !ahead) return;
    std::vector<ColumnPath> columns = condition_.columns();
    if (ahead) columns.push_back(Time());
    for (idx_t i = 0; i < columns.size(); ++i)
      Gather(chunk.GetValue(first + i, row), std::to_string(i), cells_);
    Add(columns, std::max(ts, erasure_.began));
  }

  void Store() {
    const auto suppressions = std::views::values(pending_);
    AddSuppressions(erasure_.warehouse.catalog(), {suppressions.begin(), suppressions.end()});
    pending_.clear();
  }

 private:
  void Add(const std::vector<ColumnPath>& columns, Micros until) {
    catalog::Suppression& suppression =
        pending_.try_emplace(columns, erasure_.id, source_, columns).first->second;
    suppression.until = std::max(suppression.until, until);
    suppression.hashes.insert(hash_(cells_.Take()));
  }

  const Erasure& erasure_;
  const ErasureCondition& condition_;
  std::string source_;
  catalog::SuppressionHasher hash_;
  bool by_equalities_ = false;
  catalog::Cells cells_;
  std::map<std::vector<ColumnPath>, catalog::Suppression> pending_;
};

class Matcher final : public upkeep::RowFinder {
 public:
  Matcher(const Erasure& erasure, engine::Database& database, const ErasureCondition& condition,
          std::string name, const std::string& source)
      : erasure_(erasure), database_(database), condition_(condition), name_(std::move(name)) {
    if (source.empty()) return;
    const iceberg::Schema filled = ingest::ColumnsOfSource(erasure.warehouse, source);
    // To ingest, any other column would be NULL in every event.
    unsuppressable = !std::ranges::all_of(
        condition.columns(), [&](const ColumnPath& path) { return FindColumn(filled, path) != nullptr; });
    if (!unsuppressable) suppressor.emplace(erasure, condition, source);
    hashed = DoubtsOf(erasure.warehouse, source, condition.columns()).hashed;
  }

  FoundRows Find(const TableMetadata& table, const std::vector<DataFile>& files) override {
    FoundRows found;
    for (const ColumnReading& reading : ReadingsOf(table, condition_.columns())) {
      try {
        engine::CallDuckDb([&] { Scan(table, reading, files, found); });
      } catch (const Error& error) {
        throw WithoutValues(error);
      }
    }
    return found;
  }

  void Suppress() override {
    if (suppressor) suppressor->Store();
  }

  std::optional<Suppressor> suppressor;
  bool unsuppressable = false;
  bool hashed = false;

 private:
  /// DuckDB's messages quote the condition and the rows.
  Error WithoutValues(const Error& error) const {
    const std::string_view message = error.what();
    const std::string_view first_line = message.substr(0, message.find('\n'));
    if (error.code() == ErrorCode::kInvalidSql) {
      const bool safe = !erasure_.mentions.Any(first_line, /*related=*/true);
      return {error.code(), fmt::format("the condition does not suit {}{}{}", name_, safe ? ": " : "",
                                        safe ? first_line : "")};
    }
    if (error.code() != ErrorCode::kQueryFailed) return error;
    return {
        error.code(), "the condition fails on " + name_ + ", or one of its files cannot be read",
        Hint{
            "compare each column with a value of its own type, or use TRY_CAST; `tarn verify` checks files"}};
  }

  engine::Query Query(const ColumnReading& reading, bool with_cells) const {
    engine::Expressions columns;
    for (const char* name : {"$file_number", "$row_number"})
      columns.push_back(duckdb::make_uniq<duckdb::ColumnRefExpression>(name));
    if (with_cells) {
      for (const ColumnPath& path : condition_.columns()) columns.push_back(engine::FieldAt(path));
      columns.push_back(engine::FieldAt(Time()));
    }
    // In files written since, a dropped column reads as NULL, which says nothing of their rows.
    Expression where = condition_.Copy(reading.dropped);
    auto scan = duckdb::make_uniq<duckdb::TableFunctionRef>();
    scan->function = engine::Call(engine::kChosenFilesScan, engine::Expressions());
    return engine::Select(std::move(columns), std::move(scan), std::move(where));
  }

  /// A row of an equality delete file can go only if every row that it deletes goes too. Otherwise the file
  /// loses just the columns that it does not compare.
  bool RowsCanGo(const ColumnReading& reading, const DataFile& file) const {
    return file.content == iceberg::FileContent::kData ||
           std::ranges::all_of(condition_.columns(), [&](const ColumnPath& path) {
             return std::ranges::count(file.equality_ids, RequireColumn(reading.schema, path).id) > 0;
           });
  }

  void Scan(TableMetadata table, const ColumnReading& reading, const std::vector<DataFile>& files,
            FoundRows& found) {
    *std::ranges::find(table.schemas, table.current_schema_id, &iceberg::Schema::id) = reading.schema;
    if (!table.snapshots.empty()) table.current_snapshot_id = table.snapshots[0].id;
    const auto connection = database_.ConnectWithoutLake();
    duckdb::ClientContext& context = *connection->context;
    AllowIngestHash(context, erasure_.warehouse.catalog());
    const std::jthread relay = engine::RelayCancellation(erasure_.request.cancel, context);
    engine::StatementIo& io = engine::StatementIo::Of(context);
    io.Begin(&erasure_.warehouse.store(), nullptr);
    std::vector<iceberg::ScanTask> tasks;
    std::map<std::uint64_t, const DataFile*> by_number;
    for (const DataFile& file : files) {
      tasks.push_back({file});
      by_number[io.FileNumber(file.location)] = &file;
    }
    engine::ChosenFiles chosen(context, table, std::move(tasks));
    chosen.use_index = true;
    const iceberg::Field* time = FindColumn(reading.schema, Time());
    const bool with_cells = suppressor && erasure_.request.confirmed && time != nullptr &&
                            time->type.id == iceberg::TypeId::kTimestampTz;
    const auto pending =
        connection->PendingQuery(Query(reading, with_cells), duckdb::QueryResultOutputType::ALLOW_STREAMING);
    engine::ForEachChunk(*engine::Execute(*pending), [&](duckdb::DataChunk& chunk) {
      chunk.Flatten();
      for (idx_t row = 0; row < chunk.size(); ++row) {
        const DataFile& file = *by_number.at(duckdb::FlatVector::GetData<std::uint64_t>(chunk.data[0])[row]);
        const std::int64_t position = duckdb::FlatVector::GetData<std::int64_t>(chunk.data[1])[row];
        if (position >= file.record_count)
          throw Error(ErrorCode::kCorrupt, "a file of " + name_ + " has more rows than its table says");
        std::vector<bool>& flags = found.try_emplace(file.location, file.record_count).first->second;
        if (RowsCanGo(reading, file)) flags[position] = true;
        if (with_cells && suppressor) suppressor->NoteRow(chunk, 2, row);
      }
    });
  }

  const Erasure& erasure_;
  engine::Database& database_;
  const ErasureCondition& condition_;
  std::string name_;
};

class MatchingRows final : public upkeep::TableStore {
 public:
  MatchingRows(Erasure& erasure, const catalog::TableName& table, Matcher& matcher,
               std::unique_ptr<upkeep::RowFinder> owned)
      : TableStore(erasure, "table", table, std::move(owned)), matcher_(matcher) {}

  void Survey() override {
    if (const std::optional<TableMetadata> table = Load()) {
      // So that a condition that does not bind is refused even while the table is empty.
      matcher_.Find(*table, {});
      if (matcher_.suppressor) matcher_.suppressor->NoteEqualities(table->schema());
    }
    TableStore::Survey();
  }

  void Report(std::vector<upkeep::ErasureItem>& items) const override {
    TableStore::Report(items);
    if (matcher_.hashed) {
      items.push_back({.place = "hashed",
                       .name = name().ToString(),
                       .status = upkeep::ErasureStatus::kOutOfReach,
                       .detail =
                           "the source hashes a tested column, so its rows match only ingest_hash('...'), "
                           "and any from before that only the clear value"});
    }
    if (matcher_.unsuppressable) {
      items.push_back({.place = "suppression",
                       .name = name().ToString(),
                       .status = upkeep::ErasureStatus::kOutOfReach,
                       .detail = "the condition tests a column that ingest does not fill, so the same events "
                                 "would be stored again"});
    }
    if (!matcher_.suppressor || (!matcher_.suppressor->by_equalities() && tally().copies == 0)) return;
    items.push_back(
        {.place = "suppression",
         .name = name().ToString(),
         .status = erasure().status(),
         .detail = fmt::format(
             "ingest drops {} dated up to {}, and stores later ones",
             matcher_.suppressor->by_equalities() ? "matching events"
                                                  : "events like the erased ones in the condition's columns,",
             erasure().request.confirmed ? FormatTime(erasure().began / kMicrosPerSecond * kMicrosPerSecond)
                                         : "now")});
  }

 private:
  Matcher& matcher_;
};

}  // namespace

std::string SourceOf(const catalog::Warehouse& warehouse, const catalog::TableName& name,
                     const TableMetadata& table) {
  if (ingest::IsSourcesTable(warehouse, name)) return ToLower(name.table);
  return table.Property("tarn.source", "");
}

std::unique_ptr<upkeep::ErasableStore> MatchingRowStore(Erasure& erasure, engine::Database& database,
                                                        const ErasureCondition& condition,
                                                        const catalog::TableName& table,
                                                        const std::string& source, AlertStore& alerts) {
  auto matcher = std::make_unique<Matcher>(erasure, database, condition, table.ToString(), source);
  Matcher& lent = *matcher;
  return std::make_unique<MatchingRows>(erasure, table, lent, alerts.Watch(std::move(matcher)));
}

}  // namespace tarn::query
