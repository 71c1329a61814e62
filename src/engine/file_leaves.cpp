#include "engine/file_leaves.h"

#include <algorithm>
#include <parquet_reader.hpp>

#include "base/error.h"
#include "engine/file_system.h"

namespace tarn::engine {

void AddLeafColumn(duckdb::BaseFileReader& reader, const FieldPath& leaf) {
  duckdb::ParquetColumnSchema& root = *reader.Cast<duckdb::ParquetReader>().root_schema;
  const duckdb::ParquetColumnSchema* stored = &root;
  const duckdb::MultiFileColumnDefinition* column = nullptr;
  for (const iceberg::Field* field : leaf) {
    if (stored->type.id() != duckdb::LogicalTypeId::STRUCT) {
      throw Error(ErrorCode::kCorrupt, "in the data file " + LocationOf(reader.file) + ", " + stored->name +
                                           " is not the struct that its table says");
    }
    const auto& members = column == nullptr ? reader.columns : column->children;
    const auto found = std::ranges::find_if(members, [&](const duckdb::MultiFileColumnDefinition& member) {
      return !member.identifier.IsNull() && member.GetIdentifierFieldId() == field->id;
    });
    if (found == members.end()) return;
    stored = &stored->children[found - members.begin()];
    column = &*found;
  }
  // Copies first, because each lies within the list that it joins.
  duckdb::ParquetColumnSchema leaf_schema = *stored;
  duckdb::MultiFileColumnDefinition leaf_column = *column;
  root.children.push_back(std::move(leaf_schema));
  reader.columns.push_back(std::move(leaf_column));
}

}  // namespace tarn::engine
