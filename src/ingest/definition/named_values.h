#pragma once

#include <algorithm>
#include <string_view>
#include <vector>

#include "ingest/definition/source_definition.h"

namespace tarn::ingest {

/// Null if there is none of this name.
inline const ValueSpec* FindNamed(const std::vector<NamedValue>& values, std::string_view name) {
  const auto found = std::ranges::find(values, name, &NamedValue::name);
  return found == values.end() ? nullptr : &found->value;
}

/// The entry of `fields` or `columns` that `$NAME` stands for. Null for a field of the record.
inline const ValueSpec* FindReferred(const SourceDefinition& source, std::string_view name) {
  if (!name.starts_with('$')) return nullptr;
  const ValueSpec* field = FindNamed(source.fields, name.substr(1));
  return field != nullptr ? field : FindNamed(source.columns, name.substr(1));
}

}  // namespace tarn::ingest
