#include "iceberg/columns.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "base/error.h"
#include "base/text.h"

namespace tarn::iceberg {
namespace {

const Field* Named(const std::vector<Field>& fields, const std::string& name) {
  // Another writer's table may have names that differ only in case.
  auto found = std::ranges::find(fields, name, &Field::name);
  if (found == fields.end())
    found =
        std::ranges::find_if(fields, [&](const Field& field) { return EqualsIgnoreCase(field.name, name); });
  return found == fields.end() ? nullptr : &*found;
}

const Field* Member(const Type& type, const std::string& name) {
  if (const Field* field = Named(type.fields, name)) return field;
  const bool collection = type.id == TypeId::kList || type.id == TypeId::kMap;
  return collection ? Named(type.fields.back().type.fields, name) : nullptr;
}

bool Descend(const std::vector<Field>& fields, int field_id, ColumnPath& path) {
  for (const Field& field : fields) {
    path.push_back(field.name);
    if (field.id == field_id || Descend(field.type.fields, field_id, path)) return true;
    path.pop_back();
  }
  return false;
}

}  // namespace

const Field* FindColumn(const Schema& schema, const ColumnPath& path) {
  const Field* field = Named(schema.fields, path.at(0));
  for (std::size_t i = 1; field != nullptr && i < path.size(); ++i) field = Member(field->type, path[i]);
  return field;
}

const Field& RequireColumn(const Schema& schema, const ColumnPath& path) {
  const Field* field = FindColumn(schema, path);
  if (field == nullptr)
    throw Error(ErrorCode::kNotFound, fmt::format("the table has no column {}", fmt::join(path, ".")));
  return *field;
}

ColumnPath PathOf(const Schema& schema, int field_id) {
  ColumnPath path;
  Descend(schema.fields, field_id, path);
  return path;
}

std::string ColumnName(const Schema& schema, int field_id) {
  return fmt::format("{}", fmt::join(PathOf(schema, field_id), "."));
}

void CheckColumnNames(const std::vector<Field>& fields) {
  if (fields.empty()) throw Error(ErrorCode::kInvalidSql, "a table or a struct needs at least one column");
  std::set<std::string> names;
  for (const Field& field : fields) {
    if (!names.insert(ToLower(field.name)).second) {
      throw Error(ErrorCode::kInvalidSql, fmt::format("there would be two columns named {}", field.name),
                  Hint{"names ignore letter case"});
    }
    if (field.type.nested()) CheckColumnNames(field.type.fields);
  }
}

}  // namespace tarn::iceberg
