#include "engine/execute.h"

#include <duckdb/execution/executor.hpp>
#include <duckdb/main/client_context.hpp>
#include <duckdb/main/client_context_state.hpp>
#include <duckdb/main/stream_query_result.hpp>
#include <duckdb/parallel/event.hpp>

#include "engine/errors.h"

namespace tarn::engine {
namespace {

struct WorkerError final : duckdb::ClientContextState {
  using ClientContextState::QueryEnd;
  /// `reported` is the result's own error.
  void QueryEnd(duckdb::ClientContext& /*context*/,
                duckdb::optional_ptr<duckdb::ErrorData> reported) override {
    const duckdb::ErrorData cause = std::exchange(error, {});
    if (cause.HasError() && reported && reported->Type() == duckdb::ExceptionType::INTERRUPT)
      *reported = cause;
  }

  duckdb::ErrorData error;
};

/// The executor and its error are gone by QueryEnd(). It drops its events just before.
class ErrorKeeper final : public duckdb::Event {
 public:
  ErrorKeeper(duckdb::Executor& running, duckdb::shared_ptr<WorkerError> kept)
      : Event(running), kept_(std::move(kept)) {}
  // NOLINTNEXTLINE(bugprone-exception-escape): the pointer is never null.
  ~ErrorKeeper() override {
    if (executor.HasError()) kept_->error = executor.GetError();
  }
  void Schedule() override {}

 private:
  duckdb::shared_ptr<WorkerError> kept_;
};

}  // namespace

duckdb::unique_ptr<duckdb::QueryResult> Execute(duckdb::PendingQueryResult& query) {
  if (query.HasError()) throw FromDuckDb(query.GetErrorObject());
  auto result = query.Execute();
  if (result->HasError()) throw FromDuckDb(result->GetErrorObject());
  if (result->type == duckdb::QueryResultType::STREAM_RESULT) {
    duckdb::ClientContext& context = *result->Cast<duckdb::StreamQueryResult>().context;
    context.GetExecutor().AddEvent(duckdb::make_shared_ptr<ErrorKeeper>(
        context.GetExecutor(), context.registered_state->GetOrCreate<WorkerError>("tarn_worker_error")));
  }
  return result;
}

}  // namespace tarn::engine
