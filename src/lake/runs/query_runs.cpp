#include "lake/runs/query_runs.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>

#include "base/crypto.h"
#include "base/log.h"
#include "base/uuid.h"
#include "lake/background.h"
#include "lake/runs/history.h"
#include "lake/state.h"
#include "policy/own_history.h"
#include "query/async/descriptions.h"
#include "query/commands/clauses.h"
#include "upkeep/result_files.h"

namespace tarn::lake {
namespace {

using query::QueryNote;
using query::StatementContext;
using std::chrono::milliseconds;

constexpr std::size_t kLongestName = 255;

/// Runs `work` at once and then at intervals, and less often while it fails.
std::jthread Repeat(milliseconds interval, const char* failure, std::function<void()> work) {
  return std::jthread([interval, failure, work = std::move(work)](const std::stop_token& stop) {
    for (milliseconds pause{0}; Pause(stop, pause);) {
      try {
        work();
        pause = interval;
      } catch (const std::exception& error) {
        Log(LogLevel::kWarning, failure, {{"cause", error.what()}});
        pause = std::max(interval, std::min(2 * pause, milliseconds(5000)));
      }
    }
  });
}

/// It is spelt as a UUID of version 8, which no random id is.
std::string IdFor(policy::Guard& guard, const std::string& token) {
  const std::string hash =
      Sha256(fmt::format("{:?} {} {}", guard.principal(), policy::FormerHistoryEnd(guard), token));
  return fmt::format("{}-{}-8{}-8{}-{}", hash.substr(0, 8), hash.substr(8, 4), hash.substr(12, 3),
                     hash.substr(15, 3), hash.substr(18, 12));
}

/// Keeps two servers from both taking a request for the first with its token.
std::unique_ptr<catalog::Lease> LockId(catalog::Leases& leases, const std::string& id) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(30);
  while (std::chrono::steady_clock::now() < deadline) {
    if (auto lock = leases.TakePlace("query ids " + id.substr(0, 1), 1)) return lock;
    std::this_thread::sleep_for(milliseconds(5));
  }
  throw QueueFull("too many queries are being submitted at once");
}

void ChooseOutput(StatementContext& context, const QueryRequest& request, query::Submission& submission) {
  if (request.output_location.empty()) {
    if (request.encryption.encryption.empty()) return;
    throw Error(ErrorCode::kUsage, "the encryption of a result can be chosen only with its location");
  }
  if (!storage::IsRemote(request.output_location))
    throw Error(ErrorCode::kUsage, "the location for a result must be s3://bucket/prefix");
  const std::string location = query::NormalLocation(request.output_location);
  try {
    context.guard().RequireLocation(location);
  } catch (const Error& error) {
    if (error.code() != ErrorCode::kPermissionDenied) throw;
    throw Error(error.code(), error.what(), Hint{"name no output location, and the lake keeps the result"});
  }
  // The history must not name a file that erasure cannot even look for.
  context.warehouse().store().Stat(location + "/" + submission.id + ".jsonl");
  submission.request.output_location = location;
  submission.encryption = request.encryption;
}

/// For the audit log.
std::string Brief(const std::string& id) { return id.substr(0, 128); }

}  // namespace

void Ask(const Lake& caller, const std::string& action, const std::string& text,
         const std::function<void(StatementContext&)>& work) {
  query::Ask(caller.state().Queries(), caller.principal(), action, text, work);
}

QueryRuns::QueryRuns(const Lake& lake)
    : lake_(lake),
      catalog_(lake.state().Require().catalog()),
      roster_(catalog_),
      queue_([this]() -> query::Service& { return lake_.state().Queries(); }, catalog_, roster_,
             lake.state().config.server.running_queries) {
  if (catalog_.read_only()) return;
  tender_ = Repeat(milliseconds(200), "cannot record the state of queries", [this] { queue_.Tend(); });
  const milliseconds interval = std::clamp<milliseconds>(lake.state().config.server.keep_results / 2,
                                                         milliseconds(500), std::chrono::minutes(10));
  sweeper_ = Repeat(interval, "cannot clear up after queries", [this] {
    roster_.FindAll();  // It ends the queries of servers that have gone.
    RemoveExpiredResults();
  });
}

void QueryRuns::Stop(const CancelToken& out_of_time) {
  sweeper_.request_stop();
  queue_.Stop(out_of_time);
  tender_ = {};
  sweeper_ = {};
}

