#include "detect/live/progress.h"

#include <nlohmann/json.hpp>
#include <ranges>

#include "detect/alerts/recorder.h"

namespace tarn::detect {
namespace {

using Json = nlohmann::json;

Json Encode(const Roster& roster) { return roster; }

void Decode(const Json& json, Roster& roster) { json.get_to(roster); }

Json Encode(const Progress& progress) {
  Json tables = Json::object();
  for (const auto& [uuid, table] : progress.tables) {
    const Cursor& cursor = table.cursor;
    tables[uuid] = {{"snapshot", cursor.snapshot_id ? Json(*cursor.snapshot_id) : Json()},
                    {"sequence", cursor.sequence_number},
                    {"time", cursor.timestamp_ms},
                    {"list", cursor.list},
                    {"paused", table.paused},
                    {"lost", table.lost},
                    {"began", table.began}};
  }
  return {{"tables", std::move(tables)}, {"known", progress.known}, {"since", progress.since},
          {"edition", progress.edition}, {"memo", progress.memo},   {"passed", progress.passed},
          {"looked", progress.looked}};
}

void Decode(const Json& json, Progress& progress) {
  for (const auto& [uuid, table] : json.at("tables").items()) {
    const Json& snapshot = table.at("snapshot");
    const Cursor cursor{snapshot.is_null() ? std::nullopt : std::optional(snapshot.get<std::int64_t>()),
                        table.at("sequence"), table.at("time"), table.at("list")};
    progress.tables[uuid] = {cursor, table.at("paused"), table.at("lost"), table.at("began")};
  }
  json.at("known").get_to(progress.known);
  json.at("since").get_to(progress.since);
  json.at("looked").get_to(progress.looked);
  json.at("edition").get_to(progress.edition);
  json.at("memo").get_to(progress.memo);
  json.at("passed").get_to(progress.passed);
}

}  // namespace

template <typename Value>
catalog::Checkpoint Stored<Value>::Replace(const std::optional<Value>& next) const {
  return {key, text, (next ? Encode(*next) : Json()).dump(-1, ' ', true, Json::error_handler_t::replace)};
}

template struct Stored<Progress>;
template struct Stored<Roster>;

std::optional<ProgressStore> ProgressStore::Find(const catalog::Warehouse& warehouse) {
  const std::optional<catalog::TableRecord> alerts = warehouse.catalog().FindTable({"system", "alerts"});
  if (!alerts) return std::nullopt;
  return ProgressStore(warehouse, alerts->uuid);
}

ProgressStore ProgressStore::FindOrCreate(const catalog::Warehouse& warehouse) {
  return {warehouse, AlertsTableUuid(warehouse)};
}

template <typename Value>
Stored<Value> ProgressStore::Read(const std::string& key) const {
  Stored<Value> stored{key, warehouse_->catalog().FindCheckpoint(uuid_, key)};
  try {
    if (const Json json = Json::parse(stored.text.value_or("null")); !json.is_null())
      Decode(json, stored.value.emplace());
  } catch (const Json::exception&) {
    throw Error(ErrorCode::kCorrupt, "the catalog's checkpoint '" + key + "' is damaged");
  }
  return stored;
}

Stored<Progress> ProgressStore::ReadProgress(const std::string& detector) const {
  return Read<Progress>("detector/" + detector);
}

Stored<Roster> ProgressStore::ReadRoster() const { return Read<Roster>("detectors"); }

std::map<std::string, Progress> ProgressStore::ReadAll() const {
  std::map<std::string, Progress> all;
  const Roster roster = ReadRoster().value.value_or(Roster());
  for (const std::string& name : std::views::keys(roster))
    all[name] = ReadProgress(name).value.value_or(Progress());
  return all;
}

bool ProgressStore::Commit(std::vector<catalog::Checkpoint> checkpoints) const {
  return warehouse_->Commit({}, {.table_uuid = uuid_, .checkpoints = std::move(checkpoints)});
}

}  // namespace tarn::detect
