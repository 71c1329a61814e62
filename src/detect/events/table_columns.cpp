#include "detect/events/table_columns.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>
#include <span>

#include "base/sql_text.h"
#include "iceberg/columns.h"
#include "policy/windows.h"

namespace tarn::detect {
namespace {

using iceberg::Field;
using iceberg::TypeId;

/// The fields from a column down to the one with this id.
std::vector<const Field*> WayTo(const iceberg::Schema& schema, int field_id) {
  std::vector<const Field*> way;
  const std::vector<Field>* fields = &schema.fields;
  for (const std::string& name : PathOf(schema, field_id)) {
    way.push_back(&*std::ranges::find(*fields, name, &Field::name));
    fields = &way.back()->type.fields;
  }
  return way;
}

/// `sql` is the value of the first field on the way.
std::string Extracted(const std::string& sql, std::span<const Field* const> way) {
  if (way.size() == 1) return sql;
  if (way[0]->type.id == TypeId::kStruct)
    return Extracted(fmt::format("({}).{}", sql, SqlIdentifier(way[1]->name)), way.subspan(1));
  const std::string element = fmt::format("tarn_element_{}", way.size());
  return fmt::format("list_transform({}, lambda {}: {})", sql, element, Extracted(element, way.subspan(1)));
}

Cell::Kind KindOf(TypeId type) {
  switch (type) {
    case TypeId::kInt:
      return Cell::Kind::kInt;
    case TypeId::kLong:
      return Cell::Kind::kLong;
    case TypeId::kBoolean:
      return Cell::Kind::kBoolean;
    case TypeId::kDouble:
      return Cell::Kind::kDouble;
    case TypeId::kTimestamp:
    case TypeId::kTimestampTz:
      return Cell::Kind::kTime;
    default:
      return Cell::Kind::kText;
  }
}

/// Of a column that was renamed and then made anew, a row fills only one.
Cell Either(Cell cell, const Cell& other) {
  const bool alike = cell.kind == other.kind;
  cell.sql = alike ? fmt::format("COALESCE({}, {})", cell.sql, other.sql)
                   : fmt::format("COALESCE(({})::VARCHAR, ({})::VARCHAR)", cell.sql, other.sql);
  if (!alike) cell.kind = Cell::Kind::kText;
  cell.plain_sql = cell.plain_sql.empty() || other.plain_sql.empty()
                       ? ""
                       : fmt::format("COALESCE({}, {})", cell.plain_sql, other.plain_sql);
  cell.masked = cell.masked || other.masked;
  cell.field_ids.insert(other.field_ids.begin(), other.field_ids.end());
  return cell;
}

}  // namespace

TableColumns::TableColumns(iceberg::Schema schema, std::vector<iceberg::Schema> past, policy::Sight sight,
                           std::set<std::string> written)
    : schema_(std::move(schema)),
      past_(std::move(past)),
      sight_(std::move(sight)),
      written_(std::move(written)) {}

TableColumns::Found TableColumns::Find(const std::string& path) {
  const auto [known, added] = found_.try_emplace(path);
  if (added) known->second = Locate(path);
  return known->second;
}

TableColumns::Found TableColumns::Locate(const std::string& path) {
  iceberg::ColumnPath names;
  for (const auto name : std::views::split(path, '.')) names.emplace_back(name.begin(), name.end());
  if (names.empty()) return {};
  std::vector<int> ids;
  if (const Field* present = FindColumn(schema_, names)) ids.push_back(present->id);
  Found found{.always = true};
  for (const iceberg::Schema& old : past_) {
    const Field* field = FindColumn(old, names);
    if (&old == past_.data() && field == nullptr) found.always = false;
    if (field == nullptr || std::ranges::count(ids, field->id) > 0) continue;
    if (schema_.FindById(field->id) == nullptr) {
      found.gone = true;
    } else if (!written_.contains(ColumnName(schema_, field->id))) {
      ids.push_back(field->id);
    }
  }
  if (std::erase_if(ids, [&](int id) { return !Shows(id); }) > 0) found.gone = true;
  if (ids.empty()) return {.gone = found.gone};

  Cell cell = CellOf(ids[0]);
  for (const int id : std::span(ids).subspan(1)) cell = Either(std::move(cell), CellOf(id));
  cells_.push_back(std::move(cell));
  return {.cell = static_cast<CellId>(cells_.size() - 1), .always = found.always && !found.gone};
}

bool TableColumns::Shows(int field_id) const {
  const std::vector<const Field*> way = WayTo(schema_, field_id);
  // A path goes into a map only as into JSON.
  const auto is_map = [](const Field* field) { return field->type.id == TypeId::kMap; };
  if (std::any_of(way.begin(), way.end() - 1, is_map)) return false;
  const auto leaf = std::find_if(way.begin(), way.end() - 1,
                                 [](const Field* field) { return field->type.id != TypeId::kStruct; });
  return sight_.whole || policy::Shows(sight_, **leaf);
}

Cell TableColumns::CellOf(int field_id) const {
  const std::vector<const Field*> way = WayTo(schema_, field_id);
  const TypeId type = way.back()->type.id;
  const auto leaf = std::find_if(way.begin(), way.end() - 1,
                                 [](const Field* field) { return field->type.id != TypeId::kStruct; });
  Cell cell{.kind = KindOf(type),
            .sql = Extracted(SqlIdentifier(way[0]->name), way),
            .opens = type == TypeId::kString || type == TypeId::kMap};
  for (const int id : policy::LeavesOf(**leaf)) {
    if (Shows(id)) cell.field_ids.insert(id);
    for (const policy::Window& window : sight_.windows) {
      const auto mask = window.cells.find(id);
      if (mask != window.cells.end() && mask->second.kind != policy::Mask::Kind::kClear)
        cell.masked = cell.masked || !policy::AlwaysClear(sight_, *schema_.FindById(id));
    }
  }
  if ((*leaf)->type.nested()) {
    cell.kind = Cell::Kind::kJson;
    cell.sql = fmt::format("to_json({})::VARCHAR", cell.sql);
    return cell;
  }
  if (cell.kind == Cell::Kind::kText && type != TypeId::kString) cell.sql += "::VARCHAR";
  std::string path;
  for (const Field* field : way) path += (path.empty() ? "" : ".") + SqlIdentifier(field->name);
  if (type == TypeId::kString) {
    cell.plain_sql = path;
  } else if (type == TypeId::kInt || type == TypeId::kLong || type == TypeId::kBoolean) {
    cell.plain_sql = fmt::format("CAST({} AS VARCHAR)", path);
  }
  return cell;
}

}  // namespace tarn::detect
