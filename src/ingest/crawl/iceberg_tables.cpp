#include "ingest/crawl/iceberg_tables.h"

#include <fmt/format.h>

#include <algorithm>

#include "catalog/external/text.h"
#include "iceberg/metadata_file.h"

namespace tarn::ingest {
namespace {

namespace external = catalog::external;

constexpr std::string_view kHint = "version-hint.text";
constexpr std::string_view kMetadata = "/metadata/";

bool IsMetadata(std::string_view name) {
  return name.ends_with(".metadata.json") || name.ends_with(".metadata.json.gz");
}

/// Of v12.metadata.json or 00012-UUID.metadata.json; -1 for any other name.
std::int64_t VersionOf(std::string_view name) {
  if (name.starts_with('v')) name.remove_prefix(1);
  return external::ParseNumber<std::int64_t>(name.substr(0, name.find_first_of("-."))).value_or(-1);
}

/// The files that the hint stands for. It is written after a commit, so later `vN` files are commits too.
std::vector<std::string> Hinted(const std::vector<std::string>& names, const std::string& hint) {
  std::vector<std::string> hinted;
  const std::int64_t version = external::ParseNumber<std::int64_t>(hint).value_or(-2);
  std::ranges::copy_if(names, std::back_inserter(hinted), [&](const std::string& name) {
    if (version < 0) return IsMetadata(name) && (name == hint || name.starts_with(hint + "."));
    return name.starts_with('v') ? VersionOf(name) >= version : VersionOf(name) == version;
  });
  return hinted;
}

}  // namespace

IcebergFolders FindIcebergTables(const std::string& location, const std::vector<storage::ObjectInfo>& files) {
  IcebergFolders tables;
  for (const storage::ObjectInfo& file : files) {
    const std::size_t at = file.location.rfind(kMetadata);
    if (at == std::string::npos || at + kMetadata.size() <= location.size()) continue;
    const std::string name = file.location.substr(at + kMetadata.size());
    if (name.find('/') == std::string::npos && (IsMetadata(name) || name == kHint))
      tables[file.location.substr(0, at)].push_back(name);
  }
  std::erase_if(tables, [](const auto& table) { return std::ranges::none_of(table.second, IsMetadata); });
  return tables;
}

std::string NewestMetadata(storage::ObjectStore& store, const std::string& folder,
                           const std::vector<std::string>& names, std::vector<std::string>& warnings) {
  const std::string prefix = folder + std::string(kMetadata);
  std::vector<std::string> candidates;
  if (std::ranges::count(names, kHint) != 0) {
    std::string hint = store.Read(prefix + std::string(kHint));
    std::erase_if(hint, [](unsigned char c) { return c <= ' '; });
    candidates = Hinted(names, hint);
    if (candidates.empty()) warnings.push_back(fmt::format("{}{} names no metadata file", prefix, kHint));
  }
  if (candidates.empty()) std::ranges::copy_if(names, std::back_inserter(candidates), IsMetadata);
  const std::int64_t newest = VersionOf(*std::ranges::max_element(candidates, {}, VersionOf));
  std::erase_if(candidates, [&](const std::string& name) { return VersionOf(name) != newest; });
  if (candidates.size() == 1) return prefix + candidates[0];

  std::map<std::int64_t, std::string> by_time;
  for (const std::string& name : candidates)
    by_time[iceberg::ReadTableVersion(store, prefix + name).metadata.last_updated_ms] = prefix + name;
  warnings.push_back(
      fmt::format("{} metadata files claim to be the newest, and the last written was taken: {}. If its "
                  "commit failed, give the "
                  "right one to `tarn table register`",
                  candidates.size(), by_time.rbegin()->second));
  return by_time.rbegin()->second;
}

}  // namespace tarn::ingest
