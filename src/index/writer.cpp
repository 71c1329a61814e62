#include "index/writer.h"

#include <algorithm>
#include <mutex>
#include <optional>
#include <utility>

#include "base/log.h"
#include "index/fields.h"
#include "index/file_terms.h"
#include "index/levels.h"
#include "index/stored_terms.h"

namespace tarn::index {
namespace {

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
  State(storage::ObjectStore& store, const iceberg::TableMetadata& table, std::size_t memory)
      : folder(store, table),
        most_open_bytes(memory),
        table_(table),
        highest_field_id_(std::max(table.last_column_id, table.schema().HighestFieldId())) {}

  void Add(const iceberg::DataFile& file, FileTerms terms) {
    std::unique_lock lock(mutex_);
    batch_.Add(file, highest_field_id_, std::move(terms));
    if (batch_.full()) Write(std::move(lock));
  }

  void AddLater(const iceberg::DataFile& file) {
    const std::scoped_lock lock(mutex_);
    to_read_back_.push_back(file);
  }

  void WriteEnded() { Write(std::unique_lock(mutex_)); }

  void Flush() {
    Attempt(table_.location, [&] { ReadBack(); });
    WriteEnded();
    if (const std::int64_t bytes = bytes_written_.exchange(0); bytes > 0)
      Attempt(table_.location, [&] { MergeLevels(folder, PolicyAfter(bytes)); });
  }

  const Folder folder;
  const std::size_t most_open_bytes;
  std::atomic<std::size_t> open_bytes = 0;

 private:
  void ReadBack() {
    std::unique_lock lock(mutex_);
    const std::vector<iceberg::DataFile> files = std::exchange(to_read_back_, {});
    lock.unlock();
    for (const iceberg::DataFile& file : files) {
      if (std::optional<StoredTerms> stored = ReadTerms(folder, table_, file))
        Add(file, std::move(stored->terms));
    }
  }

  void Write(std::unique_lock<std::mutex> lock) {
    const FileBatch batch = std::exchange(batch_, {});
    lock.unlock();
    Attempt(table_.location, [&] { bytes_written_ += batch.Write(folder); });
  }

  const iceberg::TableMetadata& table_;
  const int highest_field_id_;
  std::mutex mutex_;
  FileBatch batch_;
  std::vector<iceberg::DataFile> to_read_back_;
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
    if (Count(terms_->bytes()) <= state_.most_open_bytes) return;
    terms_.reset();
    Count(0);
  }

  void EndFile(const iceberg::DataFile& file) override {
    terms_ ? state_.Add(file, std::move(*terms_)) : state_.AddLater(file);
  }

 private:
  std::size_t Count(std::size_t bytes) { return state_.open_bytes += bytes - std::exchange(counted_, bytes); }

  State& state_;
  std::optional<FileTerms> terms_;
  std::size_t counted_ = 0;
};

IndexWriter::IndexWriter(storage::ObjectStore& store, const iceberg::TableMetadata& table,
                         std::size_t memory) {
  if (IsIndexed(table))
    Attempt(table.location, [&] { state_ = std::make_unique<State>(store, table, memory); });
}

IndexWriter::~IndexWriter() = default;

std::unique_ptr<iceberg::TextWatcher> IndexWriter::Watch() {
  if (state_ == nullptr || state_->folder.fields.empty()) return nullptr;
  return std::make_unique<Watcher>(*state_);
}

void IndexWriter::WriteEnded() {
  if (state_ != nullptr) state_->WriteEnded();
}

void IndexWriter::Flush() {
  if (state_ != nullptr) state_->Flush();
}

}  // namespace tarn::index
