#pragma once

#include <chrono>
#include <duckdb/main/connection.hpp>
#include <functional>
#include <optional>

#include "engine/statement_io.h"
#include "query/async/submission.h"
#include "query/commands/context.h"
#include "query/commands/cursor.h"
#include "query/parse.h"
#include "query/result.h"
#include "query/session.h"
#include "query/workgroup/turn.h"

namespace tarn::query {

/// What a session keeps from one statement to the next.
struct SessionState {
  SessionState(Service& lake, SessionOptions chosen);
  /// Moves to another of the service's engines, and stays in the same database.
  void ConnectTo(std::shared_ptr<engine::Database> other);
  std::string database() const;

  Service& service;
  SessionOptions options;
  std::shared_ptr<engine::Database> engine;
  std::unique_ptr<duckdb::Connection> connection;
};

/// Where the results and notices of one call go.
struct Destination {
  ResultSink* sink = nullptr;
  /// In place of a sink, gets the one result as the bytes of a Parquet file.
  engine::StatementIo::Writer parquet;
  bool exports = false;
  const CancelToken* cancel = nullptr;
  /// Set for an asynchronous query, whose rows are always saved, and whose outcome goes to the history.
  const Submission* submission = nullptr;
  bool audited = true;

  bool answered = false;
  Stats stats;
  /// Of the last statement.
  QueryNote note;
};

/// Returns the text without its byte-order mark. `hint` is for one that is longer than `limit`.
std::string_view CheckText(std::string_view sql, std::size_t limit, const char* hint);

inline Error NotOneResult() {
  return {ErrorCode::kUsage, "a Parquet file holds the result of exactly one query"};
}

/// One statement, from the check of its principal to its audit record.
class StatementRun final : public StatementContext {
 public:
  /// `text` is for the audit log.
  StatementRun(SessionState& session, Destination& destination, const std::string& text);
  ~StatementRun() override;
  StatementRun(const StatementRun&) = delete;
  StatementRun& operator=(const StatementRun&) = delete;

  void Run(const std::string& sql);
  /// For work on the policy. It is in no workgroup, so that no limit can keep itself from being changed.
  void Govern(std::string_view action, const std::function<void()>& work);
  void Audited(std::string_view action, bool in_workgroup, const std::function<void()>& work);
  /// Runs the query whose rows are the statement's result.
  void Deliver(StatementPtr query);
  /// Must come before anything is changed, or any row is given out by other means than Deliver().
  void RecordStart();

  Service& service() override { return session_.service; }
  policy::Guard& guard() override { return guard_; }
  const policy::Workgroup& workgroup() override { return workgroup_; }
  const CancelToken* cancel() override { return turn_ ? turn_->cancel() : destination_.cancel; }
  const catalog::Warehouse& warehouse() override;
  const catalog::Warehouse& CreateLake() override;
  catalog::TableName Qualify(const std::vector<std::string>& path) override;
  std::string current_database() override;
  void Answer(const std::vector<std::string>& columns, const std::vector<std::vector<Cell>>& rows) override;
  void Report(const std::string& message) override;
  void Warn(const std::string& message) override;
  duckdb::ClientContext& duckdb() override { return *session_.connection->context; }
  std::unique_ptr<duckdb::QueryResult> Start(std::unique_ptr<duckdb::SQLStatement> query) override;
  void Refresh() override;
  void EndLease() override { lease_.reset(); }

 private:
  using Clock = std::chrono::steady_clock;

  void RefuseIfReadOnly(std::string_view phrase);
  void EnterWorkgroup();
  void RunQuery(const std::string& sql);
  std::optional<ResultPlace> PlaceOfResult(bool is_plan);
  Error Explain(const Error& error) const;
  void NoteOutcome(const Error* failure);
  void NoteTarget(std::string_view phrase, Cursor sql);
  void RecordEnd(const Error* failure);
  void Finish(const Error* failure);
  void CountScans();
  /// Milliseconds since the last call.
  double Lap();

  SessionState& session_;
  Destination& destination_;
  const catalog::Warehouse* warehouse_ = nullptr;
  policy::Activity activity_;
  policy::Guard guard_;
  policy::Workgroup workgroup_;
  std::optional<Turn> turn_;
  std::jthread relay_;
  std::unique_ptr<catalog::Lease> lease_;  ///< Keeps VACUUM from the files that the statement may use.
  bool has_secret_;
  bool counting_ = false;      ///< The connection's counts are of this statement.
  bool writes_files_ = false;  ///< Its query sends rows out of the lake as it runs.
  std::int64_t bytes_counted_ = 0;
  Clock::time_point lap_start_ = Clock::now();
};

}  // namespace tarn::query
