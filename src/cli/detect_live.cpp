#include "cli/detect_live.h"

#include <CLI/CLI.hpp>
#include <nlohmann/json.hpp>

#include "cli/interrupt.h"
#include "cli/remote_result.h"
#include "lake/detection.h"

namespace tarn::cli {
namespace {

constexpr const char* kOnceFooter = R"(Examples:
  tarn detect once                  # the first time, it only fixes where to start
  tarn ingest aws_cloudtrail new/ && tarn detect once && tarn alerts list
It does for a lake without a server what `tarn serve` does all the time: it runs
the lake's rules and saved lists over the events committed since the last run,
stores the alerts, and sends those that are due. For earlier events, see
`tarn detect run`. The exit status is 1 if a detector or a destination failed.)";

constexpr const char* kStatusFooter = R"(Examples:
  tarn detect status
  tarn --server https://tarn.example.com detect status --format json)";

/// Passes a result on, and notes whether a row's `state` says that something failed.
class FailureWatch final : public query::ResultSink {
 public:
  explicit FailureWatch(query::ResultSink& next) : next_(next) {}

  void Begin(const query::ResultHeader& header) override { next_.Begin(header); }
  void End() override { next_.End(); }
  void Notify(const query::Notice& notice) override { next_.Notify(notice); }
  void Row(const query::Value& row) override {
    for (std::size_t i = 0; i < row.size(); ++i)
      failed_ = failed_ || (row[i].column().name == "state" && row[i].text() == lake::kDetectionFailed);
    next_.Row(row);
  }

  bool failed() const { return failed_; }

 private:
  query::ResultSink& next_;
  bool failed_ = false;
};

ExitStatus RunOnce(const CommonArguments& common, Output& out) {
  const auto printer = MakePrinter(common.format.value_or(Format::kTable), out);
  FailureWatch sink(*printer);
  if (common.server) {
    Remote remote(*common.server);
    AskForResult(remote, "POST", "/api/v1/detect/once", {{"stream", true}}, sink);
  } else {
    lake::DetectOnce(OpenLake(common), sink, &Interruption());
  }
  return sink.failed() ? ExitStatus::kFailed : ExitStatus::kDone;
}

ExitStatus RunStatus(const CommonArguments& common, Output& out) {
  const auto printer = MakePrinter(common.format.value_or(Format::kTable), out);
  if (common.server) {
    Remote remote(*common.server);
    AskForResult(remote, "GET", "/api/v1/detect/status?stream=true", nullptr, *printer);
  } else {
    lake::ShowDetection(OpenLake(common), *printer);
  }
  return ExitStatus::kDone;
}

}  // namespace

void AddLiveVerbs(CLI::App* detect, std::map<std::string, CommandList::Action>& actions) {
  AddVerb(detect, "once", "Raise and send the alerts for new events, without a server")->footer(kOnceFooter);
  AddVerb(detect, "status", "Show how far live detection has come, and what is wrong")->footer(kStatusFooter);
  actions["once"] = RunOnce;
  actions["status"] = RunStatus;
}

}  // namespace tarn::cli
