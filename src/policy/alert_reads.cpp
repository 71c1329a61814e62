#include "policy/alert_reads.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/crypto.h"
#include "policy/windows.h"

namespace tarn::policy {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(TableRead, uuid, whole, field_ids)

namespace {

using nlohmann::json;

constexpr const char* kKey = "alert-reads";
constexpr std::size_t kNameDigits = 24;

std::optional<std::string> Stored(catalog::Catalog& catalog) {
  const std::optional<catalog::TableRecord> alerts = catalog.FindTable({"system", "alerts"});
  return alerts ? catalog.FindCheckpoint(alerts->uuid, kKey) : std::nullopt;
}

NamedReads Parse(const std::optional<std::string>& text) {
  try {
    return json::parse(text.value_or("{}")).get<NamedReads>();
  } catch (const json::exception&) {
    throw Error(ErrorCode::kCorrupt, "the catalog's list of what alerts' rules read is damaged");
  }
}

/// Adds the id of each field, at any depth, that shows whole in every row. Returns whether all do.
bool AddClear(const std::vector<iceberg::Field>& fields, const Sight& sight, std::set<int>& ids) {
  bool all = true;
  for (const iceberg::Field& field : fields) {
    bool clear = false;
    if (field.type.id == iceberg::TypeId::kStruct) {
      clear = AddClear(field.type.fields, sight, ids);
    } else if (AlwaysClear(sight, field)) {
      // A list or a map is governed as a whole.
      clear = AddClear(field.type.fields, {.whole = true}, ids);
    }
    if (clear) ids.insert(field.id);
    all = all && clear;
  }
  return all;
}

struct View {
  bool whole = false;
  std::set<int> clear_ids;
};

std::optional<View> ViewOf(const Caller& caller, const Lookup& lookup, const catalog::TableRecord& record) {
  if (HoldsAlerts({record.name.database, record.name.table})) return std::nullopt;
  const Securable table = lookup.Table(record);
  Decision decision = Decide(caller, table, {});
  // Hidden rows would shape counts and grouping.
  std::erase_if(decision.sight.windows, [](const Window& window) { return window.rows.has_value(); });
  if (!decision.allowed() || (!decision.sight.whole && decision.sight.windows.empty())) return std::nullopt;
  View view{.whole = decision.sight.whole};
  // Elsewhere an id may come to mean another column.
  if (record.kind == catalog::TableKind::kIceberg)
    AddClear(table.shape().schema.fields, decision.sight, view.clear_ids);
  return view;
}

}  // namespace

bool HoldsAlerts(const Resource& table) {
  const std::string name = ToLower(table.table);
  return EqualsIgnoreCase(table.database, "system") &&
         (name == "alerts" || name == "alert_events" || name == "alert_rules");
}

std::string NameOf(const Reads& reads) { return Sha256(json(reads).dump()).substr(0, kNameDigits); }

NamedReads LoadReads(catalog::Catalog& catalog) { return Parse(Stored(catalog)); }

std::optional<catalog::Checkpoint> RegisterReads(catalog::Catalog& catalog, const NamedReads& reads) {
  const std::optional<std::string> stored = Stored(catalog);
  NamedReads all = Parse(stored);
  const std::size_t known = all.size();
  all.insert(reads.begin(), reads.end());
  if (all.size() == known) return std::nullopt;
  return catalog::Checkpoint{kKey, stored, json(all).dump()};
}

std::vector<std::string> ReadsOpenTo(const Caller& caller, const Lookup& lookup, catalog::Catalog& catalog) {
  std::map<std::string, std::optional<View>> views;
  const auto is_open = [&](const TableRead& read) {
    const auto [entry, is_new] = views.try_emplace(read.uuid);
    std::optional<View>& view = entry->second;
    if (const auto record = is_new ? catalog.FindTableByUuid(read.uuid) : std::nullopt)
      view = ViewOf(caller, lookup, *record);
    return view && (read.whole ? view->whole : std::ranges::includes(view->clear_ids, read.field_ids));
  };
  std::vector<std::string> names;
  for (const auto& [name, reads] : LoadReads(catalog)) {
    if (std::ranges::all_of(reads, is_open)) names.push_back(name);
  }
  return names;
}

void CoverAlerts(const TableShape& table, const std::vector<std::string>& open_reads, Sight& sight) {
  const iceberg::Field* reads = FindColumn(table.schema, {"reads"});
  if (reads == nullptr) reads = &RequireColumn(table.schema, {"unmapped", "reads"});
  if (std::exchange(sight.whole, false)) sight.windows.push_back(WindowOf(DataFilter(), table).value());
  for (Window& window : sight.windows) {
    RowCondition& rows = window.rows ? *window.rows : window.rows.emplace(RowCondition{{"true"}});
    rows.text.front().insert(0, "(");
    rows.text.back() += "\n) AND ";
    rows.fields.push_back({reads->id, PathOf(table.schema, reads->id)});
    rows.text.push_back(fmt::format(" IN ('{}')", fmt::join(open_reads, "', '")));
  }
}

}  // namespace tarn::policy
