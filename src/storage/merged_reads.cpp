#include "storage/merged_reads.h"

#include <algorithm>
#include <map>
#include <string>
#include <utility>

namespace tarn::storage {
namespace {

class MergingReader {
 public:
  MergingReader(RangeReader read, ExpectedReads expected, std::int64_t longest) : read_(std::move(read)) {
    for (std::size_t part = 0; part < expected.size(); ++part) {
      std::vector<ByteRange>& ranges = expected[part];
      std::ranges::sort(ranges, {}, &ByteRange::begin);
      for (auto first = ranges.begin(); first != ranges.end();) {
        const auto too_far = [&](const ByteRange& range) { return range.end - first->begin > longest; };
        const auto next = std::find_if(first + 1, ranges.end(), too_far);
        const std::int64_t end = (next - 1)->end;
        if (next - first > 1) by_end_[end] = {.begin = first->begin, .part = part};
        first = next;
      }
    }
  }

  void operator()(std::int64_t offset, std::span<char> into) {
    const auto found = by_end_.lower_bound(offset + std::ssize(into));
    if (found == by_end_.end() || offset < found->second.begin) return read_(offset, into);
    const auto& [end, request] = *found;
    if (!fetched_.contains(end)) {
      if (std::exchange(part_, request.part) != request.part) fetched_.clear();
      std::string bytes(end - request.begin, '\0');
      read_(request.begin, bytes);
      fetched_.emplace(end, std::move(bytes));
    }
    fetched_.at(end).copy(into.data(), into.size(), offset - request.begin);
  }

 private:
  struct Request {
    std::int64_t begin = 0;
    std::size_t part = 0;
  };

  RangeReader read_;
  std::map<std::int64_t, Request> by_end_;
  std::map<std::int64_t, std::string> fetched_;
  std::size_t part_ = 0;
};

}  // namespace

RangeReader MergeReads(RangeReader read, ExpectedReads expected, std::int64_t longest) {
  return MergingReader(std::move(read), std::move(expected), longest);
}

}  // namespace tarn::storage
