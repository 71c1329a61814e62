#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "detect/detector.h"

namespace tarn::detect {

struct RuleFile {
  std::string name;
  std::string text;

  bool operator==(const RuleFile&) const = default;
};

/// The values of Sigma's `%name%`.
using Placeholders = std::map<std::string, std::vector<std::string>>;

/// Each is a file, or a folder with .yml and .yaml files at any depth. Throws kNotFound.
std::vector<RuleFile> ReadRuleFiles(const std::vector<std::filesystem::path>& paths);

struct RuleSet {
  Detectors detectors;
  /// The rules that no detector has, with why.
  std::vector<RuleStanding> refused;
};

/// A mistake in one rule keeps no other from running.
RuleSet CompileRules(const std::vector<RuleFile>& files, const Placeholders& placeholders);

}  // namespace tarn::detect
