#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "iceberg/columns.h"
#include "iceberg/table_metadata.h"

namespace tarn::iceberg {

/// Whether the spec lets a column of type `from` become `to`, a wider one, with its files left as they are.
bool Widens(const Type& from, const Type& to);

/// Where a field goes among those of its struct.
struct Position {
  enum class Kind : std::uint8_t { kLast, kFirst, kAfter };

  Kind kind = Kind::kLast;
  std::string after;
};

/// Changes to a table's columns that leave every file readable. A field keeps its id, and no id is used
/// twice. Each step sees the ones before it. They throw kNotFound for a missing column, and kInvalidSql.
class SchemaUpdate {
 public:
  /// `table` changes only in Apply().
  explicit SchemaUpdate(TableMetadata& table)
      : table_(table), schema_(table.schema()), last_id_(table.last_column_id) {}

  const Schema& schema() const { return schema_; }

  /// Into the struct `parent`, or the struct that is its element or value; with no path, into the table.
  void Add(const ColumnPath& parent, Field field, const Position& position = {});
  void Drop(int field_id);
  void Rename(int field_id, const std::string& name);
  /// Widens a primitive. A struct's fields are matched by name, and so added, dropped, moved or widened.
  void Retype(int field_id, const Type& type);
  /// A field can only become optional.
  void SetRequired(int field_id, bool required);
  void SetDoc(int field_id, const std::string& doc);
  void Move(int field_id, const Position& position);

  /// Makes the result the table's schema, and extends its name mapping. False if nothing changed.
  bool Apply();

 private:
  Field& Editable(int field_id);
  /// The fields of the struct or table that has this one.
  std::vector<Field>& Siblings(int field_id);
  void GiveIds(Field& field);
  void MergeStruct(int field_id, const std::vector<Field>& wanted);
  void RefuseLostFields() const;
  void RefusePartitionNames() const;

  TableMetadata& table_;
  Schema schema_;
  int last_id_;
};

}  // namespace tarn::iceberg
