#pragma once

#include <filesystem>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "ingest/options.h"

namespace tarn::ingest {

struct SourceDefinition;

/// The built-in sources, and before them the files NAME.yml in one folder. It reads a file each time that it
/// is asked for it. A name that starts with `_` is only there to be extended.
class SourceLibrary {
 public:
  /// Without a folder, it has only the built-in sources.
  explicit SourceLibrary(std::filesystem::path folder = {}) : folder_(std::move(folder)) {}
  static SourceLibrary OfLake(const std::filesystem::path& lake) { return SourceLibrary(lake / "sources"); }

  const std::filesystem::path& folder() const { return folder_; }

  /// Parses none of the built-in definitions that the lake's own do not extend.
  std::set<std::string> Names() const;
  /// The name as the library spells it, ignoring letter case and taking `-` for `_`. Throws kUsage if there
  /// is no such source.
  std::string Resolve(std::string_view name) const;
  /// Throws like Resolve() and ParseSourceDefinition().
  SourceDefinition Load(std::string_view name) const;
  /// A definition with a mistake is listed too, and described by that.
  std::vector<SourceInfo> List() const;

 private:
  std::filesystem::path folder_;
};

}  // namespace tarn::ingest
