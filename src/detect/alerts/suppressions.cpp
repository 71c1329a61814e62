#include "detect/alerts/suppressions.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/crypto.h"
#include "base/duration.h"
#include "detect/alerts/access.h"
#include "detect/lists/list_detector.h"
#include "detect/rules/documents.h"
#include "query/alerts/finding.h"
#include "query/alerts/table_edit.h"
#include "query/alerts/tables.h"

namespace tarn::detect {
namespace {

using nlohmann::json;
using query::AlertSuppressionsTable;
using query::RowPlace;
using query::TableEdit;

constexpr std::size_t kIdDigits = 12;
constexpr std::size_t kMostFields = 20;
/// Each match is compared with them all.
constexpr std::int64_t kMostInForce = 1000;

/// By the rule's name for it, or by its column's.
bool IsNamed(const EventField& field, const std::string& name) {
  return EqualsIgnoreCase(field.name, name) || EqualsIgnoreCase(query::PlainColumnOf(field.column), name);
}

bool IsNamed(const Rule& rule, const std::string& name) {
  return EqualsIgnoreCase(name, rule.id) || EqualsIgnoreCase(name, rule.name) ||
         EqualsIgnoreCase(name, rule.title);
}

Micros ReadExpiry(const std::string& text, Micros now) {
  // A bare number could be days, seconds or a time.
  const bool bare = text.find_first_not_of("0123456789. ") == std::string::npos;
  if (const auto length = ParseDuration(text); length && !bare)
    return now + (length->count() * kMicrosPerMilli);
  auto time = ParseTime(text);
  if (!time) time = ParseTime(text + "T00:00:00Z");
  if (!time || bare) {
    throw Error(ErrorCode::kUsage, fmt::format("cannot read {:?} as an expiry", text.substr(0, 100)),
                Hint{"give a length such as 12h or 30d, of at most 3 years, or a time such as 2027-03-01"});
  }
  if (time->micros <= now) throw Error(ErrorCode::kUsage, "the suppression would have expired already");
  return time->micros;
}

void Check(const SuppressionRequest& request) {
  if (request.rule.empty() && request.fields.empty())
    throw Error(ErrorCode::kUsage, "a suppression needs a rule, a field's value, or both");
  if (request.fields.size() > kMostFields)
    throw Error(ErrorCode::kLimitExceeded, fmt::format("a suppression has {} fields at most", kMostFields));
  RequireText("the reason", request.reason);
  if (!request.rule.empty()) RequireText("the rule", request.rule);
  for (const auto& [name, value] : request.fields) {
    RequireText("a field's name", name);
    if (!value.empty()) RequireText("a field's value", value);
  }
}

json ForPeople(json row) {
  for (const char* time : {"ts", "expires"}) {
    if (row.value(time, json()).is_number()) row[time] = FormatTime(row[time]);
  }
  if (row.contains("fields")) row["fields"] = json::parse(row.value("fields", ""), nullptr, false);
  if (row["fields"].is_discarded()) row["fields"] = nullptr;  // It is masked.
  return row;
}

}  // namespace

Suppressions::Suppressions(query::StatementContext& context) {
  query::CreateAlertTables(context.warehouse());
  const Micros now = Now();
  TableEdit(context.service(), context.warehouse(), AlertSuppressionsTable())
      .Read({.null_column = "removed_by"}, [&](const json& row, RowPlace /*place*/) {
        if (row.at("expires") <= now) return;
        entries_.push_back(
            {row.at("ts"), row.at("id"), row.value("rule_id", ""),
             json::parse(row.value("fields", "{}")).get<std::map<std::string, std::string>>()});
      });
  std::ranges::sort(entries_, {}, [](const Entry& entry) { return std::tie(entry.made, entry.id); });
}

std::string Suppressions::Covering(const Match& match) const {
  const auto has = [&](const std::pair<const std::string, std::string>& wanted) {
    return std::ranges::any_of(match.event.fields, [&](const EventField& field) {
      return field.value == wanted.second && IsNamed(field, wanted.first);
    });
  };
  for (const Entry& entry : entries_) {
    const bool of_rule = entry.rule.empty() || IsNamed(*match.rule, entry.rule);
    if (of_rule && std::ranges::all_of(entry.fields, has)) return entry.id;
  }
  return {};
}

json AddSuppression(query::StatementContext& context, const SuppressionRequest& request) {
  Check(request);
  const Micros now = Now();
  json row = {{"ts", now},
              {"id", NewSecret().substr(0, kIdDigits)},
              {"fields", json(request.fields).dump()},
              {"reason", request.reason},
              {"expires", ReadExpiry(request.expires, now)},
              {"created_by", CallerOf(context)}};
  if (!request.rule.empty()) row["rule_id"] = request.rule;
  context.guard().activity().event().statement += " " + row.value("id", "");
  if (context.guard().is_owner()) query::CreateAlertTables(context.warehouse());
  RequireTable(context, AlertSuppressionsTable(), policy::Permission::kInsert);

  TableEdit edit(context.service(), context.warehouse(), AlertSuppressionsTable());
  std::int64_t in_force = 0;
  edit.Read({.columns = "expires"},
            [&](const json& other, RowPlace /*place*/) { in_force += other.at("expires") > now ? 1 : 0; });
  if (in_force >= kMostInForce) {
    throw Error(ErrorCode::kLimitExceeded, FormatCount(kMostInForce) + " suppressions are in force already",
                Hint{"remove some, or write a Sigma filter"});
  }
  RecordStart(context, 1);
  edit.Add(row);
  if (!TableEdit::Commit(context.warehouse(), {&edit}))
    throw Error(ErrorCode::kCommitConflict, "others kept changing the suppressions", Hint{"try again"});
  return ForPeople(std::move(row));
}

bool NamesNoRule(query::StatementContext& context, const std::string& name,
                 const std::function<std::vector<RuleFile>()>& own) {
  // These are made as they match.
  const bool made_up = ToLower(name).starts_with("silence:") || ToLower(name).starts_with("failing:");
  if (name.empty() || made_up || !MayKnowRules(context)) return false;
  std::vector<RulePtr> rules = VisibleListRules(context.guard());
  Allowance any;
  std::vector<RuleStanding> refused;
  for (const Document& document : ReadDocuments(own(), any, refused)) rules.push_back(document.rule);
  return std::ranges::none_of(rules, [&](const RulePtr& rule) { return IsNamed(*rule, name); });
}

json ListSuppressions(query::StatementContext& context, bool ended_too) {
  json rows = Select(context, AlertSuppressionsTable(), "*",
                     fmt::format("WHERE {} OR epoch_us(expires) > {} ORDER BY ts, id", ended_too, Now()));
  RecordStart(context, std::ssize(rows));
  for (json& row : rows) row = ForPeople(std::move(row));
  return rows;
}

json RemoveSuppression(query::StatementContext& context, const std::string& id) {
  RequireTable(context, AlertSuppressionsTable(), policy::Permission::kInsert);
  const std::set<std::string> ids = ResolveIds(context, AlertSuppressionsTable(), "id", "suppression", {id});
  RecordStart(context, 1);
  json removed = {{"id", *ids.begin()}};
  query::RetryEdit(context.cancel(), [&] {
    TableEdit edit(context.service(), context.warehouse(), AlertSuppressionsTable());
    edit.Read({"id", ids}, [&](json& row, RowPlace place) {
      if (row.at("expires") <= Now()) return;
      row["expires"] = Now();
      row["removed_by"] = CallerOf(context);
      edit.Remove(place);
      edit.Add(row);
    });
    return TableEdit::Commit(context.warehouse(), {&edit});
  });
  return removed;
}

}  // namespace tarn::detect
