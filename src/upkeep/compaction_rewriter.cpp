#include "upkeep/compaction_rewriter.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <duckdb/parser/tableref/table_function_ref.hpp>

#include "engine/cancellation.h"
#include "engine/chosen_files.h"
#include "engine/database.h"
#include "engine/errors.h"
#include "engine/execute.h"
#include "engine/statement_io.h"
#include "engine/syntax.h"
#include "engine/table_writer.h"
#include "engine/write_functions.h"
#include "iceberg/columns.h"
#include "iceberg/deleted_rows.h"

namespace tarn::upkeep {
namespace {

using engine::Call;
using engine::Constant;
using engine::Expression;
using engine::Expressions;

constexpr std::int64_t kSampleRows = 4096;

engine::Source Chosen() {
  auto scan = duckdb::make_uniq<duckdb::TableFunctionRef>();
  scan->function = Call(engine::kChosenFilesScan, Expressions());
  return scan;
}

void Run(duckdb::Connection& connection, engine::Query query,
         const std::function<void(duckdb::DataChunk&)>& visit) {
  const auto pending =
      connection.PendingQuery(std::move(query), duckdb::QueryResultOutputType::ALLOW_STREAMING);
  engine::ForEachChunk(*engine::Execute(*pending), visit);
}

/// Always bytes: without a part of varying length, DuckDB gives a short key as a number.
Expression SortKey(const SortColumn& column) {
  const std::string order =
      fmt::format("{} NULLS {}", column.descending ? "DESC" : "ASC", column.nulls_first ? "FIRST" : "LAST");
  return Call("create_sort_key", engine::FieldAt(column.path), Constant(order), Constant(""),
              Constant(order));
}

/// Interleaves ranks, not the values' own bits, so that each column counts alike whatever its range.
Expression ZValue(duckdb::Connection& connection, const std::vector<SortColumn>& columns) {
  Expressions lists;
  for (const SortColumn& column : columns) lists.push_back(Call("list_sort", Call("list", SortKey(column))));
  engine::Query sampling = engine::Select(std::move(lists), Chosen());
  auto& sample = sampling->node->Cast<duckdb::SelectNode>().sample =
      duckdb::make_uniq<duckdb::SampleOptions>(1);
  sample->method = duckdb::SampleMethod::RESERVOIR_SAMPLE;
  sample->sample_size = duckdb::Value::BIGINT(kSampleRows);
  sample->is_percentage = false;

  Expressions arguments;
  Run(connection, std::move(sampling), [&](duckdb::DataChunk& chunk) {
    for (std::size_t i = 0; i < columns.size(); ++i) {
      arguments.push_back(SortKey(columns[i]));
      arguments.push_back(Constant(chunk.GetValue(i, 0)));
    }
  });
  return Call(engine::kZValue, std::move(arguments));
}

std::int64_t LiveRows(storage::ObjectStore& store, const iceberg::TableMetadata& table,
                      engine::ChosenFiles& files) {
  iceberg::DeletedRows deletes(store, table);
  std::int64_t rows = 0;
  for (const iceberg::ScanTask& task : files.tasks) {
    rows += task.file.record_count;
    if (!task.deletes.empty())
      rows -= std::ranges::count(files.left_out[task.file.location] = deletes.Of(task), true);
  }
  return rows;
}

}  // namespace

Rewriter::Rewriter(engine::Database& database, storage::ObjectStore& store, const CompactionRequest& request)
    : store_(store), request_(request), connection_(database.ConnectWithoutLake()) {}

Rewriter::~Rewriter() = default;

void Rewriter::Check(const iceberg::TableMetadata& table) const {
  for (const SortColumn& column : request_.columns) {
    const iceberg::Field* found = iceberg::FindColumn(table.schema(), column.path);
    if (found != nullptr && found->type.nested()) {
      throw Error(
          ErrorCode::kInvalidSql,
          fmt::format("cannot order by {}, which is a struct, list or map", fmt::join(column.path, ".")),
          Hint{"name a column or a struct's field that holds one value"});
    }
    if (found == nullptr || table.schema().FindScalar(found->id) == nullptr) {
      throw Error(ErrorCode::kInvalidSql,
                  fmt::format("{} has no column {} to order by", request_.table.ToString(),
                              fmt::join(column.path, ".")),
                  Hint{"name a column or a struct's field that holds one value in each row"});
    }
  }
}

std::int64_t Rewriter::Rewrite(const iceberg::TableMetadata& table,
                               const std::vector<iceberg::ScanTask>& tasks, iceberg::ChangeFiles& change,
                               index::IndexWriter& index) {
  if (request_.cancel != nullptr) request_.cancel->ThrowIfCancelled();
  duckdb::ClientContext& context = *connection_->context;
  const std::jthread relay = engine::RelayCancellation(request_.cancel, context);
  engine::StatementIo::Of(context).Begin(&store_, nullptr);
  engine::ChosenFiles chosen(context, table, tasks);
  const std::int64_t expected = LiveRows(store_, table, chosen);
  if (expected == 0) return 0;

  engine::TableWriter writer(store_, table, change, &index);
  engine::CallDuckDb([&] {
    engine::Query rows = engine::Select(engine::ListOf(engine::AllColumns()), Chosen());
    if (tasks[0].file.spec_id != table.default_spec_id) {
      for (Expression& key : engine::PartitionOrder(table)) engine::OrderBy(*rows, std::move(key));
    }
    if (request_.layout == Layout::kZOrder) engine::OrderBy(*rows, ZValue(*connection_, request_.columns));
    // DuckDB rebuilds a bare column from its key, which turns -0.0 into 0.0.
    for (const SortColumn& column : request_.columns) engine::OrderBy(*rows, SortKey(column));
    Run(*connection_, std::move(rows), [&](duckdb::DataChunk& chunk) { writer.Write(chunk); });
  });
  writer.Flush();
  bytes_read_ += engine::StatementIo::Of(context).counts().bytes;
  if (writer.rows() != expected) {
    throw Error(ErrorCode::kCorrupt,
                fmt::format("files of {} gave {} rows where its manifests count {}, so they stay as they are",
                            request_.table.ToString(), writer.rows(), expected),
                Hint{"`tarn verify` finds the damaged file"});
  }
  return writer.files();
}

}  // namespace tarn::upkeep
