#include "ingest/input/ledger_cursor.h"

#include <algorithm>

#include "base/error.h"

namespace tarn::ingest {

// A file of which no record could be read is marked only for the field list that it was tried with, so that
// the user can run it again with the right one.
LedgerCursor::LedgerCursor(PendingLedger& ledger, const std::string& declared_fields, Reopen reopen)
    : ledger_(ledger),
      reopen_(std::move(reopen)),
      unreadable_suffix_("+" + declared_fields),
      hash_(ledger.table_uuid()) {}

bool LedgerCursor::Matches(const std::string& digest, const catalog::LedgerMark& mark) const {
  return mark.digest == digest || mark.digest == digest + unreadable_suffix_;
}

void LedgerCursor::HashTo(std::int64_t position, std::string_view bytes) {
  const auto advance = [&](std::int64_t to) {
    hash_.Add(bytes.substr(hashed_ - window_start_, to - hashed_));
    hashed_ = to;
  };
  if (hashed_ <= records_end_ && records_end_ <= position) {
    advance(records_end_);
    records_digest_ = hash_.Digest();
  }
  advance(position);
}

void LedgerCursor::CheckMarks(std::string_view bytes) {
  const std::int64_t window_end = window_start_ + std::ssize(bytes);
  for (; next_mark_ < marks_.size() && marks_[next_mark_].length <= window_end; ++next_mark_) {
    const catalog::LedgerMark& mark = marks_[next_mark_];
    HashTo(std::max(mark.length, hashed_), bytes);
    const std::string digest = hash_.Digest();
    if (Matches(digest, mark)) {
      taken_ = mark.length;
      taken_open_ended_ = mark.open_ended;
    } else if (!mark.digest.starts_with(digest)) {
      lookalike_ = mark.file;
    }
  }
  HashTo(window_end, bytes);
}

LedgerCursor::Verdict LedgerCursor::Filter(std::string_view bytes, bool at_end, std::vector<Frame>& frames) {
  const std::int64_t start = window_start_;
  const auto end_of = [&](const Frame& frame) { return start + static_cast<std::int64_t>(frame.end); };
  if (!frames.empty()) records_end_ = end_of(frames.back());
  if (head_.empty() && !frames.empty()) {
    HashTo(end_of(frames.front()), bytes);
    const std::string head = hash_.Digest();
    marks_ = ledger_.Claim(head);
    head_ = head;
    std::ranges::sort(marks_, {}, &catalog::LedgerMark::length);
  }
  CheckMarks(bytes);
  window_start_ += std::ssize(bytes);

  if (next_mark_ < marks_.size() && !at_end) {
    trusted_to_ = records_end_;
    frames.clear();
    return Verdict::kGoOn;
  }
  for (; next_mark_ < marks_.size() && taken_ < records_end_; ++next_mark_) {
    lookalike_ = marks_[next_mark_].file;
    if (IsStartOf(marks_[next_mark_])) taken_ = records_end_;
  }
  if (trusted_to_ > taken_) {
    hash_ = ContentHash(ledger_.table_uuid());
    window_start_ = hashed_ = 0;
    records_end_ = trusted_to_ = -1;
    frames.clear();
    return Verdict::kReadAgain;
  }
  frames.erase(frames.begin(), std::ranges::upper_bound(frames, taken_, {}, end_of));
  if (taken_open_ended_ && !frames.empty() &&
      start + static_cast<std::int64_t>(frames.front().begin) < taken_) {
    frames.front().fault = FrameFault::kGrew;
  }
  return Verdict::kGoOn;
}

/// A mark cannot show that this input is an older, shorter copy of its content, but the marked file can.
bool LedgerCursor::IsStartOf(const catalog::LedgerMark& mark) const {
  try {
    const std::unique_ptr<ByteStream> stream = reopen_(mark.file);
    ContentHash hash(ledger_.table_uuid());
    std::string block(256 * kKiB, '\0');
    const auto digest_after = [&](std::int64_t count) {
      for (std::size_t size = 1; count > 0 && size > 0; count -= static_cast<std::int64_t>(size)) {
        size = stream->Read({block.data(), std::min(block.size(), static_cast<std::size_t>(count))});
        hash.Add({block.data(), size});
      }
      return hash.Digest();
    };
    return stream != nullptr && digest_after(records_end_) == records_digest_ &&
           Matches(digest_after(mark.length - records_end_), mark);
  } catch (const Error&) {
    return false;
  }
}

void LedgerCursor::Finish(const std::string& file, Outcome outcome) {
  if (head_.empty()) return;
  if (!outcome.new_records) return ledger_.Release(head_, std::nullopt);
  const bool unreadable = !outcome.any_readable && taken_ < 0;
  ledger_.Release(head_, catalog::LedgerMark{head_, records_end_,
                                             records_digest_ + (unreadable ? unreadable_suffix_ : ""),
                                             outcome.open_ended, file});
}

}  // namespace tarn::ingest
