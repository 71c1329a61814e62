#include "upkeep/locations.h"

#include <xxhash.h>

#include <filesystem>

#include "storage/system_error.h"

namespace tarn::upkeep {
namespace {

namespace fs = std::filesystem;

std::string WithoutLastSlash(std::string path) {
  while (path.size() > 1 && path.ends_with('/')) path.pop_back();
  return path;
}

std::string Canonical(const fs::path& path) {
  std::error_code failure;
  const fs::path canonical = fs::weakly_canonical(path, failure);
  if (failure) throw storage::SystemError("look up", path.native(), failure.value());
  return WithoutLastSlash(canonical);
}

}  // namespace

std::string NormalForms::Of(const std::string& location) {
  const std::string target = store_.Resolve(location);
  if (storage::IsRemote(target)) {
    // To S3 these are other keys, but Hadoop's writers tidy them so. Taking two for one only keeps a file.
    const fs::path path = target.substr(target.find("://") + 3);
    return "s3://" + WithoutLastSlash(path.lexically_normal());
  }
  const fs::path path = fs::absolute(WithoutLastSlash(target.empty() ? "." : target));
  const fs::path name = path.filename();
  std::error_code ignored;
  if (name == "." || name == ".." || fs::is_symlink(path, ignored)) return Canonical(path);

  constexpr std::size_t kMaxFolders = 16384;
  const std::scoped_lock lock(mutex_);
  if (folders_.size() == kMaxFolders) folders_.clear();
  auto folder = folders_.find(path.parent_path());
  if (folder == folders_.end())
    folder = folders_.emplace(path.parent_path(), Canonical(path.parent_path())).first;
  return folder->second / name;
}

Fingerprint FingerprintOf(std::string_view text) { return XXH3_64bits(text.data(), text.size()); }

}  // namespace tarn::upkeep
