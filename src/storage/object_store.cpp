#include "storage/object_store.h"

#include <arrow/io/interfaces.h>

#include <algorithm>
#include <cctype>
#include <mutex>
#include <utility>

#include "storage/arrow_status.h"
#include "storage/local_store.h"
#include "storage/s3_store.h"

namespace tarn::storage {
namespace {

/// Hadoop writes file:/path for file:///path.
std::string_view WithoutFileScheme(std::string_view location) {
  if (location.starts_with("file:///")) return location.substr(std::string_view("file://").size());
  if (location.starts_with("file:/") && !location.starts_with("file://")) {
    return location.substr(std::string_view("file:").size());
  }
  return location;
}

std::string_view WithoutTrailingSlashes(std::string_view location) {
  while (location.ends_with('/')) location.remove_suffix(1);
  return location;
}

void RefuseUnusable(std::string_view location) {
  if (location.find('\0') != std::string_view::npos) {
    throw Error(ErrorCode::kUsage, "a location cannot hold a NUL character");
  }
  const std::size_t end = location.find("://");
  if (end == std::string_view::npos || IsRemote(location)) return;
  const std::string_view scheme = location.substr(0, end);
  if (std::ranges::all_of(scheme, [](unsigned char c) { return std::isalnum(c) != 0; })) {
    // The rest of a URL may hold a password.
    throw Error(ErrorCode::kUnsupported, "this " + std::string(scheme) + ":// location is not supported",
                Hint{"use a path, file:///path or s3://bucket/key"});
  }
}

/// Sends each location to the disk or to S3, and answers in the caller's spelling.
class RoutingStore final : public ObjectStore {
 public:
  explicit RoutingStore(StoreOptions options) : options_(std::move(options)) {}

  std::shared_ptr<arrow::io::RandomAccessFile> Open(const std::string& location,
                                                    std::optional<std::int64_t> size) override {
    const std::string target = Resolve(location);
    return StoreOf(target).Open(target, size);
  }

  std::unique_ptr<ObjectWriter> Create(const std::string& location, const WriteOptions& options) override {
    const std::string target = Resolve(location);
    return StoreOf(target).Create(target, options);
  }

  std::optional<ObjectInfo> Stat(const std::string& location) override {
    const std::string target = Resolve(location);
    auto info = StoreOf(target).Stat(target);
    if (info) info->location = location;
    return info;
  }

  std::vector<ObjectInfo> List(const std::string& folder) override {
    const std::string target = Resolve(folder);
    auto objects = StoreOf(target).List(target);
    if (target != folder) {
      for (ObjectInfo& object : objects) {
        object.location.replace(0, WithoutTrailingSlashes(target).size(), WithoutTrailingSlashes(folder));
      }
    }
    return objects;
  }

  void Walk(const std::string& folder, const std::function<void(ObjectInfo)>& visit) override {
    const std::string target = Resolve(folder);
    StoreOf(target).Walk(target, [&](ObjectInfo object) {
      object.location.replace(0, WithoutTrailingSlashes(target).size(), WithoutTrailingSlashes(folder));
      visit(std::move(object));
    });
  }

  void Remove(const std::string& location) override {
    const std::string target = Resolve(location);
    StoreOf(target).Remove(target);
  }

  bool ChangeClass(const std::string& location, const std::string& storage_class) override {
    const std::string target = Resolve(location);
    return StoreOf(target).ChangeClass(target, storage_class);
  }

  IoCounts counts() const override { return counter_->counts(); }

  std::string Resolve(std::string_view location) const override {
    location = WithoutFileScheme(location);
    RefuseUnusable(location);
    const std::string_view from = WithoutTrailingSlashes(WithoutFileScheme(options_.moved_from));
    const std::string_view to = WithoutTrailingSlashes(WithoutFileScheme(options_.moved_to));
    const auto is_under = [&](std::string_view folder) {
      return location.starts_with(folder) &&
             (location.size() == folder.size() || location[folder.size()] == '/');
    };
    // A lake that was moved into its own old folder has new locations under both.
    if (from.empty() || !is_under(from) || (to.size() > from.size() && is_under(to))) {
      return std::string(location);
    }
    return std::string(to).append(location.substr(from.size()));
  }

 protected:
  std::string ReadWhole(const std::string& location, std::optional<std::int64_t> size) override {
    const std::string target = Resolve(location);
    return StoreOf(target).Read(target, size);
  }

 private:
  ObjectStore& StoreOf(const std::string& target) {
    if (!IsRemote(target)) return *local_;
    const std::scoped_lock lock(s3_mutex_);
    if (!s3_) s3_ = OpenS3Store(options_, counter_);
    return *s3_;
  }

  StoreOptions options_;
  std::shared_ptr<IoCounter> counter_ = std::make_shared<IoCounter>();
  std::unique_ptr<ObjectStore> local_ = OpenLocalStore(counter_);
  std::mutex s3_mutex_;
  std::unique_ptr<ObjectStore> s3_;
};

}  // namespace

std::string ObjectStore::Read(const std::string& location, std::optional<std::int64_t> size) {
  return ReadWhole(location, size);
}

std::string ObjectStore::ReadWhole(const std::string& location, std::optional<std::int64_t> size) {
  const std::string doing = "cannot read '" + location + "'";
  const auto file = Open(location, size);
  std::string bytes(static_cast<std::size_t>(Check(file->GetSize(), doing)), '\0');
  bytes.resize(static_cast<std::size_t>(Check(file->Read(std::ssize(bytes), bytes.data()), doing)));
  return bytes;
}

void ObjectStore::Write(const std::string& location, std::string_view bytes, const WriteOptions& options) {
  const auto writer = Create(location, options);
  Check(writer->stream()->Write(bytes), "cannot write '" + location + "'");
  writer->Commit();
}

std::shared_ptr<ObjectStore> OpenObjectStore(StoreOptions options) {
  return std::make_shared<RoutingStore>(std::move(options));
}

bool IsRemote(std::string_view location) {
  return location.starts_with("s3://") || location.starts_with("s3a://");
}

}  // namespace tarn::storage
