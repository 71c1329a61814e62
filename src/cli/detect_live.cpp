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

/// Prints a result, and notes whether a row's `state` says that something failed. A table is for people, so
/// it goes by titles alone and leaves a NULL blank.
class Report final : public query::ResultSink {
 public:
  Report(const CommonArguments& common, Output& out)
      : format_(common.format.value_or(Format::kTable)), printer_(MakePrinter(format_, out)) {}

  void Begin(const query::ResultHeader& header) override {
    header_ = header;
    if (format_ == Format::kTable) std::erase_if(header_.row.children, IsName);
    printer_->Begin(header_);
  }
  void End() override { printer_->End(); }
  void Notify(const query::Notice& notice) override { printer_->Notify(notice); }
  void Row(const query::Value& row) override {
    std::vector<std::string> cells;
    for (std::size_t i = 0; i < row.size(); ++i) {
      const query::Value cell = row[i];
      failed_ = failed_ || (cell.column().name == "state" && cell.text() == lake::kDetectionFailed);
      if (!IsName(cell.column())) cells.emplace_back(cell.null() ? "" : cell.text());
    }
    if (format_ != Format::kTable) return printer_->Row(row);
    printer_->Row({header_.row, TextRow(cells), 0});
  }

  bool failed() const { return failed_; }

 private:
  static bool IsName(const query::Column& column) { return column.name == "name"; }

  const Format format_;
  const std::unique_ptr<query::ResultSink> printer_;
  query::ResultHeader header_;
  bool failed_ = false;
};

ExitStatus RunOnce(const CommonArguments& common, Output& out) {
  Report sink(common, out);
  if (common.server) {
    Remote remote(*common.server);
    AskForResult(remote, "POST", "/api/v1/detect/once", {{"stream", true}}, sink);
  } else {
    lake::DetectOnce(OpenLake(common), sink, &Interruption());
  }
  return sink.failed() ? ExitStatus::kFailed : ExitStatus::kDone;
}

ExitStatus RunStatus(const CommonArguments& common, Output& out) {
  Report sink(common, out);
  if (common.server) {
    Remote remote(*common.server);
    AskForResult(remote, "GET", "/api/v1/detect/status?stream=true", nullptr, sink);
  } else {
    lake::ShowDetection(OpenLake(common), sink);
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
