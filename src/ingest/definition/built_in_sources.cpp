#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <ranges>

#include "base/error.h"
#include "base/text.h"
#include "ingest/definition/source_definition.h"
#include "ingest/ingest.h"

namespace tarn::ingest {
namespace {

std::map<std::string, const char*> Definitions() {
  return {
#include "built_in_sources.inc"
  };
}

}  // namespace

SourceDefinition LoadBuiltInSource(std::string_view name) {
  std::string key = ToLower(name);
  std::ranges::replace(key, '-', '_');
  const auto definitions = Definitions();
  const auto found = definitions.find(key);
  if (found == definitions.end()) {
    throw Error(ErrorCode::kUsage, fmt::format("there is no source named '{}'", name),
                Hint{fmt::format("the sources are {}", fmt::join(std::views::keys(definitions), ", "))});
  }
  return ParseSourceDefinition("sources/" + key + ".yml", found->second);
}

std::vector<SourceInfo> BuiltInSources() {
  std::vector<SourceInfo> sources;
  for (const auto& [name, yaml] : Definitions())
    sources.push_back({name, LoadBuiltInSource(name).description});
  return sources;
}

}  // namespace tarn::ingest