void QueryRuns::RemoveExpiredResults() {
  const catalog::Warehouse& warehouse = lake_.state().Require();
  const Micros oldest = Now() - (lake_.state().config.server.keep_results.count() * kMicrosPerMilli);
  warehouse.store().Walk(upkeep::OwnResultsFolder(warehouse), [&](const storage::ObjectInfo& file) {
    // A query may still be writing an unfinished file, and S3 keeps times to the second.
    const Micros grace = file.location.ends_with(".tmp") ? kMicrosPerDay : 2 * kMicrosPerSecond;
    if (file.modified < oldest - grace) warehouse.store().Remove(file.location);
  });
}

QueryRuns::Found QueryRuns::Locate(StatementContext& context, const std::string& id) {
  if (id.size() != NewUuid().size() || id.find_first_not_of("0123456789abcdef-") != std::string::npos)
    return {};
  Found found{catalog_.audit().FindQuery(id)};
  if (!found) {
    const std::vector<PendingQuery> all = roster_.FindAll();
    const auto pending = std::ranges::find(all, id, &PendingQuery::id);
    // A query leaves the roster only after it has entered the history.
    found.ended = catalog_.audit().FindQuery(id);
    if (!found.ended && pending != all.end()) found.pending = *pending;
  }
  const auto is_own = [&](const auto& query) {
    return query.principal == context.guard().principal() &&
           query.sequence > policy::FormerHistoryEnd(context.guard());
  };
  if (!found || (found.ended ? is_own(*found.ended) : is_own(*found.pending))) return found;
  context.guard().activity().NoteDenial("the query is another principal's, so it looked absent");
  return {};
}

QueryRuns::Found QueryRuns::Require(StatementContext& context, const std::string& id) {
  Found found = Locate(context, id);
  if (found) return found;
  throw Error(ErrorCode::kNotFound, "there is no query with that id",
              Hint{"each principal sees their own, for as long as the query history keeps them"});
}

QueryStatus QueryRuns::Describe(StatementContext& context, const Found& found) {
  return found.ended ? StatusOf(context, *found.ended) : StatusOf(catalog_, *found.pending);
}

bool QueryRuns::IsRepeat(StatementContext& context, const query::Submission& submission) {
  const Found found = Locate(context, submission.id);
  if (!found) return false;
  const policy::AuditEvent first =
      (found.ended ? policy::Unseal(*found.ended) : SubmissionOf(catalog_, *found.pending)).event;
  const std::optional<QueryNote::Request> then = QueryNote::Parse(first.result_note).request;
  const QueryNote::Request& now = submission.request;
  if (!then || (first.statement == context.guard().activity().event().statement &&
                std::tie(then->workgroup, then->database, then->output_location) ==
                    std::tie(now.workgroup, now.database, now.output_location)))
    return true;
  throw Error(ErrorCode::kUsage, "the request's token has been used for a different request",
              Hint{"give each query a token of its own"});
}

std::string QueryRuns::Submit(const Lake& caller, const QueryRequest& request) {
  if (std::max(request.database.size(), request.workgroup.size()) > kLongestName)
    throw Error(ErrorCode::kUsage, "the name of a database or a workgroup has at most 255 bytes");
  auto submission = std::make_unique<query::Submission>();
  std::string id;
  submission->principal = caller.principal();
  submission->statement = query::PrepareStatement(request.sql, request.parameters, caller.limits());
  submission->csv = request.csv;
  submission->result_lifetime = caller.state().config.server.keep_results.count() * kMicrosPerMilli;
  submission->result_size = caller.state().config.server.result_size;
  const std::string text = submission->statement.text;
  std::optional<QueueFull> full;  // Ask() passes on only an Error's code and words.
  try {
    Ask(caller, "submit", text, [&](StatementContext& context) {
      submission->id = id = request.token.empty() ? NewUuid() : IdFor(context.guard(), request.token);
      const policy::Workgroup workgroup = context.guard().ChooseWorkgroup(request.workgroup);
      submission->request = {.kind = submission->statement.kind,
                             .workgroup = workgroup.name,
                             .database = request.database,
                             .submitted = Now()};
      submission->database = query::ResolveDatabase(context, request.database);
      if (workgroup.result_location.empty()) ChooseOutput(context, request, *submission);
      try {
        const auto lock = request.token.empty() ? nullptr : LockId(catalog_.leases(), id);
        if (lock && IsRepeat(context, *submission)) return;
        queue_.Admit(std::move(submission),
                     [&](const query::Submission& admitted) { return RecordSubmission(context, admitted); });
      } catch (const QueueFull& error) {
        full = error;
        throw;
      }
    });
  } catch (const Error&) {
    if (full) throw QueueFull(*full);
    throw;
  }
  return id;
}

