#include <arrow/result.h>
#include <arrow/util/utf8.h>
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

/// Windows' tools also save UTF-16 and Latin-1.
std::string AsUtf8(std::string text) {
  arrow::util::InitializeUTF8();
  if (arrow::util::ValidateUTF8(text)) return text;
  const bool big_endian = text.starts_with("\xFE\xFF");
  const auto byte = [&](std::size_t at) { return static_cast<unsigned char>(text[at]); };
  std::u16string units;
  if (big_endian || text.starts_with("\xFF\xFE")) {
    for (std::size_t at = 2; at + 1 < text.size(); at += 2)
      units +=
          static_cast<char16_t>((byte(at + (big_endian ? 0 : 1)) << 8) | byte(at + (big_endian ? 1 : 0)));
  } else {
    for (std::size_t at = 0; at < text.size(); ++at) units += byte(at);
  }
  return arrow::util::UTF16StringToUTF8(units).ValueOr(text);
}

/// Stops just past the limit, which is enough for it to be refused.
std::string Read(const fs::path& file) {
  std::string text(std::min<std::size_t>(fs::file_size(file), kLongestRuleFile + 1), '\0');
  if (!std::ifstream(file, std::ios::binary).read(text.data(), std::ssize(text)))
    throw Error(ErrorCode::kStorage, "cannot read " + file.string());
  return text.size() > kLongestRuleFile ? text : AsUtf8(std::move(text));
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
  std::vector<fs::path> whole_names;
  std::set<std::string> names;
  const auto take = [&](const fs::path& file, const fs::path& folder) {
    if (!taken.insert(fs::canonical(file)).second) return;
    files.push_back({file.lexically_relative(folder), Read(file)});
    whole_names.push_back(file.lexically_normal());
    names.insert(files.back().name);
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
  // Samples and references go by a file's name.
  for (std::size_t i = 0; names.size() < files.size() && i < files.size(); ++i)
    files[i].name = whole_names[i];
  return files;
}

std::vector<RuleFile> StarterRules() {
  return {
#include "starter_rules.inc"
  };
}

}  // namespace tarn::detect
