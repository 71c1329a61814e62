#include "query/session.h"

#include <fmt/format.h>

#include <chrono>
#include <cmath>
#include <duckdb/catalog/catalog_search_path.hpp>
#include <duckdb/main/client_data.hpp>
#include <duckdb/main/pending_query_result.hpp>
#include <thread>

#include "base/text.h"
#include "engine/cancellation.h"
#include "engine/database.h"
#include "engine/errors.h"
#include "engine/execute.h"
#include "engine/statement_io.h"
#include "engine/write_functions.h"
#include "query/athena/functions.h"
#include "query/commands/answer.h"
#include "query/commands/command.h"
#include "query/define/databases.h"
#include "query/federated/federated_entry.h"
#include "query/lake_catalog.h"
#include "query/parse.h"
#include "query/result_reader.h"
#include "query/script.h"
#include "query/service.h"
#include "query/statement.h"

namespace tarn::query {
namespace {

using Clock = std::chrono::steady_clock;

void AddFunctions(duckdb::Connection& setup) {
  engine::AddWriteFunctions(setup);
  AddAthenaFunctions(setup);
}

/// Athena bills each query by the megabyte, rounded up, and for 10 at least.
double AthenaPrice(std::int64_t bytes, double per_terabyte) {
  constexpr double kMega = kMiB;
  return std::max(10.0, std::ceil(static_cast<double>(bytes) / kMega)) / kMega * per_terabyte;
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
                                  .scratch_folder = options_.scratch_folder,
                                  .prepare = AddFunctions,
                                  .limits = options_.limits})) {
  engine::CallDuckDb([&] { AttachLake(*database_); });
}

Service::~Service() = default;

class Session::Runner final : public StatementContext {
 public:
  /// Where a script's results and notices go.
  struct Destination {
    /// Runs a statement's query and does something with its result.
    std::function<void(StatementPtr)> consume;
    engine::StatementIo::Writer writer;
    ResultSink* notices = nullptr;
  };

  explicit Runner(Service& service) : service_(service), connection_(service.database().Connect()) {
    engine::Execute(*connection_, fmt::format("USE {}.{}", kCatalogName, kDefaultDatabase));
    ShareServers(*connection_->context, service.options().servers);
  }

  Stats RunScript(std::string_view sql, const CancelToken* cancel, Destination destination) {
    CheckText(sql, service_.options().limits);
    if (constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF"; sql.starts_with(kByteOrderMark)) {
      sql.remove_prefix(kByteOrderMark.size());
    }
    cancel_ = cancel;
    destination_ = std::move(destination);
    stats_ = {};
    lap_start_ = Clock::now();
    const std::jthread relay = engine::RelayCancellation(cancel, duckdb());
    const std::vector<StatementText> statements = SplitScript(sql);
    for (const StatementText& statement : statements) {
      try {
        if (cancel != nullptr) cancel->ThrowIfCancelled();
        engine::CallDuckDb([&] { RunStatement(statement.sql); });
      } catch (const Error& error) {
        if (statement.line == 1 || error.code() == ErrorCode::kCancelled) throw;
        throw Error(error.code(),
                    fmt::format("in the statement at line {}: {}", statement.line, error.what()),
                    Hint{error.hint()});
      }
    }
    return stats_;
  }

  Service& service() override { return service_; }
  const CancelToken* cancel() override { return cancel_; }
  duckdb::ClientContext& duckdb() override { return *connection_->context; }

  const catalog::Warehouse& warehouse() override {
    const catalog::Warehouse* found = LakeView::Of(duckdb()).warehouse();
    if (found == nullptr) throw NoLake(service_.lake().folder);
    return *found;
  }

  const catalog::Warehouse& CreateLake() override {
    if (LakeView::Of(duckdb()).warehouse() == nullptr) {
      service_.lake().create();
      Refresh();
    }
    return warehouse();
  }

  std::string current_database() override {
    return duckdb::ClientData::Get(duckdb()).catalog_search_path->GetDefault().schema;
  }

  catalog::TableName Qualify(const std::vector<std::string>& path) override {
    if (path.size() == 1) return {current_database(), path[0]};
    if (path.size() > 3 || (path.size() == 3 && !IsCatalogName(path[0])))
      throw Error(ErrorCode::kInvalidSql, "a table is named TABLE or DATABASE.TABLE");
    return {path[path.size() - 2], path.back()};
  }

