#include "query/search/search.h"

#include <fmt/ranges.h>

#include <deque>

#include "base/text.h"
#include "query/errand.h"
#include "query/search/saved_lists.h"
#include "query/search/views.h"
#include "query/statement_run.h"

namespace tarn::query {
namespace {

using search::IndicatorList;

constexpr std::size_t kTablesNamed = 10;

void CheckRequest(const SearchRequest& request) {
  const bool has_indicators = !request.values.empty() || request.list || !request.saved_lists.empty();
  if (request.view == SearchRequest::View::kFields && has_indicators)
    throw Error(ErrorCode::kUsage, "the list of fields takes no indicator");
  if (request.view != SearchRequest::View::kFields && !has_indicators) {
    throw Error(ErrorCode::kUsage, "there is nothing to search for",
                Hint{"give values, a list with --file, or a saved one with --list"});
  }
  if (request.view != SearchRequest::View::kTimeline &&
      (request.limit || request.newest_first || request.whole_events))
    throw Error(ErrorCode::kUsage, "a limit, an order and whole events are only for the timeline");
  if (request.limit && *request.limit < 1) throw Error(ErrorCode::kUsage, "the limit is at least 1");
}

std::string AuditText(const SearchRequest& request, const IndicatorList& list, std::size_t longest) {
  std::string text = request.view == SearchRequest::View::kFields ? "search --fields" : "search";
  if (request.view == SearchRequest::View::kSummary) text += " --summary";
  if (request.view == SearchRequest::View::kHistogram) text += " --histogram";
  if (request.deep) text += " --deep";
  if (request.range.since) text += " --since " + FormatTime(*request.range.since);
  if (request.range.until) text += " --until " + FormatTime(*request.range.until);
  for (const std::string& table : request.tables) text += " --table " + table;
  for (const std::string& name : request.saved_lists) text += " --list " + name;
  return text.substr(0, longest) + list.ToText(longest);
}

void AddSavedLists(policy::Guard& guard, const std::vector<std::string>& names, IndicatorList& list) {
  for (const std::string& name : names) {
    for (search::Indicator& entry : search::RequireEntries(guard, name)) list.Add(std::move(entry));
  }
}

void ReportTables(StatementRun& run, const search::Targets& targets) {
  if (const std::span<const std::string> all = targets.passed_over; !all.empty()) {
    const auto named = all.first(std::min(all.size(), kTablesNamed));
    run.Report(
        fmt::format("not searched: {}{}", fmt::join(named, ", "),
                    all.size() > named.size() ? fmt::format(" and {} more", all.size() - named.size()) : ""));
  }
  for (const std::string& failure : targets.unreadable) run.Warn("events may be missing: " + failure);
  if (targets.tables.empty()) run.Report("there is no table to search");
}

void Run(StatementRun& run, const SearchRequest& request, IndicatorList& list, ResultSink& sink) {
  static_cast<void>(run.warehouse());
  AddSavedLists(run.guard(), request.saved_lists, list);
  if (request.view != SearchRequest::View::kFields) list.Report(sink);
  search::Targets targets = search::FindTargets(run, request.tables);
  const search::Matcher matcher(list.valid());
  std::deque<search::Scan> scans;
  const std::unique_ptr<search::View> view = search::NewView(run, request, list);
  for (const search::Target& target : targets.tables) {
    if (run.cancel() != nullptr) run.cancel()->ThrowIfCancelled();
    search::Scan& scan = scans.emplace_back(target, matcher, request.deep);
    scan.range = request.range;
    try {
      engine::CallDuckDb([&] { view->Read(run, scan); });
    } catch (const Error& error) {
      targets.unreadable.push_back(search::DescribeFailure(target.name, target.filtered, error));
    }
  }
  ReportTables(run, targets);
  run.RecordStart();
  run.guard().activity().event().row_count = view->Write(sink);
  // Also after hits, or they would pass for all that there are.
  if (request.view != SearchRequest::View::kFields && !request.deep && !targets.tables.empty()) {
    run.Report(fmt::format("searched the indicator fields of {}; --deep also looks inside all other text",
                           Counted(std::ssize(targets.tables), "table")));
  }
}

}  // namespace

Stats Search(Service& service, const std::string& principal, const SearchRequest& request, ResultSink& sink) {
  CheckRequest(request);
  IndicatorList list;
  for (const std::string& value : request.values) list.AddValue(value, request.lenient);
  if (request.list) list.AddFile(*request.list, request.lenient);
  const Errand errand{.session = {principal, request.workgroup},
                      .action = "search",
                      .text = AuditText(request, list, service.options().limits.sql_size),
                      .sink = &sink,
                      .cancel = request.cancel};
  return RunErrand(service, errand, [&](StatementRun& run) { Run(run, request, list, sink); });
}

}  // namespace tarn::query
