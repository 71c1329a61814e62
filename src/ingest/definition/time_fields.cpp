#include "ingest/definition/time_fields.h"

#include <set>

#include "ingest/definition/named_values.h"

namespace tarn::ingest {
namespace {

using Names = std::set<std::string>;

void AddName(const SourceDefinition& source, const std::string& name, Names& names);

void AddValue(const SourceDefinition& source, const ValueSpec& value, Names& names) {
  using Origin = ValueSpec::Origin;
  if (value.origin == Origin::kFrom) AddName(source, value.text, names);
  for (const ValueSpec& choice : value.first) AddValue(source, choice, names);
  if (value.origin != Origin::kJoin && value.origin != Origin::kSum) return;
  for (const std::string& name : value.items) AddName(source, name, names);
}

void AddName(const SourceDefinition& source, const std::string& name, Names& names) {
  if (!names.insert(name).second) return;
  if (const ValueSpec* value = FindReferred(source, name)) AddValue(source, *value, names);
}

}  // namespace

std::vector<std::string> TimeFields(const SourceDefinition& source) {
  Names names;
  AddName(source, "$ts", names);
  std::erase_if(names, [](const std::string& name) { return name.starts_with('$'); });
  return {names.begin(), names.end()};
}

}  // namespace tarn::ingest
