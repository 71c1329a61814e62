#include "engine/file_columns.h"

#include <duckdb/parser/expression/constant_expression.hpp>

#include "base/error.h"
#include "engine/scan_columns.h"
#include "engine/types.h"

namespace tarn::engine {
namespace {

using duckdb::LogicalTypeId;
using duckdb::MultiFileColumnDefinition;
using duckdb::Value;

MultiFileColumnDefinition ToColumn(const iceberg::Field& field, const iceberg::TableMetadata& table,
                                   const iceberg::DataFile* file) {
  MultiFileColumnDefinition column(field.name, ToDuckDb(field.type));
  column.identifier = Value::INTEGER(field.id);
  const iceberg::Literal missing =
      file == nullptr ? iceberg::Literal() : table.IdentityValue(*file, field.id);
  column.default_expression = duckdb::make_uniq<duckdb::ConstantExpression>(ToValue(missing, field.type));
  for (const iceberg::Field& child : field.type.fields)
    column.children.push_back(ToColumn(child, table, file));
  return column;
}

/// A column that the mapping does not know gets an id that no field has.
void Identify(MultiFileColumnDefinition& column, const iceberg::MappedField* field, int& unknown_id) {
  column.identifier = Value::INTEGER(field != nullptr && field->field_id ? *field->field_id : --unknown_id);
  const auto child = [&](std::string_view name) { return field == nullptr ? nullptr : field->Find(name); };
  // Writers name the parts of lists and maps as they please.
  if (column.type.id() == LogicalTypeId::LIST) {
    Identify(column.children[0], child("element"), unknown_id);
  } else if (column.type.id() == LogicalTypeId::MAP) {
    MultiFileColumnDefinition& entry = column.children[0];
    entry.identifier = column.identifier;
    Identify(entry.children[0], child("key"), unknown_id);
    Identify(entry.children[1], child("value"), unknown_id);
  } else {
    for (MultiFileColumnDefinition& member : column.children)
      Identify(member, child(member.name), unknown_id);
  }
}

}  // namespace

ColumnDefinitions TableColumns(const iceberg::TableMetadata& table, const iceberg::DataFile* file) {
  ColumnDefinitions columns;
  for (const iceberg::Field& field : table.schema().fields) columns.push_back(ToColumn(field, table, file));
  return columns;
}

void AddLeafColumns(ColumnDefinitions& columns, const iceberg::TableMetadata& table,
                    const iceberg::DataFile* file) {
  for (const FieldPath& leaf : StructLeaves(table.schema())) {
    std::string name;
    for (const iceberg::Field* field : leaf) name += field == leaf.front() ? field->name : "." + field->name;
    columns.emplace_back(ToColumn(*leaf.back(), table, file)).name = std::move(name);
  }
}

std::optional<std::size_t> PlaceOf(const duckdb::MultiFileColumnDefinition& column,
                                   const ColumnDefinitions& among) {
  const auto found = std::ranges::find_if(among, [&](const duckdb::MultiFileColumnDefinition& candidate) {
    return duckdb::Value::NotDistinctFrom(candidate.identifier, column.identifier);
  });
  return found == among.end() ? std::nullopt : std::optional<std::size_t>(found - among.begin());
}

bool SameColumn(const MultiFileColumnDefinition& a, const MultiFileColumnDefinition& b) {
  return a.type == b.type && duckdb::Value::NotDistinctFrom(a.identifier, b.identifier) &&
         std::ranges::equal(a.children, b.children, SameColumn);
}

void IdentifyColumns(ColumnDefinitions& columns, const std::optional<iceberg::MappedField>& mapping,
                     const std::string& location) {
  int unknown_id = 0;
  for (MultiFileColumnDefinition& column : columns) {
    if (!column.identifier.IsNull()) continue;
    if (!mapping) {
      throw Error(ErrorCode::kUnsupported,
                  "the data file " + location + " has no field ids, and its table no name mapping");
    }
    Identify(column, mapping->Find(column.name), unknown_id);
  }
}

}  // namespace tarn::engine
