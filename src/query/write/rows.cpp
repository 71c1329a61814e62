#include "query/write/rows.h"

#include <fmt/format.h>

#include <duckdb/main/client_context.hpp>
#include <duckdb/parser/expression/window_expression.hpp>
#include <duckdb/planner/binder.hpp>
#include <numeric>
#include <thread>

#include "base/text.h"
#include "base/uuid.h"
#include "engine/cancellation.h"
#include "engine/errors.h"
#include "engine/table_writer.h"
#include "engine/types.h"
#include "engine/write_functions.h"

namespace tarn::query {
namespace {

using engine::Constant;
using engine::Expression;
using engine::Expressions;
using engine::Query;

constexpr int kMostAttempts = 20;

/// DuckDB's transactions hold nothing of ours, but they decide what now() is.
class OneMoment {
 public:
  explicit OneMoment(duckdb::ClientContext& context) : context_(context) {
    context_.transaction.SetAutoCommit(false);
  }
  ~OneMoment() {
    engine::EndQuery(context_);
    if (context_.transaction.HasActiveTransaction()) context_.transaction.Rollback(nullptr);
  }
  OneMoment(const OneMoment&) = delete;
  OneMoment& operator=(const OneMoment&) = delete;

 private:
  duckdb::ClientContext& context_;
};

}  // namespace

duckdb::BoundStatement BindQuery(StatementContext& context, const duckdb::SelectStatement& query,
                                 const std::function<void(duckdb::CatalogEntry&)>& on_lookup) {
  duckdb::BoundStatement bound;
  context.duckdb().RunFunctionInTransaction([&] {
    const auto binder = duckdb::Binder::CreateBinder(context.duckdb());
    binder->SetCatalogLookupCallback(on_lookup);
    bound = binder->Bind(*query.Copy());
  });
  return bound;
}

Expression Assign(Expression value, const iceberg::Field& column) {
  const duckdb::Value null(engine::ToDuckDb(column.type));
  if (!value || value->GetExpressionClass() == duckdb::ExpressionClass::DEFAULT) return Constant(null);
  return engine::Call(engine::kAssign, std::move(value), Constant(null), Constant(column.name));
}

std::vector<std::size_t> FindColumns(const iceberg::Schema& schema, std::span<const std::string> names) {
  std::vector<std::size_t> positions(names.empty() ? schema.fields.size() : 0);
  std::iota(positions.begin(), positions.end(), 0);
  for (const std::string& name : names) {
    const auto field =
        std::ranges::find_if(schema.fields, [&](const auto& f) { return EqualsIgnoreCase(f.name, name); });
    if (field == schema.fields.end())
      throw Error(ErrorCode::kInvalidSql, fmt::format("the table has no column {:?}", name),
                  Hint{"DESCRIBE lists its columns"});
    const auto position = static_cast<std::size_t>(field - schema.fields.begin());
    if (std::ranges::count(positions, position) > 0)
      throw Error(ErrorCode::kInvalidSql, fmt::format("the column {:?} is given twice", name));
    positions.push_back(position);
  }
  return positions;
}

Expressions AssignRow(const iceberg::Schema& schema, const std::vector<std::size_t>& positions,
                      Expressions values) {
  if (values.size() != positions.size()) {
    throw Error(ErrorCode::kInvalidSql,
                fmt::format("{} given for {}", Counted(std::ssize(values), "value"),
                            Counted(std::ssize(positions), "column")),
                Hint{"name the columns that the values are for, in brackets"});
  }
  Expressions row(schema.fields.size());
  for (std::size_t i = 0; i < positions.size(); ++i) row[positions[i]] = std::move(values[i]);
  for (std::size_t i = 0; i < row.size(); ++i)
    row[i] = engine::Named(schema.fields[i].name, Assign(std::move(row[i]), schema.fields[i]));
  return row;
}

Query InPartitionOrder(Query rows, const iceberg::TableMetadata& table) {
  Expressions keys = engine::PartitionOrder(table);
  if (keys.empty()) return rows;
  auto arrival = duckdb::make_uniq<duckdb::WindowExpression>(duckdb::ExpressionType::WINDOW_ROW_NUMBER, "",
                                                             "", "row_number");
  arrival->start = duckdb::WindowBoundary::UNBOUNDED_PRECEDING;
  arrival->end = duckdb::WindowBoundary::CURRENT_ROW_RANGE;
  keys.push_back(std::move(arrival));
  Query sorted =
      engine::Select(engine::ListOf(engine::AllColumns()), engine::Subquery(std::move(rows), "$rows"));
  for (Expression& key : keys) engine::OrderBy(*sorted, std::move(key));
  return sorted;
}

void ForEachChunk(StatementContext& context, Query query,
                  const std::function<void(duckdb::DataChunk&)>& visit) {
  engine::ForEachChunk(*context.Start(std::move(query)), visit);
}

std::int64_t WriteRows(StatementContext& context, Query rows, const iceberg::TableMetadata& table,
                       iceberg::ChangeFiles& change) {
  engine::TableWriter writer(context.warehouse().store(), table, change);
  ForEachChunk(context, InPartitionOrder(std::move(rows), table),
               [&](duckdb::DataChunk& chunk) { writer.Write(chunk); });
  writer.Flush();
  return writer.rows();
}

void RetryOnConflict(StatementContext& context, const std::function<void()>& attempt) {
  for (int attempts = 1;; ++attempts) {
    try {
      const OneMoment moment(context.duckdb());
      return attempt();
    } catch (const Error& error) {
      if (error.code() != ErrorCode::kCommitConflict) throw;
      if (attempts == kMostAttempts) {
        throw Error(error.code(),
                    fmt::format("nothing was changed, after {} attempts: {}", attempts, error.what()),
                    Hint{"try again when the table is less busy, or narrow the statement's condition to "
                         "older partitions"});
      }
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(NewRandomId() % (std::int64_t{25} * attempts)));
    context.Refresh();
  }
}

void Commit(StatementContext& context, const catalog::TableName& table, iceberg::ChangeFiles& change) {
  if (context.cancel() != nullptr) context.cancel()->ThrowIfCancelled();
  // Only a ledger's entries can make it false.
  static_cast<void>(context.warehouse().Commit({{table, &change}}));
}

}  // namespace tarn::query