QueryStatus QueryRuns::Find(const Lake& caller, const std::string& id) {
  QueryStatus status;
  Ask(caller, "query status", Brief(id),
      [&](StatementContext& context) { status = Describe(context, Require(context, id)); });
  return status;
}

std::vector<std::optional<QueryStatus>> QueryRuns::FindEach(const Lake& caller,
                                                            const std::vector<std::string>& ids) {
  std::string text;
  for (const std::string& id : ids) text += (text.empty() ? "" : " ") + Brief(id);
  std::vector<std::optional<QueryStatus>> statuses(ids.size());
  Ask(caller, "query status", text, [&](StatementContext& context) {
    for (std::size_t i = 0; i < ids.size(); ++i) {
      if (const Found found = Locate(context, ids[i])) statuses[i] = Describe(context, found);
    }
  });
  return statuses;
}

HistoryPage QueryRuns::List(const Lake& caller, const HistoryRequest& request) {
  const std::string& token = request.token;
  std::int64_t before = std::numeric_limits<std::int64_t>::max();
  if (!token.empty() &&
      (std::from_chars(token.data(), token.data() + token.size(), before).ec != std::errc() ||
       token != std::to_string(before)))
    throw Error(ErrorCode::kUsage, "that is no page token of the query history");
  std::map<std::int64_t, QueryStatus, std::greater<>> listed;
  Ask(caller, "query history", "", [&](StatementContext& context) {
    const std::string workgroup =
        request.workgroup ? context.guard().ChooseWorkgroup(*request.workgroup).name : "";
    const auto in_workgroup = [&](const std::string& name) { return workgroup.empty() || name == workgroup; };
    const std::int64_t former = policy::FormerHistoryEnd(context.guard());
    std::vector<PendingQuery> pending = roster_.FindAll();
    std::erase_if(pending, [&](const PendingQuery& query) {
      return query.principal != caller.principal() || query.sequence <= former || query.sequence >= before ||
             !in_workgroup(query.workgroup) || catalog_.audit().FindQuery(query.id);
    });
    std::ranges::sort(pending, std::greater(), &PendingQuery::sequence);
    // One more than a page shows whether another follows.
    pending.resize(std::min(pending.size(), request.most + 1));
    WalkHistory(catalog_.audit(), caller.principal(), before, [&](const catalog::AuditRow& row) {
      if (row.sequence <= former) return false;
      if (!in_workgroup(policy::Unseal(row).event.workgroup)) return true;
      // A server that was taken for dead may record a second end. The first stands.
      if (catalog_.audit().FindQuery(row.query_id).value_or(row).sequence != row.sequence) return true;
      std::erase_if(pending, [&](const PendingQuery& query) { return query.id == row.query_id; });
      listed[row.sequence] = StatusOf(context, row);
      return listed.size() <= request.most;
    });
    for (const PendingQuery& query : pending) listed[query.sequence] = StatusOf(catalog_, query);
  });
  HistoryPage page;
  for (auto& [sequence, status] : listed) {
    if (page.queries.size() == request.most) {
      page.next_token = std::to_string(sequence + 1);
      break;
    }
    page.queries.push_back(std::move(status));
  }
  return page;
}

QueryPage QueryRuns::Read(const Lake& caller, const std::string& id, const std::string& token,
                          const std::function<std::size_t(const QueryStatus&)>& most_rows) {
  QueryPage page;
  Ask(caller, "query results", Brief(id), [&](StatementContext& context) {
    const Found found = Require(context, id);
    page.status = Describe(context, found);
    if (!page.status.answered) return;
    const policy::AuditEvent query = policy::Unseal(*found.ended).event;
    const QueryNote note = QueryNote::Parse(query.result_note);
    if (query.result_location.empty() || (note.result && !note.result->bytes)) {
      throw Error(ErrorCode::kNotFound, "the rows of that statement were not saved for reading in pages",
                  Hint{"submit it as an asynchronous query"});
    }
    page.rows = query::ReadResultPage(context, *found.ended, note, token, most_rows(page.status));
    page.status.result = note.result;
    policy::AuditEvent& event = context.guard().activity().event();
    event.row_count = std::ssize(page.rows.lines);
    event.columns = query.columns;
    event.filtered = query.filtered;
  });
  return page;
}

QueryStatus QueryRuns::Cancel(const Lake& caller, const std::string& id) {
  QueryStatus status;
  Ask(caller, "cancel query", Brief(id), [&](StatementContext& context) {
    if (Require(context, id).pending) {
      context.guard().activity().Start(catalog_);
      if (!queue_.Cancel(id)) roster_.AskToCancel(id);
    }
    status = Describe(context, Require(context, id));
  });
  return status;
}

}  // namespace tarn::lake
