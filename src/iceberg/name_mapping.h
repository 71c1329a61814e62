#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "iceberg/table_metadata.h"

namespace tarn::iceberg {

/// Gives field ids to the columns of data files that were written without any.
struct MappedField {
  std::optional<int> field_id;
  std::vector<std::string> names;
  std::vector<MappedField> fields;

  /// The child that goes by this name, or null. A list's is "element", and a map's "key" and "value".
  const MappedField* Find(std::string_view name) const;
};

/// The table's `schema.name-mapping.default`, as the children of one root. Throws kCorrupt.
std::optional<MappedField> NameMappingOf(const TableMetadata& table);

}  // namespace tarn::iceberg
