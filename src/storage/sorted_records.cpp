#include "storage/sorted_records.h"

#include <algorithm>
#include <utility>

#include "base/limits.h"

namespace tarn::storage {
namespace {

constexpr std::size_t kRunBytes = 16 * kMiB;
constexpr std::int64_t kBlockBytes = 32 * kKiB;
constexpr std::uint64_t kSign = std::uint64_t{1} << 63;

/// Reads records that each follow their length.
class Run {
 public:
  Run(const ScratchFile& file, std::int64_t start, std::int64_t end) : file_(&file), at_(start), end_(end) {}

  bool Next() {
    if (used_ == block_.size() && at_ == end_) return false;
    record_ = Take(static_cast<std::size_t>(ReadSortKey(Take(kSortKeySize))));
    return true;
  }
  std::string_view record() const { return record_; }

 private:
  std::string_view Take(std::size_t size) {
    if (block_.size() - used_ < size) {
      block_.erase(0, std::exchange(used_, 0));
      const std::size_t kept = block_.size();
      const std::int64_t more = std::min(end_ - at_, std::max(kBlockBytes, static_cast<std::int64_t>(size)));
      block_.resize(kept + static_cast<std::size_t>(more));
      file_->Read(std::exchange(at_, at_ + more), std::span(block_).subspan(kept));
    }
    return std::string_view(block_).substr(std::exchange(used_, used_ + size), size);
  }

  const ScratchFile* file_;
  std::int64_t at_;
  std::int64_t end_;
  std::string block_;
  std::size_t used_ = 0;
  std::string_view record_;
};

}  // namespace

void SortedRecords::Add(std::string record) {
  held_bytes_ += sizeof(std::string) + record.capacity();
  held_.push_back(std::move(record));
  if (held_bytes_ >= kRunBytes && !folder_.empty()) Spill();
}

void SortedRecords::Spill() {
  ScratchFile& file = file_ ? *file_ : file_.emplace(folder_);
  std::ranges::sort(held_);
  std::string block;
  for (const std::string& record : held_) {
    (block += SortKey(std::ssize(record))) += record;
    if (block.size() >= kMiB) file.Append(std::exchange(block, {}));
  }
  file.Append(block);
  run_ends_.push_back(file.size());
  held_.clear();
  held_bytes_ = 0;
}

void SortedRecords::Drain(const std::function<void(std::string_view)>& visit) {
  if (!file_) {
    std::ranges::sort(held_);
    held_bytes_ = 0;
    for (const std::string& record : std::exchange(held_, {})) visit(record);
    return;
  }
  Spill();
  std::vector<Run> runs;
  runs.reserve(run_ends_.size());
  std::vector<Run*> heap;
  std::int64_t start = 0;
  for (const std::int64_t end : std::exchange(run_ends_, {})) {
    if (Run& run = runs.emplace_back(*file_, std::exchange(start, end), end); run.Next())
      heap.push_back(&run);
  }
  std::ranges::make_heap(heap, std::greater(), &Run::record);
  while (!heap.empty()) {
    std::ranges::pop_heap(heap, std::greater(), &Run::record);
    visit(heap.back()->record());
    if (heap.back()->Next()) {
      std::ranges::push_heap(heap, std::greater(), &Run::record);
    } else {
      heap.pop_back();
    }
  }
  file_.reset();
}

std::string SortKey(std::int64_t number) {
  std::string key(kSortKeySize, '\0');
  std::uint64_t bits = static_cast<std::uint64_t>(number) ^ kSign;
  for (std::size_t i = kSortKeySize; i-- > 0; bits >>= 8) key[i] = static_cast<char>(bits);
  return key;
}

std::int64_t ReadSortKey(std::string_view bytes) {
  std::uint64_t bits = 0;
  for (const char byte : bytes.substr(0, kSortKeySize)) bits = bits << 8 | static_cast<unsigned char>(byte);
  return static_cast<std::int64_t>(bits ^ kSign);
}

}  // namespace tarn::storage
