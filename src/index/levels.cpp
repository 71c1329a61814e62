#include "index/levels.h"

#include <algorithm>
#include <bit>
#include <deque>
#include <set>
#include <unordered_map>

#include "base/limits.h"

namespace tarn::index {
namespace {

using storage::ObjectInfo;

/// All below this size are of level 0. Each further level is four times as large.
constexpr std::size_t kSmallSegment = 64 * kKiB;
/// Each takes a descriptor and a buffer.
constexpr std::size_t kMostInputs = 32;

int LevelOf(const ObjectInfo& object) {
  return (std::bit_width(static_cast<std::size_t>(object.size) / kSmallSegment) + 1) / 2;
}

/// Of several entries for one file, the first that covers all that is wanted now, or else the first.
std::unordered_map<FileId, const Directory::File*, FileId::Hash> ChooseEntries(
    const Folder& folder, const std::deque<Segment>& segments, const FileFilter& keep) {
  std::unordered_map<FileId, const Directory::File*, FileId::Hash> chosen;
  for (const bool whole : {true, false}) {
    for (const Segment& segment : segments) {
      const Directory& directory = segment.directory();
      for (const Directory::File& file : directory.files) {
        if (directory.CoverageOf(file).CoversAll(folder.fields) == whole && keep(file))
          chosen.try_emplace(file.id, &file);
      }
    }
  }
  return chosen;
}

void RequireStillThere(const Folder& folder, const std::vector<ObjectInfo>& inputs) {
  const std::vector<ObjectInfo> present = folder.List();
  for (const ObjectInfo& input : inputs) {
    if (!std::ranges::binary_search(present, input.location, {}, &ObjectInfo::location))
      throw Error(ErrorCode::kNotFound, "the index object '" + input.location + "' was replaced meanwhile");
  }
}

}  // namespace

std::vector<ObjectInfo> PlanMerge(std::vector<ObjectInfo> objects, const MergePolicy& policy) {
  std::ranges::stable_sort(objects, {}, &ObjectInfo::size);
  for (auto next = objects.begin(); next != objects.end();) {
    const int level = LevelOf(*next);
    std::vector<ObjectInfo> group;
    for (std::int64_t bytes = 0; next != objects.end() && LevelOf(*next) == level; ++next) {
      bytes += next->size;
      if (bytes <= policy.most_bytes && group.size() < kMostInputs) group.push_back(*next);
    }
    // Small commits may come each second, and a merge costs them requests rather than bytes.
    if (group.size() >= policy.fan_in * (level == 0 ? 2 : 1)) return group;
  }
  return {};
}

Merged MergeLevels(const Folder& folder, const MergePolicy& policy) {
  Merged merged;
  // Beside other writers there may always be more to do, so the first listing bounds the work.
  std::vector<ObjectInfo> objects = folder.List();
  for (std::size_t rounds = objects.size(); rounds > 0; --rounds, objects = folder.List()) {
    const std::vector<ObjectInfo> group = PlanMerge(objects, policy);
    if (group.empty()) break;
    try {
      Replace(folder, group, [](const Directory::File&) { return true; });
      merged.objects += std::ssize(group);
    } catch (const DamagedSegment& damage) {
      folder.store.Remove(damage.location);
      ++merged.damaged_removed;
    } catch (const Error& error) {
      if (error.code() != ErrorCode::kNotFound) throw;
      break;
    }
  }
  return merged;
}

std::int64_t Replace(const Folder& folder, const std::vector<ObjectInfo>& inputs, const FileFilter& keep,
                     const std::vector<IndexedField>* fields) {
  const auto unwanted = [&](const IndexedField& field) {
    return fields != nullptr && !std::ranges::binary_search(*fields, field);
  };
  std::deque<Segment> segments;
  std::set<IndexedField> slots;
  for (const ObjectInfo& input : inputs) {
    const Directory& old = segments.emplace_back(folder, input).directory();
    slots.insert(old.slots.begin(), old.slots.end());
  }
  std::erase_if(slots, unwanted);

  const auto chosen = ChooseEntries(folder, segments, keep);
  Directory directory{.slots = {slots.begin(), slots.end()}};
  std::vector<PostingSource> sources;
  for (const Segment& segment : segments) {
    const Directory& old = segment.directory();
    std::vector<Coverage> coverages = old.coverages;
    for (Coverage& coverage : coverages) std::erase_if(coverage.fields, unwanted);
    PostingSource& source = sources.emplace_back(segment.AllBlocks());
    for (const IndexedField& field : old.slots) source.slots.push_back(directory.SlotFor(field));
    for (const Directory::File& file : old.files) {
      const auto entry = chosen.find(file.id);
      source.files.push_back(entry != chosen.end() && entry->second == &file
                                 ? directory.AddFile(file.id, coverages[file.coverage], file.indexed)
                                 : PostingSource::kDropped);
    }
  }

  ObjectInfo output;
  if (!directory.files.empty() && !directory.slots.empty()) {
    output = WriteSegment(folder, std::move(directory), sources);
    try {
      RequireStillThere(folder, inputs);
    } catch (const Error&) {
      folder.store.Remove(output.location);
      throw;
    }
  }
  for (const ObjectInfo& input : inputs) folder.store.Remove(input.location);
  return output.size;
}

}  // namespace tarn::index
