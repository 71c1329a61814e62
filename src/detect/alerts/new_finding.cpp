#include "detect/alerts/new_finding.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>

#include "detect/alerts/alert_spec.h"

namespace tarn::detect {
namespace {

using nlohmann::json;

json OrNull(const std::string& text) { return text.empty() ? json() : json(text); }

/// Sigma's tags spell MITRE ATT&CK's as attack.t1059.001 and attack.initial-access. Null for any other tag.
json AttackOf(const std::string& tag) {
  static const RE2 technique_tag(R"(attack\.t(\d{4})(\.\d{3})?)");
  static const RE2 tactic_tag(R"(attack\.([a-z_-]+))");
  static const std::map<std::string, std::string> tactics = {{"Initial Access", "TA0001"},
                                                             {"Execution", "TA0002"},
                                                             {"Persistence", "TA0003"},
                                                             {"Privilege Escalation", "TA0004"},
                                                             {"Defense Evasion", "TA0005"},
                                                             {"Credential Access", "TA0006"},
                                                             {"Discovery", "TA0007"},
                                                             {"Lateral Movement", "TA0008"},
                                                             {"Collection", "TA0009"},
                                                             {"Exfiltration", "TA0010"},
                                                             {"Command and Control", "TA0011"},
                                                             {"Impact", "TA0040"},
                                                             {"Resource Development", "TA0042"},
                                                             {"Reconnaissance", "TA0043"}};
  json attack;
  std::string name;
  if (std::string sub; RE2::FullMatch(tag, technique_tag, &name, &sub)) {
    attack["technique"]["uid"] = "T" + name;
    if (!sub.empty()) attack["sub_technique"]["uid"] = "T" + name + sub;
  } else if (RE2::FullMatch(tag, tactic_tag, &name)) {
    std::ranges::replace_if(name, [](char c) { return c == '-' || c == '_'; }, ' ');
    attack["tactic"]["name"] = name;
    for (const auto& [caption, uid] : tactics) {
      if (EqualsIgnoreCase(caption, name)) attack["tactic"] = {{"uid", uid}, {"name", caption}};
    }
  }
  return attack;
}

}  // namespace

json NewFinding(const Group& group) {
  constexpr std::array kSeverities = {"Informational", "Low", "Medium", "High", "Critical"};
  const Stream& stream = *group.stream;
  const Rule& rule = *stream.rule;
  const Heading heading = group.heading();
  const auto level = static_cast<std::size_t>(AlertLevelOf(rule));
  json alert = {
      {"ts", group.row.ts},
      {"time", FloorDiv(group.row.ts, kMicrosPerMilli)},
      {"category_uid", 2},
      {"category_name", "Findings"},
      {"class_uid", 2004},
      {"class_name", "Detection Finding"},
      {"is_alert", true},
      {"severity_id", level + 1},
      {"severity", kSeverities.at(level)},
      {"finding_info",
       {{"uid", group.id},
        {"title", heading.title},
        {"desc", OrNull(rule.description)},
        {"created_time", Now() / kMicrosPerMilli},
        {"data_sources", stream.tables},
        {"analytic",
         {{"uid", rule.id},
          {"name", rule.title},
          {"version", rule.version},
          {"category", NameOf(rule.kind)},
          {"type_id", 1},
          {"type", "Rule"}}}}},
      {"metadata",
       {{"uid", group.id},
        {"version", "1.8.0"},
        {"product", {{"name", "Tarn"}}},
        {"profiles", json::array({"incident"})}}},
      {"unmapped",
       {{"key", heading.key},
        {"rule_author", OrNull(rule.author)},
        {"series", group.series},
        {"reads", stream.reads_name}}},
  };
  for (const std::string& tag : rule.tags) {
    alert["metadata"]["labels"].push_back(tag);
    if (json attack = AttackOf(ToLower(tag)); !attack.is_null())
      alert["finding_info"]["attacks"].push_back(std::move(attack));
  }
  if (group.overflow()) {
    alert["unmapped"]["notice"] =
        fmt::format("The rule raised {} alerts for this hour. This one has the matches of all further keys.",
                    FormatCount(kMostAlertsAnHour));
  }
  SetStatus(alert, stream.suppression.empty() ? query::AlertStatus::kNew : query::AlertStatus::kSuppressed);
  if (!stream.suppression.empty()) alert["status_detail"] = "suppression " + stream.suppression;
  return alert;
}

}  // namespace tarn::detect
