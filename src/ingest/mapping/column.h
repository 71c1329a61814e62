#pragma once

#include <string>
#include <vector>

#include "iceberg/schema.h"
#include "ingest/mapping/list_steps.h"

namespace tarn::ingest {

/// A column of the table, and where its values come from.
struct Column {
  std::string name;
  iceberg::TypeId type = iceberg::TypeId::kStruct;
  bool required = false;
  /// A struct's fields, or a list's one element.
  std::vector<Column> children;
  const Vector* values = nullptr;  ///< Of a leaf.
  const ListStep* list = nullptr;
  Lineage lineage;
};

}  // namespace tarn::ingest
