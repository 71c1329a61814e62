#include "detect/alerts/match_row.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/crypto.h"
#include "detect/alerts/alert_spec.h"
#include "query/alerts/finding.h"
#include "query/alerts/json_rows.h"

namespace tarn::detect {
namespace {

using nlohmann::json;
using query::JsonText;

constexpr std::size_t kLongestInTitle = 120;
constexpr std::size_t kMatchIdDigits = 24;

std::string Cut(const std::string& text, std::size_t most) {
  if (text.size() <= most) return text;
  while (most > 0 && (static_cast<unsigned char>(text[most]) & 0xC0) == 0x80) --most;
  return text.substr(0, most) + "…";
}

/// A Sigma rule's fields are those that it tests, which differ from match to match.
bool IsInKey(const Rule& rule, const std::string& field) {
  const AlertSpec& spec = AlertSpecOf(rule);
  if (spec.dedup.empty()) return !spec.keyless && rule.kind != RuleKind::kSigma;
  return std::ranges::any_of(spec.dedup,
                             [&](const std::string& name) { return EqualsIgnoreCase(name, field); });
}

json Describe(const Event& event) {
  json row = {{"ts", event.ts}, {"fields", json::object()}, {"columns", json::object()}};
  if (event.table) {
    row["table_name"] = event.table->name;
    row["table_uid"] = event.table->uuid;
  }
  if (!event.uid.empty()) row["uid"] = Cut(event.uid, query::kLongestMatchValue);
  for (const EventField& field : event.fields) {
    const bool is_new = row["fields"].emplace(field.name, Cut(field.value, query::kLongestMatchValue)).second;
    if (is_new && !field.column.empty()) row["columns"][field.name] = field.column;
  }
  return row;
}

}  // namespace

std::vector<TableUsePtr> UsesOf(const Match& match) {
  std::vector<TableUsePtr> uses;
  const auto add = [&](const TableUsePtr& use) {
    if (use && std::ranges::count(uses, use) == 0) uses.push_back(use);
  };
  add(match.event.table);
  for (const Event& event : match.earlier) add(event.table);
  std::ranges::for_each(match.also_read, add);
  return uses;
}

Stream StreamOf(const Match& match, const std::string& suppression) {
  Stream stream{.rule = match.rule, .suppression = suppression};
  std::set<std::string> tables;
  for (const TableUsePtr& use : UsesOf(match)) {
    stream.reads.insert({use->uuid, use->whole, use->whole ? std::set<int>() : use->field_ids});
    tables.insert(use->name);
  }
  stream.tables.assign(tables.begin(), tables.end());
  stream.reads_name = policy::NameOf(stream.reads);
  stream.rule_uid =
      Sha256(fmt::format("{:?} {:?} {}", match.rule->id, match.rule->version, stream.reads_name))
          .substr(0, Stream::kIdDigits);
  stream.id = Sha256(stream.rule_uid + suppression).substr(0, Stream::kIdDigits);
  return stream;
}

std::string SeriesOf(const Stream& stream, const Event& event) {
  // As in a correlation's groups.
  const bool any_case = stream.rule->kind == RuleKind::kCorrelation;
  std::set<std::pair<std::string, std::string>> key;
  for (const EventField& field : event.fields) {
    if (IsInKey(*stream.rule, field.name))
      key.emplace(ToLower(field.name), any_case ? ToLower(field.value) : field.value);
  }
  std::string text = stream.id;
  for (const auto& [name, value] : key) text += fmt::format("{:?}{}:{}", name, value.size(), value);
  return stream.id + Sha256(text).substr(0, kSeriesDigits - Stream::kIdDigits);
}

std::string MatchRow(const Stream& stream, const std::string& series, const Match& match) {
  json row = Describe(match.event);
  for (const Event& event : match.earlier) row["earlier"].push_back(Describe(event));
  for (const char* nested : {"fields", "columns", "earlier"}) {
    if (row.contains(nested)) row[nested] = JsonText(row[nested]);
  }
  row["rule_id"] = stream.rule->id;
  row["rule_version"] = stream.rule->version;
  row["series"] = series;
  row["reads"] = stream.reads_name;
  std::string text = JsonText(row);
  text.pop_back();
  return fmt::format(R"({},"match_id":"{}"}})", text, Sha256(text).substr(0, kMatchIdDigits));
}

Heading HeadingOf(const Rule& rule, const std::string& match_row) {
  const json fields = json::parse(json::parse(match_row).value("fields", "{}"));
  json key = json::object();
  for (const auto& [name, value] : fields.items()) {
    if (IsInKey(rule, name)) key[name] = value;
  }
  const std::string title = AlertSpecOf(rule).FillTitle([&](const std::string& wanted) -> std::string {
    for (const auto& [name, value] : fields.items()) {
      if (EqualsIgnoreCase(name, wanted)) return Cut(value.get<std::string>(), kLongestInTitle);
    }
    return "(none)";
  });
  return {title.empty() ? rule.title : title, key.dump()};
}

}  // namespace tarn::detect
