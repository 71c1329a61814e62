#include "detect/live/status.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "detect/live/progress.h"

namespace tarn::detect {
namespace {

using Json = nlohmann::json;

constexpr const char* kNotesSetting = "detection notes";
constexpr Micros kShownFor = 7 * kMicrosPerDay;

std::vector<StatusRow> ReadNotes(catalog::Catalog& catalog) {
  std::vector<StatusRow> notes;
  for (const Json& note : Json::parse(catalog.FindSetting(kNotesSetting).value_or("[]")))
    notes.push_back({note.at(0), note.at(1), note.at(2), note.at(3), note.at(4), note.at(5), note.at(6)});
  return notes;
}

/// Takes it out of the notes, if they have it.
StatusRow TakeNote(std::vector<StatusRow>& notes, StatusRow otherwise) {
  const auto found = std::ranges::find_if(notes, [&](const StatusRow& note) {
    return note.kind == otherwise.kind && note.name == otherwise.name && note.table == otherwise.table;
  });
  if (found == notes.end()) return otherwise;
  StatusRow note = std::move(*found);
  notes.erase(found);
  return note;
}

class Lags {
 public:
  explicit Lags(const catalog::Warehouse& warehouse) : warehouse_(warehouse) {}

  void Measure(const catalog::TableName& name, const TableProgress& progress, StatusRow& row) {
    try {
      const auto [table, added] = tables_.try_emplace(name.ToString());
      if (added || !table->second) table->second = warehouse_.Load(name);
      if (table->second) Measure(table->second->metadata, progress, row);
    } catch (const Error& error) {
      row.state = "failing";
      row.detail = fmt::format("{}: {}", ErrorCodeName(error.code()), error.what());
    }
  }

 private:
  static void Measure(const iceberg::TableMetadata& table, const TableProgress& progress, StatusRow& row) {
    const Backlog backlog(table, progress.cursor);
    row.commits_behind = std::ssize(backlog.pending);
    row.lag_seconds = 0;
    if (!backlog.pending.empty()) {
      Micros oldest = backlog.pending[0]->timestamp_ms * kMicrosPerMilli;
      if (backlog.gap) {
        const std::int64_t skipped =
            backlog.pending[0]->sequence_number - progress.cursor.sequence_number - 1;
        *row.commits_behind += std::max<std::int64_t>(0, skipped);
        if (progress.cursor.snapshot_id) oldest = progress.cursor.timestamp_ms * kMicrosPerMilli;
      }
      row.lag_seconds = std::max<Micros>(0, Now() - oldest) / kMicrosPerSecond;
    }
    if (row.state != "ok") return;
    if (backlog.lost) {
      row.state = "history_lost";
      row.detail = "commits have expired that the detector has not seen";
    } else if (progress.lost + kShownFor > Now()) {
      row.state = "history_lost";
      row.detail = fmt::format("at {}, {}", FormatTime(progress.lost), kHistoryLost);
    } else if (progress.paused != 0) {
      row.state = "paused";
      row.detail = "no rule has run on it since " + FormatTime(progress.paused);
    } else if (!backlog.pending.empty()) {
      row.state = "behind";
    } else if (progress.began + kShownFor > Now()) {
      row.detail = fmt::format("events stored before {} raise no alerts",
                               FormatTime(FloorDiv(progress.began, kMicrosPerSecond) * kMicrosPerSecond));
    }
  }

  const catalog::Warehouse& warehouse_;
  std::map<std::string, std::optional<iceberg::TableVersion>> tables_;
};

StatusRow RunnerRow(catalog::Catalog& catalog) {
  const bool running = !catalog.read_only() && catalog.leases().TakePlace(kDetectionLease, 1) == nullptr;
  if (running) return {.kind = "runner", .state = "running"};
  return {.kind = "runner",
          .state = "stopped",
          .detail = "new events wait for `tarn serve` or `tarn detect once`"};
}

}  // namespace

void PublishNotes(const catalog::Warehouse& warehouse, const std::vector<StatusRow>& notes) {
  Json json = Json::array();
  for (const StatusRow& note : notes)
    json.push_back(
        Json::array({note.kind, note.name, note.table, note.state, note.detail, note.title, note.time}));
  warehouse.catalog().StoreSetting(kNotesSetting, json.dump(-1, ' ', true, Json::error_handler_t::replace));
}

std::vector<StatusRow> ReadStatus(const catalog::Warehouse& warehouse) {
  catalog::Catalog& catalog = warehouse.catalog();
  std::vector<StatusRow> notes = ReadNotes(catalog);
  const std::optional<ProgressStore> store = ProgressStore::Find(warehouse);
  const Roster roster = store ? store->ReadRoster().value.value_or(Roster()) : Roster();
  std::vector<StatusRow> rows;
  rows.push_back(!roster.empty()
                     ? RunnerRow(catalog)
                     : StatusRow{.kind = "runner",
                                 .state = "off",
                                 .detail = "nothing has run yet: `tarn detect init` writes rules, and "
                                           "`tarn serve` or `tarn detect once` runs them"});
  Lags lags(warehouse);
  for (const auto& [name, missing_since] : roster) {
    const Progress progress = store->ReadProgress(name).value.value_or(Progress());
    StatusRow detector = TakeNote(notes, {.kind = "detector", .name = name, .state = "ok"});
    if (detector.title.empty()) detector.title = name;
    detector.time = progress.passed;
    if (missing_since != 0) {
      detector.state = "paused";
      detector.detail = "its rules have been missing or broken since " + FormatTime(missing_since);
    }
    std::vector<StatusRow> tables;
    for (const auto& [uuid, table] : progress.tables) {
      const std::optional<catalog::TableRecord> record = catalog.FindTableByUuid(uuid);
      if (!record) continue;
      StatusRow& row = tables.emplace_back(
          TakeNote(notes, {.kind = "table", .name = name, .table = record->name.ToString(), .state = "ok"}));
      row.title = detector.title;
      lags.Measure(record->name, table, row);
      detector.commits_behind = detector.commits_behind.value_or(0) + row.commits_behind.value_or(0);
      detector.lag_seconds = std::max(detector.lag_seconds, row.lag_seconds);
      if (detector.state == "ok" && row.state == "behind") detector.state = row.state;
      if (row.state == "failing" && missing_since == 0) detector.state = row.state;
    }
    rows.push_back(std::move(detector));
    std::ranges::sort(tables, {}, &StatusRow::table);
    rows.insert(rows.end(), tables.begin(), tables.end());
  }
  rows.insert(rows.end(), notes.begin(), notes.end());
  return rows;
}

}  // namespace tarn::detect
