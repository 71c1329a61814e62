#include "storage/local_store.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <mutex>
#include <set>
#include <unordered_set>
#include <utility>

#include "storage/arrow_streams.h"
#include "storage/descriptor.h"
#include "storage/durable_folder.h"
#include "storage/file_names.h"
#include "storage/system_error.h"

namespace tarn::storage {
namespace {

namespace fs = std::filesystem;

constexpr mode_t kFileMode = 0666;  // The umask narrows both.
constexpr mode_t kFolderMode = 0777;

/// Returns 0 or the errno.
int TrySyncFolder(const fs::path& folder) {
  const Descriptor descriptor(::open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  return descriptor.valid() && ::fsync(descriptor.get()) == 0 ? 0 : errno;
}

/// Makes folders that survive a power cut. That a folder exists is not enough, because its creator may not
/// have synced its parent yet, so each folder's parent is synced once in this process. Thread-safe.
class DurableFolders {
 public:
  void Ensure(const fs::path& folder) {
    if (!folder.has_relative_path()) return;
    if (Knows(folder) && ::access(folder.c_str(), F_OK) == 0) return;
    Ensure(folder.parent_path());
    const bool created = ::mkdir(folder.c_str(), kFolderMode) == 0;
    if (!created && errno != EEXIST) throw SystemError("create the folder", folder.native());
    const int failure = TrySyncFolder(folder.parent_path());
    // Folders far above the lake may be unreadable, or on a file system that cannot be written.
    const bool not_ours = !created && (failure == EACCES || failure == EROFS || failure == EINVAL);
    if (failure != 0 && !not_ours) throw SystemError("sync", folder.parent_path().native(), failure);
    const std::scoped_lock lock(mutex_);
    if (known_.size() == kMaxKnown) known_.clear();
    known_.insert(folder.native());
  }

 private:
  static constexpr std::size_t kMaxKnown = 16384;

  bool Knows(const fs::path& folder) {
    const std::scoped_lock lock(mutex_);
    return known_.contains(folder.native());
  }

  std::mutex mutex_;
  std::unordered_set<std::string> known_;
};

fs::path NearestExistingFolder(const fs::path& file) {
  fs::path folder = file.parent_path();
  while (folder.has_relative_path() && ::access(folder.c_str(), F_OK) != 0) folder = folder.parent_path();
  return folder;
}

/// A hidden file that is renamed into place. Folders are made only then, so a discarded file leaves none.
class LocalStaging final : public Staging {
 public:
  LocalStaging(const std::string& path, std::shared_ptr<DurableFolders> folders,
               std::shared_ptr<IoCounter> counter)
      : folders_(std::move(folders)),
        counter_(std::move(counter)),
        target_(fs::absolute(path)),
        temporary_(NearestExistingFolder(target_) / UnfinishedName()),
        descriptor_(::open(temporary_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, kFileMode)) {
    if (!descriptor_.valid()) throw SystemError("create", path);
  }
  ~LocalStaging() override {
    if (!renamed_) ::unlink(temporary_.c_str());
  }

  void Append(std::string_view bytes) override {
    WriteFully(descriptor_.get(), size_, bytes, target_.native());
    size_ += std::ssize(bytes);
  }

  void Publish() override {
    if (::fsync(descriptor_.get()) != 0) throw SystemError("write", target_.native());
    const fs::path folder = target_.parent_path();
    folders_->Ensure(folder);
    if (::rename(temporary_.c_str(), target_.c_str()) != 0) throw SystemError("create", target_.native());
    renamed_ = true;
    if (const int failure = TrySyncFolder(folder)) throw SystemError("sync", folder.native(), failure);
    counter_->CountWrite(size_);
  }

 private:
  std::shared_ptr<DurableFolders> folders_;
  std::shared_ptr<IoCounter> counter_;
  fs::path target_;
  fs::path temporary_;
  Descriptor descriptor_;
  std::int64_t size_ = 0;
  bool renamed_ = false;
};

/// Follows links. One that leads nowhere counts as missing.
std::optional<struct stat> StatPath(const std::string& path) {
  struct stat status{};
  if (::stat(path.c_str(), &status) == 0) return status;
  if (errno == ENOENT || errno == ENOTDIR || errno == ELOOP) return std::nullopt;
  throw SystemError("look up", path);
}

ObjectInfo Describe(std::string path, const struct stat& status) {
  const bool is_folder = S_ISDIR(status.st_mode);
  return {.location = std::move(path),
          .size = is_folder ? 0 : status.st_size,
          .modified = (status.st_mtim.tv_sec * kMicrosPerSecond) + (status.st_mtim.tv_nsec / 1000),
          .is_folder = is_folder};
}

void ForEachChild(const std::string& folder, const std::function<void(std::string)>& visit) {
  std::error_code failure;
  for (fs::directory_iterator entry(folder, failure); !failure && entry != fs::directory_iterator();
       entry.increment(failure)) {
    visit(entry->path());
  }
  if (failure && failure != std::errc::no_such_file_or_directory) {
    throw SystemError("list", folder, failure.value());
  }
}

std::vector<std::string> SortedChildren(const std::string& folder) {
  std::vector<std::string> children;
  ForEachChild(folder, [&](std::string child) { children.push_back(std::move(child)); });
  std::ranges::sort(children);
  return children;
}

class LocalStore final : public ObjectStore {
 public:
  explicit LocalStore(std::shared_ptr<IoCounter> counter) : counter_(std::move(counter)) {}

  std::shared_ptr<arrow::io::RandomAccessFile> Open(const std::string& path,
                                                    std::optional<std::int64_t> size) override {
    // O_NONBLOCK keeps a pipe from hanging us before we can refuse it.
    const int opened = ::open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (opened < 0) throw SystemError("open", path);
    auto file = std::make_shared<Descriptor>(opened);
    struct stat status{};
    if (::fstat(opened, &status) != 0) throw SystemError("open", path);
    if (!S_ISREG(status.st_mode)) {
      throw Error(ErrorCode::kStorage, "cannot open '" + path + "': it is not a regular file");
    }
    return MakeInputFile(size.value_or(status.st_size),
                         [file, path, counter = counter_](std::int64_t offset, std::span<char> into) {
                           ReadFully(file->get(), offset, into, path);
                           counter->CountRead(std::ssize(into));
                         });
  }

  std::unique_ptr<ObjectWriter> Create(const std::string& path, const WriteOptions& options) override {
    RequireHonoured(options, path);
    // Renaming onto a device or a pipe would replace it.
    if (const auto status = StatPath(path); path.empty() || (status && !S_ISREG(status->st_mode))) {
      throw Error(ErrorCode::kStorage, "cannot create '" + path + "': it is not a regular file");
    }
    return MakeObjectWriter(std::make_unique<LocalStaging>(path, folders_, counter_));
  }

  std::optional<ObjectInfo> Stat(const std::string& path) override {
    counter_->CountOther();
    const auto status = StatPath(path);
    if (!status) return std::nullopt;
    return Describe(path, *status);
  }

  std::vector<ObjectInfo> List(const std::string& folder) override {
    counter_->CountOther();
    const auto root = StatPath(folder);
    if (!root || !S_ISDIR(root->st_mode)) return {};
    std::vector<ObjectInfo> objects;
    std::set<std::pair<dev_t, ino_t>> seen = {{root->st_dev, root->st_ino}};
    std::vector<std::string> folders = {folder};
    for (std::size_t next = 0; next < folders.size(); ++next) {
      for (std::string& child : SortedChildren(folders[next])) {
        const auto status = StatPath(child);
        if (!status) continue;
        if (S_ISREG(status->st_mode)) {
          objects.push_back(Describe(std::move(child), *status));
        } else if (S_ISDIR(status->st_mode) && seen.emplace(status->st_dev, status->st_ino).second) {
          folders.push_back(std::move(child));
        }
      }
    }
    std::ranges::sort(objects, {}, &ObjectInfo::location);
    return objects;
  }

  void Walk(const std::string& folder, const std::function<void(ObjectInfo)>& visit) override {
    counter_->CountOther();
    const auto root = StatPath(folder);
    if (!root || !S_ISDIR(root->st_mode)) return;
    for (std::vector<std::string> folders = {folder}; !folders.empty();) {
      const std::string next = std::move(folders.back());
      folders.pop_back();
      ForEachChild(next, [&](std::string child) {
        struct stat status{};
        if (::lstat(child.c_str(), &status) != 0) {
          if (errno != ENOENT) throw SystemError("look up", child);
        } else if (S_ISREG(status.st_mode)) {
          visit(Describe(std::move(child), status));
        } else if (S_ISDIR(status.st_mode)) {
          folders.push_back(std::move(child));
        }
      });
    }
  }

  void Remove(const std::string& path) override {
    counter_->CountOther();
    if (::unlink(path.c_str()) != 0 && errno != ENOENT) throw SystemError("remove", path);
  }

  bool ChangeClass(const std::string& /*path*/, const std::string& /*storage_class*/) override {
    return false;
  }

  IoCounts counts() const override { return counter_->counts(); }

 private:
  std::shared_ptr<IoCounter> counter_;
  std::shared_ptr<DurableFolders> folders_ = std::make_shared<DurableFolders>();
};

}  // namespace

void SyncFolder(const fs::path& folder) {
  DurableFolders().Ensure(folder);
  if (const int failure = TrySyncFolder(folder)) throw SystemError("sync", folder.native(), failure);
}

void SyncFoldersBelow(const fs::path& folder) {
  const int failure = TrySyncFolder(folder);
  if (failure == ENOENT) return;
  if (failure != 0) throw SystemError("sync", folder.native(), failure);
  std::error_code gone;
  for (fs::directory_iterator entry(folder, gone); !gone && entry != fs::directory_iterator();
       entry.increment(gone)) {
    if (std::error_code ignored; !entry->is_symlink(ignored) && entry->is_directory(ignored))
      SyncFoldersBelow(entry->path());
  }
}

std::unique_ptr<ObjectStore> OpenLocalStore(std::shared_ptr<IoCounter> counter) {
  return std::make_unique<LocalStore>(std::move(counter));
}

}  // namespace tarn::storage
