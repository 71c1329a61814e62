#include <fmt/format.h>

#include <algorithm>
#include <fstream>
#include <set>

#include "base/error.h"
#include "base/text.h"
#include "detect/rule_set.h"

namespace tarn::detect {
namespace {

namespace fs = std::filesystem;

/// Stops just past the limit, which is enough for it to be refused.
std::string Read(const fs::path& file) {
  std::string text(std::min<std::size_t>(fs::file_size(file), kLongestRuleFile + 1), '\0');
  if (!std::ifstream(file, std::ios::binary).read(text.data(), std::ssize(text)))
    throw Error(ErrorCode::kStorage, "cannot read " + file.string());
  return text;
}

}  // namespace

std::set<fs::path> YamlFilesIn(const fs::path& folder) {
  std::set<fs::path> files;
  fs::recursive_directory_iterator walk(folder, fs::directory_options::follow_directory_symlink);
  for (const fs::directory_entry& entry : walk) {
    const std::string extension = ToLower(entry.path().extension().string());
    if (entry.path().filename().string().starts_with('.')) {
      walk.disable_recursion_pending();
    } else if ((extension == ".yml" || extension == ".yaml") && !entry.is_directory()) {
      files.insert(entry.path());
    }
  }
  return files;
}

bool HoldsSamples(const std::string& file) {
  return EqualsIgnoreCase(fs::path(file).stem().extension().string(), ".test");
}

std::vector<RuleFile> ReadRuleFiles(const std::vector<fs::path>& paths) {
  std::vector<RuleFile> files;
  std::set<fs::path> taken;
  const auto take = [&](const fs::path& file, const fs::path& folder) {
    if (taken.insert(fs::canonical(file)).second)
      files.push_back({file.lexically_relative(folder), Read(file)});
  };
  try {
    for (const fs::path& path : paths) {
      if (!fs::exists(path))
        throw Error(ErrorCode::kNotFound, "there is no file or folder of rules at " + path.string());
      if (fs::is_directory(path)) {
        for (const fs::path& file : YamlFilesIn(path)) take(file, path);
        continue;
      }
      take(path, path.parent_path());
      const fs::path samples = fs::path(path).replace_extension(".test" + path.extension().string());
      if (fs::exists(samples)) take(samples, path.parent_path());
    }
  } catch (const fs::filesystem_error& error) {
    throw Error(ErrorCode::kStorage,
                fmt::format("cannot read {}: {}", error.path1().string(), error.code().message()));
  }
  return files;
}

std::vector<RuleFile> StarterRules() {
  return {
#include "starter_rules.inc"
  };
}

}  // namespace tarn::detect
