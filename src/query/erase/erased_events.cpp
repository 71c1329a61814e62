#include "query/erase/erased_events.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <ranges>

#include "iceberg/leaf_reader.h"
#include "query/alerts/finding.h"

namespace tarn::query {
namespace {

using iceberg::TypeId;

constexpr const char* kUid = "metadata.uid";
/// Past this, no more cells are noted, and the time alone decides.
constexpr std::size_t kMostHashes = 16'000'000;

std::size_t Hash(const std::string& table, Micros ts, std::string_view column = {},
                 std::string_view value = {}) {
  return std::hash<std::string>()(fmt::format("{} {} {}={}", table, ts, column, value));
}

/// By their dotted names, those that some rule read and that a match has as they are.
std::map<std::string, int> ColumnsRead(const iceberg::TableMetadata& table, const policy::NamedReads& reads) {
  std::set<int> ids;
  for (const policy::TableRead& read : reads | std::views::values | std::views::join) {
    if (read.uuid != table.uuid) continue;
    ids.insert(read.field_ids.begin(), read.field_ids.end());
    for (int id = 1; read.whole && id <= table.last_column_id; ++id) ids.insert(id);
  }
  std::map<std::string, int> columns;
  for (const int id : ids) {
    const iceberg::Field* field = table.schema().FindScalar(id);
    const TypeId type = field == nullptr ? TypeId::kBinary : field->type.id;
    if (type == TypeId::kString || type == TypeId::kInt || type == TypeId::kLong)
      columns[ToLower(ColumnName(table.schema(), id))] = id;
  }
  return columns;
}

}  // namespace

void ErasedEvents::Note(const upkeep::Erasure& erasure, const iceberg::TableMetadata& table,
                        const iceberg::DataFile& file, const std::vector<bool>& erased,
                        const policy::NamedReads& reads) {
  const iceberg::Field* time = FindColumn(table.schema(), {"ts"});
  if (time == nullptr || (time->type.id != TypeId::kTimestampTz && time->type.id != TypeId::kTimestamp))
    return;
  std::map<std::string, int> columns;
  if (hashes_.size() + erased.size() < kMostHashes) columns = ColumnsRead(table, reads);
  const iceberg::Field* uid = FindColumn(table.schema(), {"metadata", "uid"});
  if (uid != nullptr && table.schema().FindScalar(uid->id) != nullptr) columns[kUid] = uid->id;
  std::vector<int> ids = {time->id};
  std::ranges::copy(std::views::values(columns), std::back_inserter(ids));
  const auto names = std::views::keys(columns);
  std::erase_if(noted_.try_emplace(table.uuid, names.begin(), names.end()).first->second,
                [&](const std::string& name) { return !columns.contains(name); });

  std::size_t position = 0;
  sorted_ = false;
  ReadLeaves(erasure.warehouse.store(), table, file, ids, [&](std::span<const iceberg::Literal> row) {
    erasure.CheckCancelled();
    const auto* ts = std::get_if<std::int64_t>(row.data());
    if (!erased.at(position++) || ts == nullptr) return;
    hashes_.push_back(Hash(table.uuid, *ts));
    const iceberg::Literal* cell = row.data();
    for (const std::string& name : names) {
      if (const auto* text = std::get_if<std::string>(++cell)) {
        hashes_.push_back(Hash(table.uuid, *ts, name, *text));
      } else if (const auto* number = std::get_if<std::int64_t>(cell)) {
        hashes_.push_back(Hash(table.uuid, *ts, name, std::to_string(*number)));
      }
    }
  });
}

bool ErasedEvents::Contains(std::size_t hash) {
  if (!std::exchange(sorted_, true)) std::ranges::sort(hashes_);
  return std::ranges::binary_search(hashes_, hash);
}

bool ErasedEvents::Has(const nlohmann::json& event) {
  const std::string table = event.value("table_uid", "");
  const Micros ts = event.at("ts");
  if (!Contains(Hash(table, ts))) return false;
  const auto differs = [&](const std::string& column, const std::string& value) {
    return noted_[table].contains(column) && !IsCut(value) && !Contains(Hash(table, ts, column, value));
  };
  if (event.contains("uid")) return !differs(kUid, event.at("uid"));
  for (const auto& [name, expression] : event.at("columns").items()) {
    if (differs(PlainColumnOf(expression), event.at("fields").at(name))) return false;
  }
  return true;
}

}  // namespace tarn::query
