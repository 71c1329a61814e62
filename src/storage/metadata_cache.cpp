#include "storage/metadata_cache.h"

#include <arrow/io/interfaces.h>
#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <list>
#include <map>
#include <mutex>
#include <utility>

#include "storage/arrow_status.h"
#include "storage/arrow_streams.h"

namespace tarn::storage {
namespace {

/// Parquet's footer ends this far before its file does.
constexpr std::int64_t kTrailerSize = 8;

bool HasUuidInName(std::string_view location) {
  constexpr std::string_view kShape = "xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx";
  const auto fits = [](unsigned char c, char shape) {
    return shape == '-' ? c == '-' : std::isxdigit(c) != 0;
  };
  return !std::ranges::search(location.substr(location.rfind('/') + 1), kShape, fits).empty();
}

bool IsLasting(std::string_view location, std::string_view extension) {
  return IsRemote(location) && location.ends_with(extension) && HasUuidInName(location);
}

/// Forgets what was used longest ago. Thread-safe.
class RecentBytes {
 public:
  using Bytes = std::shared_ptr<const std::string>;

  explicit RecentBytes(std::size_t capacity) : capacity_(capacity) {}

  Bytes Get(const std::string& key, const std::function<std::string()>& load) {
    if (Bytes known = Find(key)) return known;
    Bytes loaded = std::make_shared<const std::string>(load());
    Keep({key, loaded});
    return loaded;
  }

  void Forget(std::string_view prefix) {
    const std::scoped_lock lock(mutex_);
    for (auto place = places_.lower_bound(prefix);
         place != places_.end() && place->first.starts_with(prefix);) {
      const auto entry = place->second;
      place = places_.erase(place);
      size_ -= entry->size();
      entries_.erase(entry);
    }
  }

 private:
  struct Entry {
    std::string key;
    Bytes bytes;

    std::size_t size() const { return key.size() + bytes->size(); }
  };

  Bytes Find(const std::string& key) {
    const std::scoped_lock lock(mutex_);
    const auto found = places_.find(key);
    if (found == places_.end()) return nullptr;
    entries_.splice(entries_.begin(), entries_, found->second);
    return found->second->bytes;
  }

  void Keep(Entry entry) {
    const std::scoped_lock lock(mutex_);
    if (entry.size() > capacity_ || places_.contains(entry.key)) return;
    size_ += entry.size();
    entries_.push_front(std::move(entry));
    places_.emplace(entries_.front().key, entries_.begin());
    for (; size_ > capacity_; entries_.pop_back()) {
      size_ -= entries_.back().size();
      places_.erase(entries_.back().key);
    }
  }

  const std::size_t capacity_;
  std::mutex mutex_;
  std::size_t size_ = 0;
  std::list<Entry> entries_;
  std::map<std::string_view, std::list<Entry>::iterator> places_;
};

void ReadRange(arrow::io::RandomAccessFile& file, const std::string& location, std::int64_t offset,
               std::span<char> into) {
  Check(file.ReadAt(offset, std::ssize(into), into.data()), "cannot read '" + location + "'");
}

class CachingStore final : public ObjectStore {
 public:
  CachingStore(ObjectStore& store, std::size_t capacity)
      : store_(store), recent_(std::make_shared<RecentBytes>(capacity)) {}

  std::shared_ptr<arrow::io::RandomAccessFile> Open(const std::string& location,
                                                    std::optional<std::int64_t> size) override {
    auto file = store_.Open(location, size);
    if (!size || !IsLasting(location, ".parquet")) return file;
    return MakeInputFile(*size, [file, location, size = *size, recent = recent_](std::int64_t offset,
                                                                                 std::span<char> into) {
      if (offset + std::ssize(into) < size - kTrailerSize) return ReadRange(*file, location, offset, into);
      const auto footer = recent->Get(fmt::format("{} {} {} {}", location, size, offset, into.size()), [&] {
        std::string bytes(into.size(), '\0');
        ReadRange(*file, location, offset, bytes);
        return bytes;
      });
      std::ranges::copy(*footer, into.begin());
    });
  }

  std::unique_ptr<ObjectWriter> Create(const std::string& location, const WriteOptions& options) override {
    return store_.Create(location, options);
  }
  std::optional<ObjectInfo> Stat(const std::string& location) override { return store_.Stat(location); }
  // A file that is found by listing is an external table's, and may have been overwritten, whatever its name.
  std::vector<ObjectInfo> List(const std::string& folder) override {
    std::vector<ObjectInfo> files = store_.List(folder);
    for (const ObjectInfo& file : files) recent_->Forget(file.location);
    return files;
  }
  void Walk(const std::string& folder, const std::function<void(ObjectInfo)>& visit) override {
    store_.Walk(folder, [&](ObjectInfo file) {
      recent_->Forget(file.location);
      visit(std::move(file));
    });
  }
  void Remove(const std::string& location) override { store_.Remove(location); }
  bool ChangeClass(const std::string& location, const std::string& storage_class) override {
    return store_.ChangeClass(location, storage_class);
  }
  IoCounts counts() const override { return store_.counts(); }
  std::string Resolve(std::string_view location) const override { return store_.Resolve(location); }

 protected:
  std::string ReadWhole(const std::string& location, std::optional<std::int64_t> size) override {
    const auto read = [&] { return store_.Read(location, size); };
    return IsLasting(location, ".avro") ? *recent_->Get(location, read) : read();
  }

 private:
  ObjectStore& store_;
  std::shared_ptr<RecentBytes> recent_;
};

}  // namespace

std::unique_ptr<ObjectStore> CacheMetadata(ObjectStore& store, std::size_t capacity) {
  return std::make_unique<CachingStore>(store, capacity);
}

}  // namespace tarn::storage
