#include "upkeep/index_care.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "base/limits.h"
#include "index/fields.h"
#include "upkeep/wording.h"

namespace tarn::upkeep {

using index::Depth;

Depth RoutineDepth(storage::ObjectStore& store, const iceberg::TableMetadata& table) {
  constexpr std::int64_t kMostRoutineBytes = kGiB;
  std::int64_t bytes = 0;
  store.Walk(index::FolderOf(table), [&](const storage::ObjectInfo& object) { bytes += object.size; });
  return bytes > kMostRoutineBytes ? Depth::kDirectories : Depth::kChecksums;
}

index::Updated Foresee(const index::Health& health) {
  return {.files_indexed = health.files - health.covered_files,
          .objects_merged = health.mergeable_objects,
          .damaged_removed = std::ssize(health.damaged)};
}

std::string DescribeUpdate(const index::Updated& updated, bool dry_run) {
  std::vector<std::string> parts;
  const auto add = [&](const char* due, const char* done, std::int64_t count, const char* noun) {
    if (count > 0) parts.push_back(fmt::format("{} {}", dry_run ? due : done, Counted(count, noun)));
  };
  add("remove", "removed", updated.damaged_removed, "damaged object");
  add("index", "indexed", updated.files_indexed, "file");
  add("merge", "merged", updated.objects_merged, "object");
  return fmt::to_string(fmt::join(parts, ", "));
}

std::string DescribeFilesLeft(const index::Updated& updated) {
  return fmt::format("could not index {}, which queries always scan", Counted(updated.files_left, "file"));
}

std::string RewriteIndex(const catalog::Warehouse& warehouse, const catalog::TableName& name,
                         const CancelToken* cancel) {
  const std::optional<iceberg::TableVersion> version = warehouse.Load(name);
  if (!version) throw Error(ErrorCode::kNotFound, "there is no table " + name.ToString());
  const iceberg::TableMetadata& table = version->metadata;
  if (!index::IsIndexed(table)) {
    const index::Forgotten removed = index::KeepOnly(warehouse.store(), table, {}, Now(), false, cancel);
    return fmt::format(
        "{} is not indexed, since {} is not 'true'{}", name.ToString(), index::kEnabledProperty,
        removed.objects_removed > 0 ? "; removed its index of " + Bytes(removed.bytes_freed) : "");
  }
  const index::Updated updated = index::Update(warehouse.store(), table, Depth::kData, cancel);
  std::string done = DescribeUpdate(updated);
  if (updated.files_left > 0) done += (done.empty() ? "" : "; ") + DescribeFilesLeft(updated);
  return done.empty() ? "the index of " + name.ToString() + " needs no rewriting" : done;
}

std::vector<Problem> FindIndexProblems(storage::ObjectStore& store, const catalog::TableRecord& record,
                                       const iceberg::TableMetadata& table, Depth depth,
                                       const CancelToken* cancel) {
  if (!index::IsIndexed(table)) return {};
  const std::string name = record.name.ToString();
  std::vector<Problem> problems;
  try {
    const std::vector<std::string> damaged = index::Check(store, table, depth, cancel).damaged;
    if (damaged.empty()) return {};
    const std::vector<std::string> seen =
        index::Check(store, table, RoutineDepth(store, table), cancel).damaged;
    for (const std::string& object : damaged) {
      const bool routine = std::ranges::count(seen, object) > 0;
      std::string cause = routine ? "this part of the index is damaged, which only slows queries"
                                  : "this part of the index is damaged, or disagrees with a data file";
      if (record.managed())
        cause += routine ? "; `tarn maintain` mends it" : "; OPTIMIZE " + name + " REWRITE INDEX mends it";
      problems.push_back({name, object, std::move(cause)});
    }
  } catch (const Error& error) {
    if (error.code() == ErrorCode::kCancelled) throw;
    problems.push_back({name, index::FolderOf(table), error.what()});
  }
  return problems;
}

}  // namespace tarn::upkeep
