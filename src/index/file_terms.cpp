#include "index/file_terms.h"

#include <algorithm>
#include <array>
#include <numeric>
#include <utility>

#include "base/limits.h"
#include "index/words.h"

namespace tarn::index {
namespace {

constexpr std::size_t kRunKeys = 256 * kKiB;
constexpr std::size_t kMostRuns = 32;
constexpr int kRecentBits = 12;

constexpr std::size_t kBatchBytes = 8 * kMiB;
/// Each holds a decoded block while the batch is written.
constexpr std::size_t kBatchSources = 256;

/// A radix sort, which passes over the bytes in which all keys agree.
void Sort(std::vector<Key>& keys) {
  if (keys.size() < 256) return std::sort(keys.begin(), keys.end());
  Key differing = 0;
  for (const Key key : keys) differing |= key ^ keys.front();
  std::vector<Key> sorted(keys.size());
  for (int shift = 0; shift < 64; shift += 8) {
    if ((differing >> shift) % 256 == 0) continue;
    std::array<std::uint32_t, 256> starts{};
    for (const Key key : keys) ++starts[(key >> shift) % 256];
    std::exclusive_scan(starts.begin(), starts.end(), starts.begin(), std::uint32_t{0});
    for (const Key key : keys) sorted[starts[(key >> shift) % 256]++] = key;
    keys.swap(sorted);
  }
}

}  // namespace

int FileTerms::SlotFor(int field_id) const {
  const std::vector<IndexedField>& fields = folder_.fields;
  const auto found = std::ranges::lower_bound(fields, field_id, {}, &IndexedField::id);
  return found != fields.end() && found->id == field_id ? static_cast<int>(found - fields.begin()) : -1;
}

void FileTerms::Add(int slot, std::span<const parquet::ByteArray> cells) {
  if (cells.empty()) return;
  // No key has all bits set.
  recent_.resize(std::size_t{1} << kRecentBits, ~Key{0});
  const Scheme scheme = folder_.fields[slot].scheme;
  for (std::size_t at = 0; at < cells.size(); ++at) {
    if (at > 0 && cells[at] == cells[at - 1]) continue;
    const std::string_view cell(reinterpret_cast<const char*>(cells[at].ptr), cells[at].len);
    if (scheme == Scheme::kWords) {
      ForEachWord(cell, [&](std::string_view word) { AddCell(slot, scheme, word); });
    } else {
      AddCell(slot, scheme, cell);
    }
  }
}

void FileTerms::AddCell(int slot, Scheme scheme, std::string_view cell) {
  terms_.clear();
  maker_.AddTerms(scheme, cell, terms_);
  for (const Term term : terms_) {
    const Key key = KeyOf(term, slot);
    if (std::exchange(recent_[(key * 0x9e3779b97f4a7c15) >> (64 - kRecentBits)], key) != key)
      keys_.push_back(key);
  }
  if (keys_.size() >= kRunKeys) EndRun();
}

void FileTerms::Pack() {
  EndRun();
  keys_ = std::vector<Key>();
  recent_ = std::vector<Key>();
  maker_ = TermMaker(folder_.seed);
}

void FileTerms::EndRun() {
  if (keys_.empty()) return;
  Sort(keys_);
  BlockEncoder encoder = EncoderInto(runs_.emplace_back());
  for (const Key key : keys_) encoder.Add(key, 0);
  encoder.Flush();
  keys_.clear();
  if (runs_.size() < kMostRuns) return;

  std::vector<PostingSource> sources;
  AddSources(0, sources);
  bytes_ = 0;
  Run all;
  BlockEncoder merger = EncoderInto(all);
  MergePostings(sources, merger);
  runs_.clear();
  runs_.push_back(std::move(all));
}

BlockEncoder FileTerms::EncoderInto(Run& run) {
  return {1, [this, &run](std::string bytes, Key /*first*/, Key /*last*/) {
            bytes_ += run.emplace_back(std::move(bytes)).size();
          }};
}

void FileTerms::AddSources(int file, std::vector<PostingSource>& sources) const {
  std::vector<int> slots(folder_.fields.size());
  std::iota(slots.begin(), slots.end(), 0);
  for (const Run& run : runs_) {
    const auto next = [rest = std::span(run), slot_count = slots.size()](Block& block) mutable {
      if (rest.empty()) return false;
      DecodeBlock(rest.front(), 1, slot_count, block);
      rest = rest.subspan(1);
      return true;
    };
    sources.push_back({next, slots, {file}});
  }
}

void FileBatch::Add(const iceberg::DataFile& file, int highest_field_id, FileTerms terms) {
  bytes_ += terms.bytes();
  sources_ += std::max<std::size_t>(terms.source_count(), 1);
  files_.push_back({FileId::Of(file), highest_field_id, std::move(terms)});
}

bool FileBatch::full() const { return bytes_ >= kBatchBytes || sources_ >= kBatchSources; }

std::int64_t FileBatch::Write(const Folder& folder) const {
  if (files_.empty()) return 0;
  Directory directory{.slots = folder.fields};
  std::vector<PostingSource> sources;
  const Micros now = Now();
  for (const File& file : files_)
    file.terms.AddSources(directory.AddFile(file.id, {file.highest_field_id, folder.fields}, now), sources);
  return WriteSegment(folder, std::move(directory), sources).size;
}

}  // namespace tarn::index
