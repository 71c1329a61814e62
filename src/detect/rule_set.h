#pragma once

#include <filesystem>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "base/limits.h"
#include "detect/detector.h"

namespace tarn::detect {

inline constexpr std::size_t kLongestRuleFile = 4 * kMiB;

struct RuleFile {
  std::string name;
  std::string text;

  bool operator==(const RuleFile&) const = default;
};

/// The values of Sigma's `%name%`.
using Placeholders = std::map<std::string, std::vector<std::string>>;

/// At any depth, but for hidden ones. Throws std::filesystem::filesystem_error.
std::set<std::filesystem::path> YamlFilesIn(const std::filesystem::path& folder);

/// Each is a file, or a folder with .yml and .yaml files at any depth. Their text comes as UTF-8. Throws
/// kNotFound.
std::vector<RuleFile> ReadRuleFiles(const std::vector<std::filesystem::path>& paths);

/// Whether it is NAME.test.yml, which has the sample events of NAME.yml.
bool HoldsSamples(const std::string& file);

/// Those that come with Tarn, and their samples.
std::vector<RuleFile> StarterRules();

struct Options;

struct RuleSet {
  Detectors detectors;
  /// The rules that no detector has, with why.
  std::vector<RuleStanding> refused;
};

/// A mistake in one rule keeps no other from running.
RuleSet CompileRules(const std::vector<RuleFile>& files, const Options& options);

}  // namespace tarn::detect
