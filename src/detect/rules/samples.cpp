#include "detect/rules/samples.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/text.h"
#include "detect/events/json_events.h"
#include "detect/rules/rule_book.h"
#include "detect/sigma/matcher.h"
#include "ingest/definition/yaml_json.h"
#include "query/alerts/json_rows.h"

namespace tarn::detect {
namespace {

using nlohmann::json;

std::vector<std::string> Repeated(const std::vector<std::string>& events, int times) {
  constexpr int kMostTimes = 1000;
  if (times < 1 || times > kMostTimes)
    throw Mistake(fmt::format("`repeat` must be from 1 to {}", kMostTimes));
  const RE2 number(R"(\$n\b)");
  std::vector<std::string> repeated;
  for (int n = 1; n <= times; ++n) {
    for (const std::string& event : events)
      RE2::GlobalReplace(&repeated.emplace_back(event), number, std::to_string(n));
  }
  return repeated;
}

SampleCase ReadCase(const YAML::Node& node, std::size_t place) {
  RefuseOtherKeys(node, "a case", {"name", "matches", "events", "repeat"});
  SampleCase sample{TextOf(node, "name")};
  if (sample.name.empty()) sample.name = fmt::format("case {}", place + 1);
  const std::string matches = ToLower(TextOf(node, "matches"));
  if (matches == "false" || matches == "no") {
    sample.matches = 0;
  } else if (matches != "true" && matches != "yes") {
    sample.matches = node["matches"].as<std::int64_t>(-1);
  }
  if (sample.matches.value_or(0) < 0)
    throw Mistake(sample.name + " needs `matches`: true, false or a number");
  if (!node["events"] || !node["events"].IsSequence() || node["events"].size() == 0)
    throw Mistake(sample.name + " needs a list of `events`");
  for (const json& event : ingest::YamlToJson(node["events"])) {
    sample.events.push_back(event.is_string() ? event.get<std::string>() : query::JsonText(event));
  }
  if (node["repeat"]) sample.events = Repeated(sample.events, node["repeat"].as<int>(0));
  return sample;
}

}  // namespace

Samples ParseSamples(const std::string& text) {
  Allowance any;
  const std::vector<YAML::Node> documents = LoadYaml(text, any);
  if (documents.size() != 1) throw Mistake("the file must have one YAML document");
  const YAML::Node& root = documents[0];
  RefuseOtherKeys(root, "the file", {"source", "setup", "cases"});
  Samples samples{TextOf(root, "source"), TextOf(root, "setup")};
  if (!root["cases"] || !root["cases"].IsSequence() || root["cases"].size() == 0)
    throw Mistake("the file needs a list of `cases`");
  for (const YAML::Node& node : root["cases"]) samples.cases.push_back(ReadCase(node, samples.cases.size()));
  return samples;
}

std::int64_t CountBareMatches(const RuleBook& book, const std::string& file,
                              const std::vector<std::string>& events) {
  const auto in_file = [&](const auto& each) { return each.rule->file == file; };
  if (std::ranges::any_of(book.correlations, in_file) || std::ranges::any_of(book.sql, in_file))
    throw Mistake("the samples of a correlation or a SQL rule need a `source`");
  std::vector<sigma::Condition> conditions;
  for (const SigmaRule& rule : book.sigma) {
    if (in_file(rule)) conditions.push_back(rule.condition);
  }
  sigma::Matcher matcher(conditions);
  JsonEvents batch(matcher.fields(), events);
  return std::ssize(matcher.Run(batch));
}

}  // namespace tarn::detect
