#include "iceberg/schema_update.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "iceberg/json.h"
#include "iceberg/metadata_json.h"
#include "iceberg/name_mapping.h"

namespace tarn::iceberg {
namespace {

using enum TypeId;

Error Refusal(const std::string& message, const std::string& hint = {}) {
  return {ErrorCode::kInvalidSql, message, Hint{hint}};
}

auto Named(const std::string& name) {
  return [&name](const Field& field) { return EqualsIgnoreCase(field.name, name); };
}

/// The nested field that has this one as a member; null for a column of the table.
const Field* ParentOf(const std::vector<Field>& fields, int field_id) {
  for (const Field& field : fields) {
    if (std::ranges::count(field.type.fields, field_id, &Field::id) > 0) return &field;
    if (const Field* found = ParentOf(field.type.fields, field_id)) return found;
  }
  return nullptr;
}

bool InMapKey(const Schema& schema, int field_id) {
  for (const Field* parent = ParentOf(schema.fields, field_id); parent != nullptr;
       parent = ParentOf(schema.fields, field_id)) {
    if (parent->type.id == kMap && parent->type.fields[0].id == field_id) return true;
    field_id = parent->id;
  }
  return false;
}

void Insert(std::vector<Field>& fields, Field field, const Position& position) {
  auto place = position.kind == Position::Kind::kFirst ? fields.begin() : fields.end();
  if (position.kind == Position::Kind::kAfter) {
    place = std::ranges::find_if(fields, Named(position.after));
    if (place == fields.end()) {
      throw Error(ErrorCode::kNotFound,
                  fmt::format("there is no other column {} to put {} after", position.after, field.name));
    }
    ++place;
  }
  fields.insert(place, std::move(field));
}

bool SameColumns(Schema a, const Schema& b) {
  a.id = b.id;
  return ToJson(a) == ToJson(b);
}

std::vector<int> SortedBy(const TableMetadata& table) {
  std::vector<int> ids;
  if (table.other_json.empty()) return ids;
  const Json rest = ParseJson(table.other_json);
  try {
    for (const Json& order : rest.value("sort-orders", Json::array())) {
      if (order.at("order-id") != rest.value("default-sort-order-id", 0)) continue;
      for (const Json& field : order.at("fields")) ids.push_back(field.at("source-id"));
    }
  } catch (const Json::exception&) {
    throw Error(ErrorCode::kCorrupt,
                fmt::format("the table at '{}' has an invalid sort order", table.location));
  }
  return ids;
}

/// A name that the mapping has stays with its id, so that a dropped column's values never show in a new one.
void Extend(MappedField& mapping, const std::vector<Field>& fields) {
  for (const Field& field : fields) {
    const bool name_is_free = mapping.Find(field.name) == nullptr;
    auto mapped = std::ranges::find(mapping.fields, std::optional(field.id), &MappedField::field_id);
    if (mapped == mapping.fields.end()) {
      if (!name_is_free) continue;
      mapped = mapping.fields.insert(mapped, {.field_id = field.id});
    }
    if (name_is_free) mapped->names.push_back(field.name);
    Extend(*mapped, field.type.fields);
  }
}

Json MappingJson(const MappedField& mapping) {
  Json list = Json::array();
  for (const MappedField& field : mapping.fields) {
    Json& entry = list.emplace_back();
    entry["names"] = field.names;
    if (field.field_id) entry["field-id"] = *field.field_id;
    if (!field.fields.empty()) entry["fields"] = MappingJson(field);
  }
  return list;
}

}  // namespace

bool Widens(const Type& from, const Type& to) {
  return (from.id == kInt && to.id == kLong) || (from.id == kFloat && to.id == kDouble) ||
         (from.id == kDecimal && to.id == kDecimal && from.scale == to.scale &&
          from.precision < to.precision);
}

void SchemaUpdate::Add(const ColumnPath& parent, Field field, const Position& position) {
  if (field.required) {
    throw Refusal(fmt::format("the new column {} cannot be NOT NULL: the rows so far have no value for it",
                              field.name));
  }
  std::vector<Field>* fields = &schema_.fields;
  if (!parent.empty()) {
    const Field* holder = &RequireColumn(schema_, parent);
    if (holder->type.id == kList || holder->type.id == kMap) holder = &holder->type.fields.back();
    if (holder->type.id != kStruct) throw Refusal(ColumnName(schema_, holder->id) + " is not a struct");
    fields = &Editable(holder->id).type.fields;
  }
  GiveIds(field);
  Insert(*fields, std::move(field), position);
}

void SchemaUpdate::Drop(int field_id) {
  std::erase_if(Siblings(field_id), [&](const Field& field) { return field.id == field_id; });
}

void SchemaUpdate::Rename(int field_id, const std::string& name) {
  if (schema_.FindById(field_id)->name == name) return;
  std::ranges::find(Siblings(field_id), field_id, &Field::id)->name = name;
}

void SchemaUpdate::Retype(int field_id, const Type& type) {
  const Type old = schema_.FindById(field_id)->type;
  if (old.id == kStruct && type.id == kStruct) {
    MergeStruct(field_id, type.fields);
  } else if (old.nested() && old.id == type.id) {
    for (std::size_t i = 0; i < old.fields.size(); ++i) Retype(old.fields[i].id, type.fields[i].type);
  } else if (Widens(old, type)) {
    Editable(field_id).type = type;
  } else if (TypeName(old) != TypeName(type)) {
    throw Refusal(
        fmt::format("cannot change {} from {} to {}", ColumnName(schema_, field_id), TypeName(old),
                    TypeName(type)),
        "a column can widen from int to bigint, from float to double, or to a decimal with more digits "
        "and the same scale; otherwise add a column and fill it with UPDATE");
  }
}

void SchemaUpdate::MergeStruct(int field_id, const std::vector<Field>& wanted) {
  CheckColumnNames(wanted);
  const std::vector<Field> old = schema_.FindById(field_id)->type.fields;
  if (TypeName({.id = kStruct, .fields = old}) == TypeName({.id = kStruct, .fields = wanted}) &&
      InMapKey(schema_, field_id))
    return;
  const auto missing_from = [](const std::vector<Field>& fields) {
    return [&fields](const Field& field) { return std::ranges::none_of(fields, Named(field.name)); };
  };
  const auto dropped = std::ranges::find_if(old, missing_from(wanted));
  const auto added = std::ranges::find_if(wanted, missing_from(old));
  if (dropped != old.end() && added != wanted.end()) {
    throw Refusal(fmt::format("the new type lacks {} and adds {}, which may or may not be a renaming",
                              ColumnName(schema_, dropped->id), added->name),
                  "use RENAME COLUMN, or DROP COLUMN and then ADD COLUMN");
  }
  for (const Field& field : old) {
    if (missing_from(wanted)(field)) Drop(field.id);
  }
  for (const Field& field : wanted) {
    const auto kept = std::ranges::find_if(old, Named(field.name));
    if (kept == old.end()) {
      Add(PathOf(schema_, field_id), field);
      continue;
    }
    Retype(kept->id, field.type);
    if (field.required) SetRequired(kept->id, true);
    if (!field.doc.empty()) SetDoc(kept->id, field.doc);
    Move(kept->id, {});
  }
}

void SchemaUpdate::SetRequired(int field_id, bool required) {
  if (schema_.FindById(field_id)->required == required) return;
  if (required) {
    throw Refusal(
        fmt::format("{} cannot become NOT NULL: its files may hold NULLs", ColumnName(schema_, field_id)));
  }
  for (const int identifier : schema_.identifier_field_ids) {
    if (Schema{.fields = {*schema_.FindById(field_id)}}.FindById(identifier) != nullptr)
      throw Refusal(ColumnName(schema_, identifier) + " identifies the table's rows, so it must be NOT NULL");
  }
  Editable(field_id).required = false;
}

void SchemaUpdate::SetDoc(int field_id, const std::string& doc) {
  std::ranges::find(Siblings(field_id), field_id, &Field::id)->doc = doc;
}

void SchemaUpdate::Move(int field_id, const Position& position) {
  Field field = *schema_.FindById(field_id);
  std::vector<Field>& fields = Siblings(field_id);
  Drop(field_id);
  Insert(fields, std::move(field), position);
}

bool SchemaUpdate::Apply() {
  if (SameColumns(schema_, table_.schema())) return false;
  CheckColumnNames(schema_.fields);
  RefuseLostFields();
  RefusePartitionNames();
  if (std::optional<MappedField> mapping = NameMappingOf(table_)) {
    Extend(*mapping, schema_.fields);
    table_.properties["schema.name-mapping.default"] = MappingJson(*mapping).dump();
  }
  table_.last_column_id = last_id_;
  table_.current_schema_id = schema_.id = std::ranges::max(table_.schemas, {}, &Schema::id).id + 1;
  table_.schemas.push_back(schema_);
  return true;
}

Field& SchemaUpdate::Editable(int field_id) {
  if (InMapKey(schema_, field_id))
    throw Refusal(ColumnName(schema_, field_id) + " cannot change: it is a map's key, or part of one");
  // NOLINTNEXTLINE(cppcoreguidelines-pro-type-const-cast): the schema is our own.
  return const_cast<Field&>(*schema_.FindById(field_id));
}

std::vector<Field>& SchemaUpdate::Siblings(int field_id) {
  const Field* parent = ParentOf(schema_.fields, field_id);
  if (parent == nullptr) return schema_.fields;
  if (parent->type.id != kStruct)
    throw Refusal(ColumnName(schema_, field_id) + " is part of a list or a map; only its type can change");
  return Editable(parent->id).type.fields;
}

void SchemaUpdate::GiveIds(Field& field) {
  field.id = ++last_id_;
  for (Field& member : field.type.fields) GiveIds(member);
}

void SchemaUpdate::RefuseLostFields() const {
  const auto keep = [&](int field_id, const char* why, const char* hint = "") {
    if (schema_.FindById(field_id) != nullptr || table_.schema().FindById(field_id) == nullptr) return;
    throw Refusal(fmt::format("cannot drop {}: {}", ColumnName(table_.schema(), field_id), why), hint);
  };
  for (const PartitionField& field : table_.spec().fields)
    keep(field.source_id, "the table is partitioned by it");
  // The spec allows this, but released versions of Iceberg's Java library then fail to read the table.
  for (const PartitionSpec& spec : table_.specs) {
    for (const PartitionField& field : spec.fields) {
      keep(field.source_id, "the table was once partitioned by it",
           "it can go once the files of that time are rewritten or deleted, and VACUUM has expired them");
    }
  }
  for (const int field_id : schema_.identifier_field_ids) keep(field_id, "it identifies the table's rows");
  for (const int field_id : SortedBy(table_)) keep(field_id, "the table's sort order has it");
}

// Iceberg's Java library checks every spec's names against the current columns when it loads a table.
void SchemaUpdate::RefusePartitionNames() const {
  for (const PartitionSpec& spec : table_.specs) {
    for (const PartitionField& field : spec.fields) {
      const Field* column = schema_.FindByPath(field.name);
      const Field* before = table_.schema().FindByPath(field.name);
      if (column == nullptr || (before != nullptr && before->id == column->id)) continue;
      if (column->id == field.source_id && field.transform.kind == TransformKind::kIdentity) continue;
      throw Refusal(field.name + " is or was the name of a partition field",
                    "other engines could not read a table with such a column; choose another name");
    }
  }
}

}  // namespace tarn::iceberg
