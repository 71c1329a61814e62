#include "ingest/crawl/path_layout.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <map>

#include "catalog/external/date_pattern.h"
#include "catalog/external/folders.h"
#include "catalog/external/partition_names.h"
#include "catalog/external/text.h"

namespace tarn::ingest {
namespace {

namespace external = catalog::external;
using Folders = std::vector<std::string_view>;
/// What each folder of a path stands for: "key=" as Hive labels it, a name of ours, or nothing.
using Roles = std::vector<std::string>;

struct DatePart {
  const char* name;
  std::size_t digits;
  int least;
  int most;
};

constexpr auto kDateParts = std::to_array<DatePart>({{"year", 4, 1970, 2199},
                                                     {"month", 2, 1, 12},
                                                     {"day", 2, 1, 31},
                                                     {"hour", 2, 0, 23},
                                                     {"minute", 2, 0, 59}});

bool IsDigits(std::string_view text) {
  return !text.empty() && text.find_first_not_of("0123456789") == std::string_view::npos;
}

bool Fits(std::string_view folder, const DatePart& part) {
  const int number =
      IsDigits(folder) && folder.size() <= part.digits ? external::ParseNumber<int>(folder).value_or(-1) : -1;
  return number >= part.least && number <= part.most;
}

/// Such as eu-west-1 or us-gov-east-1.
bool IsRegion(std::string_view folder) {
  const Folders parts = external::SplitAt(folder, '-');
  return parts.size() >= 3 && parts.size() <= 4 && parts[0].size() == 2 && !IsDigits(parts[0]) &&
         parts.back().size() == 1 && IsDigits(parts.back());
}

std::string RoleOf(const Folders& folders, const Roles& before) {
  const std::size_t at = before.size();
  const std::string_view folder = folders[at];
  const std::string previous = at == 0 ? "" : before.back();
  if (const std::size_t equals = folder.find('='); equals != std::string_view::npos && equals > 0) {
    std::string label = external::UnescapePath(folder.substr(0, equals + 1));
    std::ranges::transform(label, label.begin(), [](unsigned char c) { return std::tolower(c); });
    return label;
  }
  for (std::size_t part = 1; part < kDateParts.size(); ++part) {
    const bool follows = previous == kDateParts.at(part - 1).name || (part == 3 && previous == "dt");
    if (follows && Fits(folder, kDateParts.at(part))) return kDateParts.at(part).name;
  }
  if (Fits(folder, kDateParts[0])) return "year";
  if (folder.size() == 10 && folder[4] == '-' && external::ParseDateOrTime(folder)) return "dt";
  if (folder.size() == 12 && IsDigits(folder)) return "account_id";
  if (IsRegion(folder)) return "region";
  if (folder.starts_with("o-") && folder.size() >= 12) return "organization_id";
  return previous == "account_id" ? "service" : "";
}

Folders FoldersOf(const external::Table& table, const storage::ObjectInfo& file) {
  Folders folders = external::SplitAt(external::RelativePath(table.location, file.location), '/');
  folders.pop_back();
  return folders;
}

/// Folders after the last that has a role are just part of the partition.
Roles RolesOf(const Folders& folders) {
  Roles roles;
  while (roles.size() < folders.size()) roles.push_back(RoleOf(folders, roles));
  while (!roles.empty() && roles.back().empty()) roles.pop_back();
  return roles;
}

Roles UsualRoles(const external::Table& table, const std::vector<storage::ObjectInfo>& files) {
  std::map<Roles, std::size_t> counts;
  for (const storage::ObjectInfo& file : files) ++counts[RolesOf(FoldersOf(table, file))];
  Roles usual = std::ranges::max_element(counts, {}, [](const auto& entry) {
                  return std::pair(entry.second, entry.first.size());
                })->first;
  // A day's partition holds its hours too, so it leaves out none of the files of a source that changed its
  // ways.
  for (Roles shorter = usual; !shorter.empty() && (shorter.back() == "hour" || shorter.back() == "minute");) {
    shorter.pop_back();
    if (counts.contains(shorter)) usual = shorter;
  }
  return usual;
}

/// For each role, the name that all such folders have, if they have one.
std::vector<std::optional<std::string_view>> FixedNames(const external::Table& table, const Roles& roles,
                                                        const std::vector<storage::ObjectInfo>& files) {
  std::vector<std::optional<std::string_view>> names;
  for (const storage::ObjectInfo& file : files) {
    const Folders folders = FoldersOf(table, file);
    const Roles own = RolesOf(folders);
    if (own.size() < roles.size() || !std::equal(roles.begin(), roles.end(), own.begin())) continue;
    if (names.empty()) names.assign(folders.begin(), folders.begin() + std::ssize(roles));
    for (std::size_t i = 0; i < roles.size(); ++i) {
      if (names[i] != folders[i]) names[i].reset();
    }
  }
  return names;
}

}  // namespace

void InferPartitionKeys(external::Table& table, const std::vector<storage::ObjectInfo>& files) {
  const Roles roles = UsualRoles(table, files);
  const auto fixed = FixedNames(table, roles, files);
  std::vector<std::string> layout;
  bool hive = true;
  for (std::size_t i = 0; i < roles.size(); ++i) {
    const bool labelled = roles[i].ends_with('=');
    if (const auto& name = fixed[i]; roles[i].empty() && name) {
      layout.push_back(external::EscapePath(external::UnescapePath(*name)));
      hive = false;
      continue;
    }
    const std::string label = labelled ? roles[i].substr(0, roles[i].size() - 1) : "";
    std::string name = roles[i].empty() ? fmt::format("partition_{}", i)
                                        : roles[i].substr(0, roles[i].size() - (labelled ? 1 : 0));
    // A column of the files may mean something else than a folder of that name.
    while (external::FindField(table.partition_keys, name) || external::FindField(table.columns, name))
      name.insert(0, "partition_");
    hive = hive && name == label;
    layout.push_back((labelled ? external::EscapePath(label) + "=" : "") + "${" + external::EscapePath(name) +
                     "}");
    table.partition_keys.push_back({.name = std::move(name)});
  }
  if (!hive) table.properties[external::kLayoutProperty] = fmt::format("{}", fmt::join(layout, "/"));
}

}  // namespace tarn::ingest
