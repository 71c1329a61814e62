#include "ingest/trial/trial_json.h"

#include <fmt/format.h>

#include "ingest/decode/json_text.h"

namespace tarn::ingest {
namespace {

template <typename Items, typename Write>
std::string Joined(const Items& items, Write write) {
  std::string json;
  for (const auto& item : items) (json += json.empty() ? "" : ",") += write(item);
  return json;
}

template <typename Items, typename Write>
std::string List(const Items& items, Write write) {
  return "[" + Joined(items, write) + "]";
}

}  // namespace

std::vector<std::pair<std::string, std::string>> MembersAsJson(const TrialReport& report,
                                                               const std::vector<CaseResult>& cases) {
  const auto row = [](const TrialRow& one) {
    return fmt::format(R"({{"table":{},"file":{},"line":{},"columns":{}}})", ToJsonString(one.table),
                       ToJsonString(one.file), one.line, one.json);
  };
  const auto field = [](const auto& one) {
    return fmt::format("{}:{}", ToJsonString(one.first), one.second);
  };
  const auto failure = [](const TrialFailure& one) {
    return fmt::format(R"({{"file":{},"line":{},"reason":{}}})", ToJsonString(one.file), one.line,
                       ToJsonString(one.reason));
  };
  const auto result = [](const CaseResult& one) {
    return fmt::format(R"({{"name":{},"differences":{}}})", ToJsonString(one.name),
                       List(one.differences, ToJsonString));
  };
  return {{"records", std::to_string(report.records())},
          {"mapped", std::to_string(report.mapped)},
          {"quarantined", std::to_string(report.quarantined)},
          {"dropped", std::to_string(report.dropped)},
          {"failed_files", std::to_string(report.failed_files)},
          {"rows", List(report.rows, row)},
          {"unmapped", "{" + Joined(report.unmapped, field) + "}"},
          {"empty_columns", List(report.empty_columns, ToJsonString)},
          {"failures", List(report.failures, failure)},
          {"cases", List(cases, result)}};
}

}  // namespace tarn::ingest
