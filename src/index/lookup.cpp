#include "index/lookup.h"

#include <algorithm>
#include <map>
#include <mutex>
#include <set>
#include <unordered_map>

#include "base/limits.h"
#include "iceberg/parallel_reads.h"
#include "index/fields.h"
#include "index/narrowing.h"
#include "index/probe_plan.h"

namespace tarn::index {
namespace {

/// A merge may replace a segment between the listing and the reading.
constexpr int kMostListings = 3;
/// Beyond this, directories and blocks are read only if they are smaller than the files that they may save.
constexpr std::int64_t kCheapRead = kMiB;
/// A segment is about this many times as large as what is read to open it.
constexpr std::int64_t kSegmentPerDirectory = 128;

/// A flag for each file of a segment.
class FileFlags {
 public:
  void Set(std::size_t file) {
    if (file / 64 >= words_.size()) words_.resize((file / 64) + 1);
    words_[file / 64] |= std::uint64_t{1} << (file % 64);
  }
  bool Has(std::size_t file) const {
    return file / 64 < words_.size() && (words_[file / 64] >> (file % 64)) % 2 == 1;
  }
  void Unite(const FileFlags& other) {
    words_.resize(std::max(words_.size(), other.words_.size()));
    for (std::size_t at = 0; at < other.words_.size(); ++at) words_[at] |= other.words_[at];
  }
  void Intersect(const FileFlags& other) {
    words_.resize(std::min(words_.size(), other.words_.size()));
    for (std::size_t at = 0; at < words_.size(); ++at) words_[at] &= other.words_[at];
  }

 private:
  std::vector<std::uint64_t> words_;
};

/// Finds the files of one segment in which a plan may hold.
class SegmentSearch {
 public:
  SegmentSearch(const Segment& segment, const ProbePlan& plan)
      : segment_(segment),
        directory_(segment.directory()),
        plan_(plan),
        by_coverage_(directory_.coverages.size()),
        hits_(plan.tests.size()),
        slots_hit_(directory_.slots.size()) {
    for (std::size_t file = 0; file < directory_.files.size(); ++file)
      by_coverage_[directory_.files[file].coverage].Set(file);
    for (std::size_t test = 0; test < plan.tests.size(); ++test) FindBlocks(test);
  }

  std::int64_t bytes_to_read() const {
    std::int64_t bytes = 0;
    for (const auto& [block, tests] : tests_by_block_) bytes += directory_.blocks[block].size;
    return bytes;
  }

  FileFlags Run() {
    std::vector<std::size_t> numbers;
    numbers.reserve(tests_by_block_.size());
    for (const auto& [number, tests] : tests_by_block_) numbers.push_back(number);
    const auto next = segment_.Blocks(std::move(numbers));
    Block block;
    for (const auto& [number, tests] : tests_by_block_) {
      next(block);
      for (const std::size_t test : tests) FindHits(block, test);
    }
    return Evaluate(*plan_.root);
  }

  /// After Run(), the fields that have a value of the plan in some file.
  std::set<int> FieldsHit() const {
    std::set<int> ids;
    for (std::size_t slot = 0; slot < slots_hit_.size(); ++slot) {
      if (slots_hit_[slot]) ids.insert(directory_.slots[slot].id);
    }
    return ids;
  }

  /// Whether that is all that the file may have.
  bool Knows(std::size_t file) const { return !uncovered_.Has(file); }

 private:
  void FindBlocks(std::size_t test) {
    const std::vector<Directory::BlockPlace>& blocks = directory_.blocks;
    auto block = blocks.begin();
    for (const TermRange& range : plan_.tests[test].ranges) {
      block = std::ranges::lower_bound(block, blocks.end(), KeyOf(range.first, 0), {},
                                       &Directory::BlockPlace::last);
      for (; block != blocks.end() && TermOf(block->first) <= range.last; ++block)
        tests_by_block_[block - blocks.begin()].push_back(test);
    }
  }

  void FindHits(const Block& block, std::size_t test) {
    const auto& [fields, ranges] = plan_.tests[test];
    auto key = block.keys.begin();
    for (auto range = std::ranges::lower_bound(ranges, TermOf(*key), {}, &TermRange::last);
         range != ranges.end() && key != block.keys.end(); ++range) {
      key = std::lower_bound(key, block.keys.end(), KeyOf(range->first, 0));
      for (; key != block.keys.end() && TermOf(*key) <= range->last; ++key) {
        if (std::ranges::find(fields, directory_.slots[SlotOf(*key)]) == fields.end()) continue;
        slots_hit_[SlotOf(*key)] = true;
        for (const std::uint32_t file : block.FilesOf(key - block.keys.begin())) hits_[test].Set(file);
      }
    }
  }

  FileFlags Evaluate(const ProbePlan::Node& node) {
    if (node.test) {
      FileFlags files = std::move(hits_[*node.test]);
      for (std::size_t coverage = 0; coverage < by_coverage_.size(); ++coverage) {
        if (directory_.coverages[coverage].CoversAll(plan_.tests[*node.test].fields)) continue;
        files.Unite(by_coverage_[coverage]);
        uncovered_.Unite(by_coverage_[coverage]);
      }
      return files;
    }
    FileFlags files = Evaluate(node.children.front());
    for (const ProbePlan::Node& child : std::span(node.children).subspan(1))
      node.all ? files.Intersect(Evaluate(child)) : files.Unite(Evaluate(child));
    return files;
  }

