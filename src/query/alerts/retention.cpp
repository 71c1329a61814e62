#include "query/alerts/retention.h"

#include <algorithm>
#include <limits>
#include <nlohmann/json.hpp>
#include <ranges>

#include "policy/alert_reads.h"
#include "query/alerts/finding.h"
#include "query/alerts/table_edit.h"
#include "query/alerts/tables.h"
#include "upkeep/policy.h"

namespace tarn::query {
namespace {

using nlohmann::json;
using Ids = std::set<std::string>;
/// The time before which matches are too old, by the UUID of their table or the id of their alert.
using Cutoffs = std::map<std::string, Micros>;

constexpr Micros kEarliest = std::numeric_limits<Micros>::min() + 2;
constexpr std::size_t kMostIdsAScan = 10'000;

std::optional<Micros> RetentionOf(const catalog::Warehouse& warehouse, const std::string& uuid) {
  // Further on the arithmetic would overflow.
  constexpr std::int64_t kMostDays = 1'000'000;
  const std::optional<catalog::TableRecord> record = warehouse.catalog().FindTableByUuid(uuid);
  const auto version = record && record->managed() ? warehouse.Load(record->name) : std::nullopt;
  const auto policy = version ? upkeep::RetentionPolicyOf(version->metadata) : std::nullopt;
  if (!policy) return std::nullopt;
  return std::min(policy->days, kMostDays) * kMicrosPerDay;
}

Cutoffs CutoffsOfTables(const catalog::Warehouse& warehouse, std::optional<Micros> keep) {
  const policy::NamedReads reads = policy::LoadReads(warehouse.catalog());
  Ids tables;
  for (const policy::TableRead& read : reads | std::views::values | std::views::join)
    tables.insert(read.uuid);
  Cutoffs cutoffs;
  for (const std::string& uuid : tables) {
    if (const auto length = keep ? keep : RetentionOf(warehouse, uuid)) cutoffs[uuid] = Now() - *length;
  }
  return cutoffs;
}

/// Reads the rows that are before the latest cutoff and have one of these alerts' ids in `choice.column`.
void ReadOfAlerts(TableEdit& table, RowChoice choice, const Cutoffs& alerts,
                  const std::function<void(json&, RowPlace)>& visit) {
  if (alerts.empty()) return;
  choice.times = {{kEarliest, std::ranges::max(std::views::values(alerts))}};
  for (const std::string& id : std::views::keys(alerts)) {
    choice.starts.insert(id);
    if (choice.starts.size() < kMostIdsAScan && id != alerts.rbegin()->first) continue;
    table.Read(choice, visit);
    choice.starts.clear();
  }
}

ExpiredEvidence Expire(const Cutoffs& tables, TableEdit& alerts, TableEdit& matches) {
  ExpiredEvidence expired;
  const auto remove = [&](const json& /*match*/, RowPlace place) {
    matches.Remove(place);
    ++expired.matches;
  };
  Cutoffs begun;
  for (const auto& [uuid, cutoff] : tables) {
    matches.Read(
        {.column = "table_uid", .starts = {uuid}, .times = {{kEarliest, cutoff}}, .columns = "alert_id"},
        [&](const json& match, RowPlace place) {
          if (!match.contains("alert_id")) return remove(match, place);
          Micros& latest = begun.try_emplace(match.value("alert_id", ""), cutoff).first->second;
          latest = std::max(latest, cutoff);
        });
  }
  Cutoffs ended;
  ReadOfAlerts(alerts, {.column = "finding_info.uid"}, begun, [&](json& alert, RowPlace place) {
    const auto cutoff = begun.find(alert.at("finding_info").value("uid", ""));
    if (alert.at("end_time") >= FloorDiv(cutoff->second, kMicrosPerMilli)) return;
    ended.insert(*cutoff);
    DropEvidence(alert);
    alerts.Remove(place);
    alerts.Add(alert);
  });
  ReadOfAlerts(matches, {.column = "alert_id", .columns = "alert_id"}, ended, remove);
  expired.alerts = std::ssize(ended);
  return expired;
}

}  // namespace

ExpiredEvidence ExpireEvidence(Service& service, const catalog::Warehouse& warehouse,
                               const EvidenceRetention& retention) {
  const auto lease = warehouse.catalog().leases().Take();
  const Cutoffs tables = CutoffsOfTables(warehouse, retention.keep);
  ExpiredEvidence expired;
  if (tables.empty()) return expired;
  RetryEdit(retention.cancel, [&] {
    // Opened first, so that a match that comes later makes the commit fail.
    TableEdit alerts(service, warehouse, AlertsTable());
    TableEdit matches(service, warehouse, AlertEventsTable());
    expired = Expire(tables, alerts, matches);
    return retention.dry_run || TableEdit::Commit(warehouse, {&alerts, &matches});
  });
  return expired;
}

}  // namespace tarn::query
