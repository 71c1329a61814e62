#include "query/session.h"

#include <fmt/format.h>

#include <chrono>
#include <condition_variable>
#include <duckdb/main/pending_query_result.hpp>
#include <thread>

#include "base/text.h"
#include "engine/database.h"
#include "engine/errors.h"
#include "engine/statement_io.h"
#include "query/lake_catalog.h"
#include "query/result_reader.h"
#include "query/script.h"
#include "query/service.h"
#include "query/statement.h"

namespace tarn::query {
namespace {

using StatementPtr = duckdb::unique_ptr<duckdb::SQLStatement>;
using Clock = std::chrono::steady_clock;

/// Passes a cancellation on to DuckDB until the thread is destroyed. It polls, because a signal handler can
/// do no more than set the token, and repeats, because DuckDB forgets an interrupt between statements.
std::jthread RelayCancellation(const CancelToken* cancel, duckdb::ClientContext& context) {
  if (cancel == nullptr) return {};
  return std::jthread([cancel, &context](const std::stop_token& stop) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any stopped;
    while (
        !stopped.wait_for(lock, stop, std::chrono::milliseconds(20), [&] { return stop.stop_requested(); })) {
      if (cancel->cancelled()) context.Interrupt();
    }
  });
}

void CheckText(std::string_view sql, const Limits& limits) {
  if (sql.size() > limits.sql_size) {
    throw Error(ErrorCode::kLimitExceeded, "the SQL text is longer than " + FormatSize(limits.sql_size),
                Hint{"raise limits.sql_size in tarn.yml"});
  }
  // The parser would stop at a NUL, and run only what comes before it.
  if (sql.find('\0') != std::string_view::npos || !duckdb::Value::StringIsValid(sql.data(), sql.size())) {
    throw Error(ErrorCode::kInvalidSql, "the SQL text is not UTF-8, or holds a NUL byte");
  }
}

}  // namespace

Service::Service(Options options, LakeAccess lake)
    : options_(std::move(options)),
      lake_(std::move(lake)),
      database_(std::make_unique<engine::Database>(
          engine::DatabaseOptions{.memory = options_.memory,
                                  .threads = options_.threads,
                                  .scratch_folder = options_.scratch_folder})) {
  engine::CallDuckDb([&] { AttachLake(*database_); });
}

Service::~Service() = default;

class Session::Runner {
 public:
  /// Runs a statement's query and does something with its result.
  using Consumer = std::function<void(StatementPtr)>;

  explicit Runner(Service& service) : service_(service), connection_(service.database().Connect()) {
    engine::Execute(*connection_, fmt::format("USE {}.{}", kCatalogName, kDefaultDatabase));
  }

  Stats RunScript(std::string_view sql, const CancelToken* cancel, const engine::StatementIo::Writer& writer,
                  const Consumer& consume) {
    CheckText(sql, service_.options().limits);
    if (constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF"; sql.starts_with(kByteOrderMark)) {
      sql.remove_prefix(kByteOrderMark.size());
    }
    stats_ = {};
    lap_start_ = Clock::now();
    const std::jthread relay = RelayCancellation(cancel, context());
    const std::vector<StatementText> statements = SplitScript(sql);
    for (const StatementText& statement : statements) {
      try {
        if (cancel != nullptr) cancel->ThrowIfCancelled();
        engine::CallDuckDb([&] { RunStatement(statement.sql, writer, consume); });
      } catch (const Error& error) {
        if (statement.line == 1 || error.code() == ErrorCode::kCancelled) throw;
        throw Error(error.code(),
                    fmt::format("in the statement at line {}: {}", statement.line, error.what()),
                    Hint{error.hint()});
      }
    }
    return stats_;
  }

  duckdb::unique_ptr<duckdb::QueryResult> Start(StatementPtr statement) {
    const auto pending =
        connection_->PendingQuery(std::move(statement), duckdb::QueryResultOutputType::ALLOW_STREAMING);
    if (pending->HasError()) throw engine::FromDuckDb(pending->GetErrorObject());
    stats_.planning_ms += Lap();
    auto result = pending->Execute();
    if (result->HasError()) throw engine::FromDuckDb(result->GetErrorObject());
    return result;
  }

  duckdb::ClientContext& context() { return *connection_->context; }

 private:
  void RunStatement(const std::string& sql, const engine::StatementIo::Writer& writer,
                    const Consumer& consume) {
    const catalog::Warehouse* warehouse = service_.lake().find_warehouse();
    LakeView::Of(context()).Begin(warehouse, service_.lake().folder);
    engine::StatementIo& io = engine::StatementIo::Of(context());
    io.Begin(warehouse == nullptr ? nullptr : &warehouse->store(), writer);
    context().ClearInterrupt();
    try {
      Statement statement = AdmitStatement(context(), sql);
      for (StatementPtr& preparation : statement.preparations) {
        Start(std::move(preparation));
        stats_.execution_ms += Lap();
      }
      if (statement.query) consume(std::move(statement.query));
    } catch (...) {
      // Other threads may still be scanning for a result that nobody will read.
      context().Interrupt();
      context().CancelTransaction();
      throw;
    }
    stats_.execution_ms += Lap();
    const engine::ScanCounts counts = io.counts();
    stats_.bytes_scanned += counts.bytes;
    stats_.files_scanned += counts.files_opened;
    stats_.files_total += counts.files_total;
  }

  /// Milliseconds since the last call.
  double Lap() {
    const Clock::time_point start = std::exchange(lap_start_, Clock::now());
    return std::chrono::duration<double, std::milli>(lap_start_ - start).count();
  }

  Service& service_;
  std::unique_ptr<duckdb::Connection> connection_;
  Stats stats_;
  Clock::time_point lap_start_;
};

Session::Session(Service& service) : runner_(std::make_unique<Runner>(service)) {}
Session::~Session() = default;
Session::Session(Session&& other) noexcept = default;
Session& Session::operator=(Session&& other) noexcept = default;

Stats Session::Run(std::string_view sql, ResultSink& sink, const CancelToken* cancel) {
  return runner_->RunScript(sql, cancel, nullptr, [&](StatementPtr query) {
    const auto stream = query->type == duckdb::StatementType::EXPLAIN_STATEMENT ? StreamPlan : StreamRows;
    stream(*runner_->Start(std::move(query)), sink);
  });
}

Stats Session::ExportParquet(std::string_view sql, const std::function<void(std::string_view)>& write,
                             const CancelToken* cancel) {
  constexpr const char* kOneResult = "a Parquet file holds the result of exactly one query";
  bool exported = false;
  const Stats stats = runner_->RunScript(sql, cancel, write, [&](StatementPtr query) {
    if (std::exchange(exported, true)) throw Error(ErrorCode::kUsage, kOneResult);
    runner_->Start(ExportStatement(runner_->context(), std::move(query)));
  });
  if (!exported) throw Error(ErrorCode::kUsage, kOneResult);
  return stats;
}

}  // namespace tarn::query