  const Segment& segment_;
  const Directory& directory_;
  const ProbePlan& plan_;
  std::vector<FileFlags> by_coverage_;
  std::map<std::size_t, std::vector<std::size_t>> tests_by_block_;
  std::vector<FileFlags> hits_;
  std::vector<bool> slots_hit_;
  FileFlags uncovered_;
};

class Lookup {
 public:
  Lookup(const Folder& folder, const ProbePlan& plan, const std::vector<iceberg::ScanTask>& tasks)
      : folder_(folder), plan_(plan) {
    sizes_.reserve(tasks.size());
    for (const iceberg::ScanTask& task : tasks) sizes_.emplace(FileId::Of(task.file), task.file.size);
  }

  /// Removes the files that some segment rules out.
  void Run(std::vector<iceberg::ScanTask>& tasks) {
    std::set<std::string> seen;
    for (int listing = 0; listing < kMostListings && std::exchange(stale_, false); ++listing) {
      std::vector<storage::ObjectInfo> objects = folder_.List();
      std::erase_if(objects, [&](const auto& object) { return !seen.insert(object.location).second; });
      if (!WorthOpening(objects)) break;
      iceberg::ReadInParallel(folder_.location, objects.size(), [&](std::size_t at) {
        try {
          Search(Segment(folder_, objects[at]));
        } catch (const Error& error) {
          const std::scoped_lock lock(mutex_);
          stale_ = stale_ || error.code() == ErrorCode::kNotFound;
        }
      });
    }
    std::erase_if(tasks, [&](const auto& task) { return ruled_out_.contains(FileId::Of(task.file)); });
  }

  /// After Run().
  std::set<int> IdleFields(const std::vector<iceberg::ScanTask>& tasks) const {
    std::set<int> idle;
    if (!std::ranges::all_of(tasks, [&](const auto& task) { return known_.contains(FileId::Of(task.file)); }))
      return idle;
    for (const ProbePlan::Test& test : plan_.tests) {
      for (const IndexedField& field : test.fields) {
        if (!fields_hit_.contains(field.id)) idle.insert(field.id);
      }
    }
    return idle;
  }

 private:
  /// A query of the last minutes is not to pay for a year's index.
  bool WorthOpening(const std::vector<storage::ObjectInfo>& objects) const {
    std::int64_t to_read = 0;
    std::int64_t at_stake = 0;
    for (const storage::ObjectInfo& object : objects) to_read += object.size / kSegmentPerDirectory;
    for (const auto& [file, size] : sizes_) at_stake += size;
    return to_read <= std::max(kCheapRead, at_stake);
  }

  void Search(const Segment& segment) {
    const std::vector<Directory::File>& files = segment.directory().files;
    std::vector<std::size_t> planned;
    std::int64_t at_stake = 0;
    for (std::size_t file = 0; file < files.size(); ++file) {
      const auto size = sizes_.find(files[file].id);
      if (size == sizes_.end()) continue;
      planned.push_back(file);
      at_stake += size->second;
    }
    if (planned.empty()) return;
    SegmentSearch search(segment, plan_);
    if (search.bytes_to_read() > std::max(kCheapRead, at_stake)) return;
    const FileFlags possible = search.Run();
    const std::scoped_lock lock(mutex_);
    for (const std::size_t file : planned) {
      if (search.Knows(file)) known_.insert(files[file].id);
      if (!possible.Has(file)) ruled_out_.insert(files[file].id);
    }
    fields_hit_.merge(search.FieldsHit());
  }

  const Folder& folder_;
  const ProbePlan& plan_;
  std::unordered_map<FileId, std::int64_t, FileId::Hash> sizes_;
  std::mutex mutex_;
  FileSet ruled_out_;
  /// Those of which `fields_hit_` tells all.
  FileSet known_;
  std::set<int> fields_hit_;
  bool stale_ = true;
};

}  // namespace

Narrowing Narrow(storage::ObjectStore& store, const iceberg::TableMetadata& table, const Probe& probe,
                 std::vector<iceberg::ScanTask>& tasks) {
  Narrowing narrowing;
  if (tasks.empty() || !IsIndexed(table)) return narrowing;
  std::optional<Folder> folder;
  try {
    const ProbePlan plan(probe, folder.emplace(store, table));
    if (!plan.root) return narrowing;
    Lookup lookup(*folder, plan, tasks);
    lookup.Run(tasks);
    narrowing.idle_fields = lookup.IdleFields(tasks);
  } catch (const Error&) {
    // The folder cannot be listed, so everything is scanned.
  }
  narrowing.bytes_read = folder ? folder->bytes_read.load() : 0;
  return narrowing;
}

std::int64_t SkipFiles(storage::ObjectStore& store, const iceberg::TableMetadata& table, const Probe& probe,
                       std::vector<iceberg::ScanTask>& tasks) {
  return Narrow(store, table, probe, tasks).bytes_read;
}

}  // namespace tarn::index