  void Answer(const std::vector<std::string>& columns, const std::vector<std::vector<Cell>>& rows) override {
    destination_.consume(AnswerQuery(columns, rows));
  }
  void Report(const std::string& message) override { Notify({.message = message}); }
  void Warn(const std::string& message) override { Notify({.warning = true, .message = message}); }

  std::unique_ptr<duckdb::QueryResult> Start(std::unique_ptr<duckdb::SQLStatement> query) override {
    const auto pending = connection_->PendingQuery(StatementPtr(query.release()),
                                                   duckdb::QueryResultOutputType::ALLOW_STREAMING);
    stats_.planning_ms += Lap();
    return engine::Execute(*pending);
  }

  void Refresh() override {
    engine::EndQuery(duckdb());
    CountScans();
    const catalog::Warehouse* found = service_.lake().find_warehouse();
    if (found != nullptr && !lease_) lease_ = found->catalog().leases().Take();
    LakeView::Of(duckdb()).Begin(found, service_.lake().folder);
    engine::StatementIo::Of(duckdb()).Begin(found == nullptr ? nullptr : &found->store(),
                                            destination_.writer);
  }

  void EndLease() override { lease_.reset(); }

 private:
  void RunStatement(const std::string& sql) {
    counting_ = false;
    try {
      Refresh();
      if (!RunCommand(sql, *this)) {
        Statement statement = AdmitStatement(duckdb(), sql);
        for (StatementPtr& preparation : statement.preparations) {
          Start(std::move(preparation));
          stats_.execution_ms += Lap();
        }
        if (statement.query) destination_.consume(std::move(statement.query));
      }
    } catch (...) {
      engine::EndQuery(duckdb());
      EndLease();
      throw;
    }
    EndLease();
    stats_.execution_ms += Lap();
    CountScans();
  }

  void CountScans() {
    if (!std::exchange(counting_, true)) return;
    const engine::ScanCounts counts = engine::StatementIo::Of(duckdb()).counts();
    stats_.bytes_scanned += counts.bytes;
    stats_.files_scanned += counts.files_opened;
    stats_.files_total += counts.files_total;
    if (counts.bytes > 0)
      stats_.athena_dollars += AthenaPrice(counts.bytes, service_.options().price_per_terabyte);
    std::ranges::move(engine::StatementIo::Of(duckdb()).warnings.Messages(),
                      std::back_inserter(stats_.warnings));
  }

  void Notify(const Notice& notice) const {
    if (destination_.notices != nullptr) destination_.notices->Notify(notice);
  }

  /// Milliseconds since the last call.
  double Lap() {
    const Clock::time_point start = std::exchange(lap_start_, Clock::now());
    return std::chrono::duration<double, std::milli>(lap_start_ - start).count();
  }

  Service& service_;
  std::unique_ptr<duckdb::Connection> connection_;
  const CancelToken* cancel_ = nullptr;
  Destination destination_;
  std::unique_ptr<catalog::Lease> lease_;  ///< Keeps VACUUM from the files that the statement may use.
  bool counting_ = false;                  ///< The connection's counts are of the present statement.
  Stats stats_;
  Clock::time_point lap_start_;
};

Session::Session(Service& service) : runner_(std::make_unique<Runner>(service)) {}
Session::~Session() = default;
Session::Session(Session&& other) noexcept = default;
Session& Session::operator=(Session&& other) noexcept = default;

Stats Session::Run(std::string_view sql, ResultSink& sink, const CancelToken* cancel) {
  return runner_->RunScript(sql, cancel,
                            {.consume =
                                 [&](StatementPtr query) {
                                   const auto stream = query->type == duckdb::StatementType::EXPLAIN_STATEMENT
                                                           ? StreamPlan
                                                           : StreamRows;
                                   stream(*runner_->Start(std::move(query)), sink);
                                 },
                             .notices = &sink});
}

Stats Session::ExportParquet(std::string_view sql, const std::function<void(std::string_view)>& write,
                             const CancelToken* cancel) {
  constexpr const char* kOneResult = "a Parquet file holds the result of exactly one query";
  bool exported = false;
  const Stats stats =
      runner_->RunScript(sql, cancel,
                         {.consume =
                              [&](StatementPtr query) {
                                if (std::exchange(exported, true)) throw Error(ErrorCode::kUsage, kOneResult);
                                runner_->Start(ExportStatement(runner_->duckdb(), std::move(query)));
                              },
                          .writer = write});
  if (!exported) throw Error(ErrorCode::kUsage, kOneResult);
  return stats;
}

}  // namespace tarn::query
