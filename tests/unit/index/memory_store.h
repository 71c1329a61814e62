#pragma once

#include <atomic>
#include <functional>
#include <map>
#include <mutex>
#include <utility>

#include "base/error.h"
#include "storage/arrow_streams.h"

namespace tarn::testing {

/// Spares thousands of small files their syncs, and lets a test step in between two requests.
class MemoryStore final : public storage::ObjectStore {
 public:
  std::shared_ptr<arrow::io::RandomAccessFile> Open(const std::string& location,
                                                    std::optional<std::int64_t> /*size*/) override {
    if (before_open) std::exchange(before_open, nullptr)();
    const std::scoped_lock lock(mutex_);
    ++(IsOfIndex(location) ? index_requests : other_opens);
    const auto found = objects_.find(location);
    if (found == objects_.end()) throw Error(ErrorCode::kNotFound, location);
    return storage::MakeInputFile(std::ssize(*found->second),
                                  [bytes = found->second](std::int64_t offset, std::span<char> into) {
                                    bytes->copy(into.data(), into.size(), offset);
                                  });
  }

  std::unique_ptr<storage::ObjectWriter> Create(const std::string& location,
                                                const storage::WriteOptions& options) override {
    if (before_index_write && IsOfIndex(location)) std::exchange(before_index_write, nullptr)(options);
    return storage::MakeObjectWriter(std::make_unique<Staging>(*this, location));
  }

  std::vector<storage::ObjectInfo> List(const std::string& folder) override {
    const std::scoped_lock lock(mutex_);
    std::vector<storage::ObjectInfo> found;
    for (const auto& [location, bytes] : objects_) {
      if (location.starts_with(folder + "/")) found.push_back({location, std::ssize(*bytes)});
    }
    return found;
  }

  void Walk(const std::string& folder, const std::function<void(storage::ObjectInfo)>& visit) override {
    ++index_requests;
    if (std::exchange(next_listing_misses_all, false)) return;
    for (const storage::ObjectInfo& object : List(folder)) visit(object);
  }

  void Remove(const std::string& location) override {
    const std::scoped_lock lock(mutex_);
    index_requests += IsOfIndex(location) ? 1 : 0;
    objects_.erase(location);
  }

  std::optional<storage::ObjectInfo> Stat(const std::string& /*location*/) override {
    throw Error(ErrorCode::kUnsupported, "the index needs no request but a listing to know a size");
  }
  bool ChangeClass(const std::string& /*location*/, const std::string& /*name*/) override { return false; }
  storage::IoCounts counts() const override { return {}; }

  // Each is called once.
  std::function<void()> before_open;
  std::function<void(const storage::WriteOptions&)> before_index_write;
  bool next_listing_misses_all = false;

  std::atomic<int> index_requests = 0;
  std::atomic<int> other_opens = 0;
  std::size_t index_bytes_written = 0;

 private:
  static bool IsOfIndex(const std::string& location) { return location.ends_with(".tix"); }

  class Staging final : public storage::Staging {
   public:
    Staging(MemoryStore& store, std::string location) : store_(store), location_(std::move(location)) {}

    void Append(std::string_view bytes) override { *bytes_ += bytes; }
    void Publish() override {
      const std::scoped_lock lock(store_.mutex_);
      store_.objects_[location_] = bytes_;
      if (!IsOfIndex(location_)) return;
      ++store_.index_requests;
      store_.index_bytes_written += bytes_->size();
    }

   private:
    MemoryStore& store_;
    std::string location_;
    std::shared_ptr<std::string> bytes_ = std::make_shared<std::string>();
  };

  std::mutex mutex_;
  std::map<std::string, std::shared_ptr<std::string>> objects_;
};

}  // namespace tarn::testing
