#include "index/writer.h"

#include <algorithm>
#include <mutex>
#include <optional>
#include <utility>

#include "base/limits.h"
#include "base/log.h"
#include "index/fields.h"
#include "index/file_terms.h"
#include "index/levels.h"

namespace tarn::index {
namespace {

/// For the terms of all open files. A file that goes past it is left to `tarn maintain`.
constexpr std::size_t kMostOpenBytes = 128 * kMiB;

/// A commit waits for its merges, so only one that is large itself makes a large one.
MergePolicy PolicyAfter(std::int64_t bytes_written) {
  return {.fan_in = 4, .most_bytes = std::max<std::int64_t>(64 * kMiB, 4 * bytes_written)};
}

template <typename Work>
void Attempt(const std::string& table, const Work& work) {
  try {
    work();
  } catch (const std::exception& error) {
    Log(LogLevel::kWarning, "index_not_written", {{"table", table}, {"error", error.what()}});
  }
}

}  // namespace

class IndexWriter::State {
 public:
  State(storage::ObjectStore& store, const iceberg::TableMetadata& table)
      : folder(store, table),
        table_(table.location),
        highest_field_id_(std::max(table.last_column_id, table.schema().HighestFieldId())) {}

  void Add(const iceberg::DataFile& file, FileTerms terms) {
    std::unique_lock lock(mutex_);
    batch_.Add(file, highest_field_id_, std::move(terms));
    if (batch_.full()) Write(std::move(lock));
  }

  void Flush() {
    Write(std::unique_lock(mutex_));
    if (const std::int64_t bytes = bytes_written_.exchange(0); bytes > 0)
      Attempt(table_, [&] { MergeLevels(folder, PolicyAfter(bytes)); });
  }

  const Folder folder;
  std::atomic<std::size_t> open_bytes = 0;

 private:
  void Write(std::unique_lock<std::mutex> lock) {
    const FileBatch batch = std::exchange(batch_, {});
    lock.unlock();
    Attempt(table_, [&] { bytes_written_ += batch.Write(folder); });
  }

  const std::string table_;
  const int highest_field_id_;
  std::mutex mutex_;
  FileBatch batch_;
  std::atomic<std::int64_t> bytes_written_ = 0;
};

class IndexWriter::Watcher final : public iceberg::TextWatcher {
 public:
  explicit Watcher(State& state) : state_(state), terms_(std::in_place, state.folder) {}
  ~Watcher() override { state_.open_bytes -= counted_; }
  Watcher(const Watcher&) = delete;
  Watcher& operator=(const Watcher&) = delete;

  void See(int field_id, std::span<const parquet::ByteArray> texts) override {
    if (const int slot = terms_ ? terms_->SlotFor(field_id) : -1; slot >= 0) terms_->Add(slot, texts);
  }

  void EndRowGroup() override {
    if (!terms_) return;
    terms_->Pack();
    if (Count(terms_->bytes()) <= kMostOpenBytes) return;
    terms_.reset();
    Count(0);
  }

  void EndFile(const iceberg::DataFile& file) override {
    if (terms_) state_.Add(file, std::move(*terms_));
  }

 private:
  std::size_t Count(std::size_t bytes) { return state_.open_bytes += bytes - std::exchange(counted_, bytes); }

  State& state_;
  std::optional<FileTerms> terms_;
  std::size_t counted_ = 0;
};

IndexWriter::IndexWriter(storage::ObjectStore& store, const iceberg::TableMetadata& table) {
  if (IsIndexed(table)) Attempt(table.location, [&] { state_ = std::make_unique<State>(store, table); });
}

IndexWriter::~IndexWriter() = default;

std::unique_ptr<iceberg::TextWatcher> IndexWriter::Watch() {
  if (state_ == nullptr || state_->folder.fields.empty()) return nullptr;
  return std::make_unique<Watcher>(*state_);
}

void IndexWriter::Flush() {
  if (state_ != nullptr) state_->Flush();
}

}  // namespace tarn::index
