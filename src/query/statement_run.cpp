#include "query/statement_run.h"

#include <fmt/format.h>

#include <cmath>
#include <duckdb/catalog/catalog_search_path.hpp>
#include <duckdb/main/client_data.hpp>
#include <duckdb/main/pending_query_result.hpp>
#include <duckdb/planner/binder.hpp>

#include "engine/cancellation.h"
#include "engine/database.h"
#include "engine/execute.h"
#include "policy/onlooker.h"
#include "query/access/gate.h"
#include "query/commands/answer.h"
#include "query/commands/command.h"
#include "query/define/databases.h"
#include "query/federated/federated_entry.h"
#include "query/govern/audit_text.h"
#include "query/govern/edit.h"
#include "query/lake_catalog.h"
#include "query/result_reader.h"
#include "query/statement.h"
#include "query/trino/offload.h"
#include "query/workgroup/sights.h"
#include "upkeep/audit_table.h"
#include "upkeep/result_files.h"

namespace tarn::query {
namespace {

/// Athena bills each query by the megabyte, rounded up, and for 10 at least.
double AthenaPrice(std::int64_t bytes, double per_terabyte) {
  constexpr double kMega = kMiB;
  return std::max(10.0, std::ceil(static_cast<double>(bytes) / kMega)) / kMega * per_terabyte;
}

duckdb::unique_ptr<duckdb::CatalogSearchPath>& SearchPathOf(duckdb::Connection& connection) {
  return duckdb::ClientData::Get(*connection.context).catalog_search_path;
}

constexpr const char* kErrorNotKept = "the statement may hold a secret, so its error is not kept";

/// Without the passwords of URLs, as the audit log keeps a statement.
std::string AsAudited(const std::string& text) { return policy::Activity("", "", text).event().statement; }

}  // namespace

SessionState::SessionState(Service& lake, SessionOptions chosen) : service(lake), options(std::move(chosen)) {
  options.principal = ToLower(options.principal);
  options.read_only |= !policy::OnlookerOf(options.principal).empty();
  ConnectTo(service.DatabaseFor("", 0));
}

std::string SessionState::database() const {
  if (connection) return SearchPathOf(*connection)->GetDefault().schema;
  return options.database.empty() ? kDefaultDatabase : options.database;
}

void SessionState::ConnectTo(std::shared_ptr<engine::Database> other) {
  if (other == engine) return;
  const std::string current = database();
  connection = other->Connect();
  engine = std::move(other);
  SearchPathOf(*connection) = duckdb::make_uniq<duckdb::CatalogSearchPath>(
      *connection->context, duckdb::vector<duckdb::CatalogSearchEntry>{{kCatalogName, current}});
  ShareServers(*connection->context, service.options().servers);
}

StatementRun::StatementRun(SessionState& session, Destination& destination, const std::string& text)
    : session_(session),
      destination_(destination),
      activity_(session.options.principal, "", WithoutSecrets(text).value_or(text)),
      guard_(
          {.lake_folder = session.service.lake().folder,
           .shapes = [this](const catalog::TableRecord& table) { return Gate::Of(duckdb()).ShapeOf(table); }},
          session.options.principal, activity_),
      has_secret_(WithoutSecrets(text).has_value()) {
  // A parser's error quotes the statement.
  if (has_secret_) activity_.NoteCause(kErrorNotKept);
  destination_.note = {};
  if (const Submission* submission = destination_.submission) {
    destination_.note.request = submission->request;
    activity_.event().query_id = submission->id;
    activity_.event().result_note = destination_.note.ToText();
  }
}

// NOLINTNEXTLINE(bugprone-exception-escape): only for a null pointer, which a session never has.
StatementRun::~StatementRun() {
  engine::EndQuery(duckdb());
  Gate::Of(duckdb()).Begin(nullptr);
}

void StatementRun::Run(const std::string& sql) {
  Cursor rest(sql);
  if (const govern::Change* change = govern::FindChange(rest)) {
    RefuseIfReadOnly(change->phrase);
    return Govern(change->phrase, [&] { govern::RunChange(*change, rest, *this); });
  }
  const Command* command = FindCommand(rest);
  if (command == nullptr)
    return Audited(destination_.exports ? "export" : "query", true, [&] { RunQuery(sql); });
  const auto run = [&] { command->run(rest, *this); };
  if (InspectsPolicy(*command)) return Govern(command->phrase, run);
  if (command->phrase.starts_with("show") || command->phrase.starts_with("desc"))
    return Audited("describe", true, run);
  RefuseIfReadOnly(command->phrase);
  writes_files_ = command->phrase == "unload";
  Audited(writes_files_ ? "export" : command->phrase, true, [&] {
    if (!writes_files_) {
      NoteTarget(command->phrase, rest);
      RecordStart();
    }
    run();
  });
}

void StatementRun::RefuseIfReadOnly(std::string_view phrase) {
  if (!session_.options.read_only || phrase == "use") return;
  Govern(phrase, [&] {
    throw Error(ErrorCode::kPermissionDenied,
                fmt::format("`{}` is refused, because this session may only read", phrase));
  });
}

void StatementRun::Govern(std::string_view action, const std::function<void()>& work) {
  Audited(action, false, work);
}

void StatementRun::Audited(std::string_view action, bool in_workgroup, const std::function<void()>& work) {
  activity_.event().action = action;
  try {
    engine::CallDuckDb([&] {
      warehouse_ = service().lake().find_warehouse();
      guard_.SetWarehouse(warehouse_);
      guard_.RequireEntry();
      if (destination_.exports && !policy::OnlookerOf(session_.options.principal).empty())
        throw Error(ErrorCode::kPermissionDenied,
                    "nothing can be exported while viewing the lake as another principal");
      if (in_workgroup) EnterWorkgroup();
      relay_ = engine::RelayCancellation(destination_.cancel, duckdb());
      Gate::Of(duckdb()).Begin(&guard_);
      Gate::Of(duckdb()).exporting = destination_.exports || writes_files_;
      Refresh();
      work();
    });
  } catch (const Error& raised) {
    const Error error = Explain(raised);
    Finish(&error);
    throw Error(error);
  } catch (const std::exception& raised) {
    const Error error(ErrorCode::kInternal, raised.what());
    Finish(&error);
    throw;
  }
  Finish(nullptr);
}

Error StatementRun::Explain(const Error& error) const {
  const Submission* submission = destination_.submission;
  if (error.code() == ErrorCode::kCancelled && submission != nullptr && submission->abandoned.cancelled())
    return Abandoned();
  return turn_ ? turn_->Explain(error) : error;
}

void StatementRun::EnterWorkgroup() {
  workgroup_ = guard_.ChooseWorkgroup(session_.options.workgroup);
  activity_.event().workgroup = workgroup_.name;
  session_.ConnectTo(service().DatabaseFor(workgroup_.name, workgroup_.memory));
  if (warehouse_ != nullptr)
    turn_.emplace(workgroup_, warehouse_->catalog().leases(), destination_.cancel, duckdb());
  // It counts its bytes only once it has committed.
  if (activity_.event().action == "optimize") workgroup_.bytes_scanned_cutoff = 0;
}

void StatementRun::RunQuery(const std::string& sql) {
  Statement statement = AdmitStatement(duckdb(), sql);
  for (StatementPtr& preparation : statement.preparations) {
    Start(std::move(preparation));
    destination_.stats.execution_ms += Lap();
  }
  if (statement.query && !workgroup_.engine.empty())
    statement.query = trino::Offload(*this, sql, std::move(statement.query));
  if (statement.query) Deliver(std::move(statement.query));
}

void StatementRun::Deliver(StatementPtr query) {
  std::optional<std::int64_t>& row_count = activity_.event().row_count;
  if (std::exchange(destination_.answered, true) && destination_.parquet) throw NotOneResult();
  if (destination_.parquet) {
    writes_files_ = true;
    row_count =
        Start(ExportStatement(duckdb(), std::move(query)))->Fetch()->GetValue(0, 0).GetValue<std::int64_t>();
    return;
  }
  const bool is_plan = query->type == duckdb::StatementType::EXPLAIN_STATEMENT;
  const auto result = Start(std::move(query));
  std::optional<ResultSaver> saver;
  if (std::optional<ResultPlace> place = PlaceOfResult(is_plan))
    saver.emplace(*this, std::move(*place), destination_.note, *destination_.sink);
  // A short result needs only one record.
  const auto record = [&](std::optional<std::int64_t> total) {
    row_count = total;
    total && !saver ? RecordEnd(nullptr) : RecordStart();
    row_count = 0;
  };
  std::int64_t passed_on = 0;
  const auto count = [&](void* /*self*/) {
    if (row_count) row_count = passed_on;
  };
  const std::unique_ptr<void, decltype(count)> counted(this, count);
  (is_plan ? StreamPlan : StreamRows)(*result, record, saver ? *saver : *destination_.sink, passed_on);
}

std::optional<ResultPlace> StatementRun::PlaceOfResult(bool is_plan) {
  const Submission* submission = destination_.submission;
  ResultPlace place{workgroup_.result_location, workgroup_.encryption};
  if (submission == nullptr) {
    const bool saved = !place.folder.empty() && !is_plan && activity_.event().action != "describe" &&
                       policy::OnlookerOf(session_.options.principal).empty();
    return saved ? std::optional(place) : std::nullopt;
  }
  if (place.folder.empty() && turn_ && !submission->request.output_location.empty()) {
    place = {submission->request.output_location, submission->encryption};
    guard_.RequireLocation(place.folder);
  }
  place.csv = submission->csv && storage::IsRemote(place.folder);
  if (place.folder.empty())
    place = {upkeep::OwnResultsFolder(warehouse()), {}, false, submission->result_lifetime};
  place.most_bytes = submission->result_size;
  return place;
}

void StatementRun::NoteOutcome(const Error* failure) {
  policy::AuditEvent& event = activity_.event();
  QueryNote& note = destination_.note;
  const Stats& stats = destination_.stats;
  CountScans();
  // The history has only the records that name a workgroup.
  event.workgroup = note.request->workgroup;
  note.planning_ms = std::llround(stats.planning_ms);
  if (!event.filtered) note.scans = QueryNote::Scans{stats.files_scanned, stats.files_total, stats.warnings};
  if (failure != nullptr) {
    NoteSights(*this, note);  // An error may quote a cell.
    note.error = has_secret_ ? kErrorNotKept : AsAudited(failure->what());
    if (!has_secret_) note.hint = AsAudited(failure->hint());
  }
  event.result_note = note.ToText();
}

// Should the process die, the record of the start is the only one.
void StatementRun::NoteTarget(std::string_view phrase, Cursor sql) {
  if (warehouse_ == nullptr ||
      (phrase.find(' ') != std::string_view::npos && !phrase.ends_with("table") && !phrase.ends_with("view")))
    return;
  for (const char* words : {"into", "from", "table", "if exists"}) sql.Take(words);
  try {
    if (const auto table = warehouse_->catalog().FindTable(Qualify(sql.Path())))
      activity_.NoteTable(table->name.ToString());
  } catch (const Error& error) {
    if (error.code() != ErrorCode::kInvalidSql) throw;  // The statement itself says what is wrong with it.
  }
}

void StatementRun::RecordStart() {
  if (warehouse_ != nullptr && destination_.audited) activity_.Start(warehouse_->catalog());
}

void StatementRun::RecordEnd(const Error* failure) {
  if (warehouse_ == nullptr || !destination_.audited) return;
  activity_.event().bytes_scanned =
      bytes_counted_ + (counting_ ? engine::StatementIo::Of(duckdb()).counts().bytes : 0);
  activity_.End(warehouse_->catalog(), failure);
}

void StatementRun::Finish(const Error* failure) {
  turn_.reset();
  relay_ = {};
  engine::EndQuery(duckdb());
  destination_.stats.execution_ms += Lap();
  destination_.stats.filtered |= activity_.event().filtered;
  if (Gate& gate = Gate::Of(duckdb()); failure != nullptr && gate.in_statement())
    gate.NoteHiddenColumn(*failure);
  try {
    if (destination_.submission != nullptr) NoteOutcome(failure);
    RecordEnd(failure);
    // Only now: an erasure waits for the lease before it looks for the statement's text and result.
    EndLease();
    if (activity_.completed_batch()) upkeep::MoveAudit(*warehouse_);
  } catch (const Error& error) {
    // What was done stays done, and was recorded as it started.
    if (failure == nullptr)
      Warn(fmt::format("the audit log could not be brought up to date: {}", error.what()));
  }
  CountScans();
}

const catalog::Warehouse& StatementRun::warehouse() {
  if (warehouse_ == nullptr) throw NoLake(service().lake().folder);
  return *warehouse_;
}

const catalog::Warehouse& StatementRun::CreateLake() {
  if (warehouse_ == nullptr) {
    service().lake().create();
    Refresh();
  }
  return warehouse();
}

std::string StatementRun::current_database() { return session_.database(); }

catalog::TableName StatementRun::Qualify(const std::vector<std::string>& path) {
  if (path.size() == 1) return {current_database(), path[0]};
  if (path.size() > 3 || (path.size() == 3 && !IsCatalogName(path[0])))
    throw Error(ErrorCode::kInvalidSql, "a table is named TABLE or DATABASE.TABLE");
  return {path[path.size() - 2], path.back()};
}

void StatementRun::Answer(const std::vector<std::string>& columns,
                          const std::vector<std::vector<Cell>>& rows) {
  Deliver(AnswerQuery(columns, rows));
}

void StatementRun::Report(const std::string& message) {
  if (destination_.sink != nullptr) destination_.sink->Notify({.message = message});
}

void StatementRun::Warn(const std::string& message) {
  if (destination_.sink != nullptr) destination_.sink->Notify({.warning = true, .message = message});
}

std::unique_ptr<duckdb::QueryResult> StatementRun::Start(std::unique_ptr<duckdb::SQLStatement> query) {
  const bool copies = writes_files_ && query->type == duckdb::StatementType::COPY_STATEMENT;
  duckdb::ClientContext& context = duckdb();
  // Other threads start on a query as soon as it is planned, so the record must be there before.
  if (copies) {
    context.RunFunctionInTransaction([&] { duckdb::Binder::CreateBinder(context)->Bind(*query->Copy()); });
    RecordStart();
  }
  const auto pending = session_.connection->PendingQuery(StatementPtr(query.release()),
                                                         duckdb::QueryResultOutputType::ALLOW_STREAMING);
  destination_.stats.planning_ms += Lap();
  return engine::Execute(*pending);
}

void StatementRun::Refresh() {
  engine::EndQuery(duckdb());
  CountScans();
  warehouse_ = service().lake().find_warehouse();
  guard_.SetWarehouse(warehouse_);
  if (warehouse_ != nullptr && !lease_) lease_ = warehouse_->catalog().leases().Take();
  LakeView::Of(duckdb()).Begin(warehouse_, service().lake().folder);
  engine::StatementIo& io = engine::StatementIo::Of(duckdb());
  io.Begin(warehouse_ == nullptr ? nullptr : &service().CachedStoreOf(*warehouse_), destination_.parquet);
  if (workgroup_.bytes_scanned_cutoff > 0)
    io.CutOffAfter(workgroup_.bytes_scanned_cutoff - bytes_counted_, PastCutoff(workgroup_));
  counting_ = true;
}

void StatementRun::CountScans() {
  if (!std::exchange(counting_, false)) return;
  Stats& stats = destination_.stats;
  const engine::StatementIo& io = engine::StatementIo::Of(duckdb());
  const engine::ScanCounts counts = io.counts();
  bytes_counted_ += counts.bytes;
  stats.bytes_scanned += counts.bytes;
  stats.files_scanned += counts.files_opened;
  stats.files_total += counts.files_total;
  if (counts.bytes > 0)
    stats.athena_dollars += AthenaPrice(counts.bytes, service().options().price_per_terabyte);
  std::ranges::move(io.warnings.Messages(), std::back_inserter(stats.warnings));
}

double StatementRun::Lap() {
  const Clock::time_point start = std::exchange(lap_start_, Clock::now());
  return std::chrono::duration<double, std::milli>(lap_start_ - start).count();
}

}  // namespace tarn::query
