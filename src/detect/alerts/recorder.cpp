#include "detect/alerts/recorder.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <ranges>

#include "base/log.h"
#include "detect/alerts/grouping.h"
#include "detect/alerts/new_finding.h"
#include "detect/alerts/suppressions.h"
#include "query/alerts/tables.h"

namespace tarn::detect {
namespace {

using nlohmann::json;
using query::AlertStatus;
using query::RowPlace;
using query::TableEdit;

/// Of a stream in one pass, which may span many hours.
constexpr std::int64_t kMostSentAtOnce = 1000;

/// What one pass does to the alerts' tables.
class Recording {
 public:
  Recording(query::StatementContext& context, Grouping& grouping)
      : warehouse_(context.warehouse()),
        grouping_(grouping),
        alerts_(context.service(), warehouse_, query::AlertsTable()),
        matches_(context.service(), warehouse_, query::AlertEventsTable()) {
    for (const Grouping::Reach& reach : grouping.Reaches()) Recall(reach);
    grouping.Run({std::bind_front(&Recording::Place, this), std::bind_front(&Recording::Finish, this)});
    if (!raising_.empty()) KeepRules(rules_.emplace(context.service(), warehouse_, query::AlertRulesTable()));
  }

  const std::vector<NewAlert>& to_send() const { return to_send_; }

  bool Commit(catalog::LedgerUpdate ledger) {
    policy::NamedReads reads;
    for (const Stream& stream : std::views::values(grouping_.streams()))
      reads[stream.reads_name] = stream.reads;
    if (auto registration = policy::RegisterReads(warehouse_.catalog(), reads))
      ledger.checkpoints.push_back(std::move(*registration));
    std::vector<TableEdit*> edits = {&alerts_, &matches_};
    if (rules_) edits.push_back(&*rules_);
    if (!TableEdit::Commit(warehouse_, edits, ledger)) return false;
    for (const auto& [stream, count] : raising_) {
      if (count <= kMostSentAtOnce + 1 || !stream->suppression.empty()) continue;
      Log(LogLevel::kWarning, "alerts not sent",
          {{"rule", stream->rule->id}, {"alerts", count - kMostSentAtOnce - 1}});
    }
    return true;
  }

 private:
  void Recall(const Grouping::Reach& reach) {
    alerts_.Read(
        {.column = "unmapped.series",
         .starts = reach.streams,
         .times = reach.times,
         .columns = "ts, unmapped.series AS series"},
        [&](const json& row, RowPlace /*place*/) { grouping_.CountStored(row.at("series"), row.at("ts")); });
    const std::set<std::string>& starts = reach.series.empty() ? reach.streams : reach.series;
    alerts_.Read({"unmapped.series", starts, reach.times}, [&](const json& row, RowPlace place) {
      grouping_.AddStoredAlert(row.at("unmapped").at("series"), {row.at("ts"), place, row.dump()});
    });
    matches_.Read({"series", starts, reach.times, "alert_id"}, [&](const json& row, RowPlace place) {
      grouping_.AddStoredMatch(row.at("series"), {row.at("ts"), place, row.dump()});
    });
  }

  void Place(const GroupedRow& match, const std::string& alert_id) {
    if (match.place) matches_.Remove(*match.place);
    if (alert_id.empty()) return matches_.AddText(match.ts, match.json);
    matches_.AddText(match.ts, fmt::format(R"({{"alert_id":"{}",{})", alert_id, match.json.substr(1)));
  }

  void Finish(const Group& group) {
    json alert = group.row.place ? Grown(group) : Raised(group);
    CountMatches(alert, group.gained);
    for (const std::string& match : group.first_matches) query::AddEvidence(alert, json::parse(match));
    alerts_.Add(alert);
  }

  json Grown(const Group& group) {
    alerts_.Remove(*group.row.place);
    json alert = json::parse(group.row.json);
    if (query::StatusOf(alert) == AlertStatus::kResolved && group.stream->suppression.empty()) {
      SetStatus(alert, AlertStatus::kNew);
      query::NoteChange(alert, "", "reopened", "by a new match");
    }
    return alert;
  }

  json Raised(const Group& group) {
    json alert = NewFinding(group);
    const std::int64_t before = group.overflow() ? 0 : raising_[group.stream]++;
    if (!group.stream->suppression.empty()) return alert;
    if (before <= kMostSentAtOnce) to_send_.push_back({group.id, group.stream->rule});
    if (before >= kMostSentAtOnce) {
      alert["unmapped"]["notice"] =
          fmt::format("The rule raised more than {} alerts at once. {}", FormatCount(kMostSentAtOnce),
                      before == kMostSentAtOnce ? "Any further ones are recorded and not sent."
                                                : "This one was not sent.");
    }
    return alert;
  }

  void KeepRules(TableEdit& rules) const {
    std::map<std::string, const Stream*> missing;
    query::RowChoice choice{.column = "uid", .columns = "uid"};
    for (const Stream* stream : std::views::keys(raising_)) {
      missing[stream->rule_uid] = stream;
      choice.starts.insert(stream->rule_uid);
    }
    rules.Read(choice, [&](const json& row, RowPlace /*place*/) { missing.erase(row.value("uid", "")); });
    for (const auto& [uid, stream] : missing) {
      const Rule& rule = *stream->rule;
      rules.Add({{"ts", Now()},
                 {"rule_id", rule.id},
                 {"version", rule.version},
                 {"kind", NameOf(rule.kind)},
                 {"title", rule.title},
                 {"author", rule.author},
                 {"text", rule.text},
                 {"uid", uid},
                 {"reads", stream->reads_name}});
    }
  }

  const catalog::Warehouse& warehouse_;
  Grouping& grouping_;
  TableEdit alerts_;
  TableEdit matches_;
  std::optional<TableEdit> rules_;
  /// How many new alerts each has.
  std::map<const Stream*, std::int64_t> raising_;
  std::vector<NewAlert> to_send_;
};

}  // namespace

std::string AlertsTableUuid(const catalog::Warehouse& warehouse) {
  return query::CreateAlertTables(warehouse);
}

struct AlertRecorder::State {
  explicit State(query::StatementContext& owners)
      : context(owners), grouping(owners.service().options().scratch_folder) {}

  query::StatementContext& context;
  Grouping grouping;
  /// Read at the first match, as most passes have none.
  std::optional<Suppressions> suppressions;
};

AlertRecorder::AlertRecorder(query::StatementContext& context) : state_(std::make_unique<State>(context)) {}
AlertRecorder::~AlertRecorder() = default;

// NOLINTNEXTLINE(performance-unnecessary-value-param): it is a MatchSink.
void AlertRecorder::Add(Match match) {
  State& state = *state_;
  if (!state.suppressions) state.suppressions.emplace(state.context);
  state.grouping.Add(match, state.suppressions->Covering(match));
}

bool AlertRecorder::Commit(const Checkpoints& checkpoints) {
  const catalog::Warehouse& warehouse = state_->context.warehouse();
  const std::string uuid = AlertsTableUuid(warehouse);
  if (state_->grouping.streams().empty())
    return TableEdit::Commit(warehouse, {}, {.table_uuid = uuid, .checkpoints = checkpoints({})});
  Recording recording(state_->context, state_->grouping);
  return recording.Commit({.table_uuid = uuid, .checkpoints = checkpoints(recording.to_send())});
}

}  // namespace tarn::detect
