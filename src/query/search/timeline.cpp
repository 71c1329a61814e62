#include "query/search/timeline.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <numeric>
#include <queue>
#include <utility>

#include "base/limits.h"

namespace tarn::query::search {
namespace {

constexpr std::size_t kMemory = 32 * kMiB;
constexpr std::size_t kBlock = 32 * kKiB;

/// A record is this, and then its texts.
struct Head {
  Micros ts = 0;
  std::uint32_t table = 0;
  std::array<std::uint32_t, 4> sizes{};

  static Head Of(const char* record) {
    Head head;
    std::memcpy(&head, record, sizeof head);
    return head;
  }
  std::size_t record_size() const { return std::accumulate(sizes.begin(), sizes.end(), sizeof(Head)); }
};

std::array<std::string_view, 4> TextsOf(const char* record) {
  std::array<std::string_view, 4> texts;
  const char* at = record + sizeof(Head);
  std::ranges::transform(Head::Of(record).sizes, texts.begin(), [&](std::uint32_t size) {
    return std::string_view(std::exchange(at, at + size), size);
  });
  return texts;
}

bool Give(const char* record, const std::function<bool(std::uint32_t, const FoundEvent&)>& visit) {
  const Head head = Head::Of(record);
  const auto [hits, description, uid, json] = TextsOf(record);
  return visit(head.table, {head.ts, hits, description, uid, json});
}

}  // namespace

class Timeline::Run {
 public:
  Run(const storage::ScratchFile& file, std::int64_t begin, std::int64_t end)
      : file_(file), offset_(begin), end_(end) {
    Load();
  }

  const char* record() const { return buffer_.data() + at_; }

  /// False at the end.
  bool Next() {
    at_ += Head::Of(record()).record_size();
    if (at_ == buffer_.size() && offset_ == end_) return false;
    Load();
    return true;
  }

 private:
  void Load() {
    Need(sizeof(Head));
    Need(Head::Of(record()).record_size());
  }

  void Need(std::size_t size) {
    if (buffer_.size() - at_ >= size) return;
    buffer_.erase(0, std::exchange(at_, 0));
    const std::size_t kept = buffer_.size();
    const std::int64_t more = std::min(static_cast<std::int64_t>(std::max(size, kBlock)), end_ - offset_);
    buffer_.resize(kept + more);
    file_.Read(std::exchange(offset_, offset_ + more), std::span(buffer_).subspan(kept));
  }

  const storage::ScratchFile& file_;
  std::int64_t offset_;
  std::int64_t end_;
  std::string buffer_;
  std::size_t at_ = 0;
};

Timeline::Timeline(std::filesystem::path scratch_folder, bool newest_first)
    : folder_(std::move(scratch_folder)), newest_first_(newest_first) {}

Timeline::~Timeline() = default;

void Timeline::Add(std::uint32_t table, const FoundEvent& event) {
  const std::array texts = {event.hits, event.description, event.uid, event.json};
  Head head{event.ts, table};
  std::ranges::transform(texts, head.sizes.begin(),
                         [](std::string_view text) { return static_cast<std::uint32_t>(text.size()); });
  starts_.push_back(records_.size());
  records_.append(reinterpret_cast<const char*>(&head), sizeof head);
  for (const std::string_view text : texts) records_ += text;
  if (records_.size() >= kMemory) Spill();
}

bool Timeline::Before(const char* a, const char* b) const {
  const Head first = Head::Of(a);
  const Head second = Head::Of(b);
  if (first.ts == second.ts)
    return first.table != second.table ? first.table < second.table : TextsOf(a) < TextsOf(b);
  const bool reversed = newest_first_ && first.ts != kNoTime && second.ts != kNoTime;
  return (first.ts < second.ts) != reversed;
}

void Timeline::Sort() {
  std::ranges::sort(starts_,
                    [&](std::size_t a, std::size_t b) { return Before(&records_[a], &records_[b]); });
}

void Timeline::Spill() {
  if (starts_.empty()) return;
  Sort();
  storage::ScratchFile& file = file_ ? *file_ : file_.emplace(folder_);
  std::string block;
  for (const std::size_t start : starts_) {
    block.append(records_, start, Head::Of(&records_[start]).record_size());
    if (block.size() < kMiB && start != starts_.back()) continue;
    file.Append(block);
    block.clear();
  }
  run_ends_.push_back(file.size());
  records_.clear();
  starts_.clear();
}

void Timeline::Read(const std::function<bool(std::uint32_t, const FoundEvent&)>& visit) {
  if (!file_) {
    Sort();
    for (const std::size_t start : starts_) {
      if (!Give(&records_[start], visit)) return;
    }
    return;
  }
  const storage::ScratchFile& file = *file_;
  Spill();
  const auto later = [&](const Run* a, const Run* b) { return Before(b->record(), a->record()); };
  std::priority_queue<Run*, std::vector<Run*>, decltype(later)> next(later);
  std::vector<Run> runs;
  runs.reserve(run_ends_.size());
  std::int64_t begin = 0;
  for (const std::int64_t end : run_ends_)
    next.push(&runs.emplace_back(file, std::exchange(begin, end), end));
  while (!next.empty() && Give(next.top()->record(), visit)) {
    Run* run = next.top();
    next.pop();
    if (run->Next()) next.push(run);
  }
}

}  // namespace tarn::query::search
