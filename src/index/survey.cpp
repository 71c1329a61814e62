#include "index/survey.h"

#include <xxhash.h>

#include <algorithm>
#include <mutex>
#include <set>
#include <unordered_map>

#include "iceberg/parallel_reads.h"
#include "iceberg/scan.h"
#include "index/stored_terms.h"

namespace tarn::index {
namespace {

constexpr int kMostListings = 5;

/// For each file, a sum over its postings in the fields that are indexed now and `counts` passes.
template <typename Counts>
std::vector<std::uint64_t> SumPostings(const std::function<bool(Block&)>& next, const Directory& directory,
                                       const Counts& counts) {
  std::vector<std::uint64_t> sums(directory.files.size());
  for (Block block; next(block);) {
    for (std::size_t entry = 0; entry < block.keys.size(); ++entry) {
      const IndexedField& field = directory.slots[SlotOf(block.keys[entry])];
      if (!counts(field)) continue;
      const Term term = TermOf(block.keys[entry]);
      const std::uint64_t hash = XXH3_64bits_withSeed(&term, sizeof term, field.id);
      for (const std::uint32_t file : block.FilesOf(entry)) sums[file] += hash;
    }
  }
  return sums;
}

/// What SumPostings() would give for a file that was indexed now. Nothing if it cannot be read.
std::optional<std::uint64_t> SumOfData(const Folder& folder, const iceberg::TableMetadata& table,
                                       const iceberg::DataFile& file) {
  const std::optional<StoredTerms> stored = ReadTerms(folder, table, file);
  if (!stored) return std::nullopt;
  std::vector<PostingSource> sources;
  stored->terms.AddSources(0, sources);
  std::vector<std::string> blocks;
  BlockEncoder encoder(1, [&](std::string bytes, Key, Key) { blocks.push_back(std::move(bytes)); });
  MergePostings(sources, encoder);
  const auto next = [&](Block& block) {
    if (blocks.empty()) return false;
    DecodeBlock(blocks.back(), 1, folder.fields.size(), block);
    blocks.pop_back();
    return true;
  };
  return SumPostings(next, {.slots = folder.fields, .files = {{}}},
                     [](const IndexedField&) { return true; })[0];
}

class Inspector {
 public:
  Inspector(const Folder& folder, const iceberg::TableMetadata& table, Depth depth,
            const std::vector<iceberg::DataFile>& files)
      : folder_(folder), table_(table), depth_(depth) {
    for (const iceberg::DataFile& file : files) live_.emplace(FileId::Of(file), &file);
  }

  /// The live files that the segment covers. Throws like Segment.
  std::vector<FileId> Inspect(const Segment& segment) const {
    const Directory& directory = segment.directory();
    std::vector<std::uint64_t> sums;
    if (depth_ != Depth::kDirectories) {
      sums = SumPostings(segment.AllBlocks(), directory, [&](const IndexedField& field) {
        return depth_ == Depth::kData && std::ranges::binary_search(folder_.fields, field);
      });
    }
    std::vector<FileId> covered;
    for (std::size_t number = 0; number < directory.files.size(); ++number) {
      const Directory::File& file = directory.files[number];
      const auto live = live_.find(file.id);
      if (live == live_.end() || !directory.CoverageOf(file).CoversAll(folder_.fields)) continue;
      if (depth_ == Depth::kData &&
          SumOfData(folder_, table_, *live->second).value_or(sums[number]) != sums[number])
        throw DamagedSegment(segment.object().location, "it is at odds with " + live->second->location);
      covered.push_back(file.id);
    }
    return covered;
  }

 private:
  const Folder& folder_;
  const iceberg::TableMetadata& table_;
  Depth depth_;
  std::unordered_map<FileId, const iceberg::DataFile*, FileId::Hash> live_;
};

}  // namespace

Survey::Survey(const Folder& folder, const iceberg::TableMetadata& table, Depth depth) {
  if (const iceberg::Snapshot* snapshot = table.current_snapshot();
      snapshot != nullptr && !folder.fields.empty()) {
    for (iceberg::ScanTask& task : iceberg::PlanScan(folder.store, table, *snapshot, {}).tasks)
      files.push_back(std::move(task.file));
  }
  const Inspector inspector(folder, table, depth, files);
  std::mutex mutex;
  std::set<std::string> seen;
  bool stale = true;
  for (int listing = 0; listing < kMostListings && std::exchange(stale, false); ++listing) {
    std::vector<storage::ObjectInfo> objects = folder.List();
    std::erase_if(objects, [&](const auto& object) { return !seen.insert(object.location).second; });
    iceberg::ReadInParallel(folder.location, objects.size(), [&](std::size_t at) {
      try {
        const Segment segment(folder, objects[at]);
        const std::vector<FileId> more = inspector.Inspect(segment);
        const std::scoped_lock lock(mutex);
        for (const Directory::File& file : segment.directory().files) latest = std::max(latest, file.indexed);
        covered.insert(more.begin(), more.end());
        intact.push_back(objects[at]);
      } catch (const Error& error) {
        const std::scoped_lock lock(mutex);
        if (error.code() == ErrorCode::kCorrupt) return damaged.push_back(objects[at]);
        if (error.code() != ErrorCode::kNotFound) throw;
        stale = true;
      }
    });
  }
}

}  // namespace tarn::index
