#include "lake/schedule/scheduler.h"

#include <nlohmann/json.hpp>

#include "base/log.h"
#include "base/text.h"
#include "server/part.h"

namespace tarn::server {
namespace {

using Json = nlohmann::json;

constexpr Metric kRuns{"tarn_job_runs_total", Metric::Kind::kCounter,
                       "Runs of upkeep, view refreshes and SQL jobs, by outcome."};
constexpr Metric kDuration{"tarn_job_duration_seconds", Metric::Kind::kSeconds, "How long those runs took."};
constexpr Metric kLastSuccess{"tarn_job_last_success_timestamp_seconds", Metric::Kind::kGauge,
                              "When a run on this server last succeeded."};

double Seconds(Micros time) { return static_cast<double>(time) / kMicrosPerSecond; }

Json TimeOrNull(Micros time) { return time == 0 ? Json() : Json(FormatTime(time)); }
Json TextOrNull(const std::string& text) { return text.empty() ? Json() : Json(text); }

Json Describe(const lake::Scheduler::Status& status) {
  const lake::TaskHistory& history = status.history;
  const Json last = {{"started", TimeOrNull(history.started)},
                     {"ended", TimeOrNull(history.ended)},
                     {"outcome", history.outcome},
                     {"error_code", TextOrNull(history.result.error_code)},
                     {"summary", TextOrNull(history.result.summary)},
                     {"server", history.server}};
  return {{"name", status.task.name},
          {"kind", TaskKindName(status.task.kind)},
          {"schedule", status.task.timetable.text()},
          {"requested", status.requested},
          {"next_run", TimeOrNull(history.NextRun(status.task).value_or(0))},
          {"last_run", history.outcome.empty() ? Json() : last}};
}

class Schedule final : public Part {
 public:
  explicit Schedule(Context& context)
      : context_(context),
        scheduler_(context.lake, context.out_of_time,
                   [this](const lake::Task& task, const lake::TaskHistory& run) { Report(task, run); }) {}

  void AddRoutes(Routes& routes) override {
    routes.push_back({"GET", "/api/v1/jobs", [this](Call& call) { return List(call); }});
    routes.push_back({"POST", "/api/v1/jobs/{name}/run", [this](Call& call) { return Request(call); }});
  }

  void Start() override { scheduler_.Start(context_.url); }
  void Drain() override { scheduler_.Drain(); }
  void Stop() override { scheduler_.Stop(); }

 private:
  net::Response List(Call& call) {
    Json jobs = Json::array();
    for (const lake::Scheduler::Status& status : scheduler_.List(call.lake()))
      jobs.push_back(Describe(status));
    return JsonResponse({{"jobs", std::move(jobs)}});
  }

  net::Response Request(Call& call) {
    const std::string name = ToLower(call.Path("name"));
    scheduler_.Request(call.lake(), name);
    return JsonResponse({{"name", name}}, 202);
  }

  void Report(const lake::Task& task, const lake::TaskHistory& run) {
    const std::string kind = TaskKindName(task.kind);
    const bool succeeded = run.outcome == lake::kSucceeded;
    // Tables come and go as users please, and their names are not for whoever may read metrics.
    const Labels labels = {{"kind", kind}, {"name", task.kind == lake::TaskKind::kSql ? task.name : ""}};
    Labels with_outcome = labels;
    with_outcome["outcome"] = run.outcome;
    context_.metrics.Record(kRuns, with_outcome);
    if (succeeded) context_.metrics.Record(kLastSuccess, labels, Seconds(run.ended));

    LogFields fields = {{"job", task.name}, {"kind", kind}, {"outcome", run.outcome}};
    if (run.ended != 0) {
      context_.metrics.Record(kDuration, labels, Seconds(run.ended - run.started));
      fields.emplace_back("duration_ms", (run.ended - run.started) / kMicrosPerMilli);
    }
    if (!run.result.error_code.empty()) fields.emplace_back("code", run.result.error_code);
    if (!run.result.summary.empty()) fields.emplace_back("summary", run.result.summary);
    Log(succeeded ? LogLevel::kInfo : LogLevel::kWarning, "job ended", fields);
  }

  Context& context_;
  lake::Scheduler scheduler_;
};

}  // namespace

std::unique_ptr<Part> NewScheduler(Context& context) { return std::make_unique<Schedule>(context); }

}  // namespace tarn::server
