#include "iceberg/manifest_merge.h"

#include <utility>

#include "iceberg/manifest_reader.h"
#include "iceberg/manifest_writer.h"
#include "iceberg/parallel_reads.h"

namespace tarn::iceberg {

std::vector<std::vector<std::size_t>> PlanMerges(const TableMetadata& table,
                                                 const std::vector<ManifestFile>& manifests,
                                                 std::size_t adding) {
  const std::int64_t min_count = table.NumberProperty("commit.manifest.min-count-to-merge", 100);
  if (!table.BoolProperty("commit.manifest-merge.enabled", true)) return {};
  const ManifestLimits limits(table);

  std::vector<std::size_t> small;
  for (std::size_t i = manifests.size(); i-- > 0;) {
    const ManifestFile& manifest = manifests[i];
    if (!manifest.holds_deletes && manifest.spec_id == table.default_spec_id &&
        manifest.files.live() < limits.entries / 2 && manifest.length < limits.bytes / 2) {
      small.push_back(i);
    }
  }
  if (std::cmp_less(small.size() + adding, min_count)) return {};

  // Neighbours in time stay together, which keeps the range of partitions in each manifest narrow.
  std::vector<std::vector<std::size_t>> groups(1);
  std::int64_t entries = 0;
  std::int64_t bytes = 0;
  for (const std::size_t i : small) {
    if (entries + manifests[i].files.live() > limits.entries || bytes + manifests[i].length > limits.bytes) {
      groups.emplace_back();
      entries = bytes = 0;
    }
    groups.back().push_back(i);
    entries += manifests[i].files.live();
    bytes += manifests[i].length;
  }

  // The last group will be small again, so its big members wait until the others have caught up.
  std::vector<std::size_t>& last = groups.back();
  auto first = last.begin();
  for (; first != last.end() && 2 * manifests[*first].files.live() > entries; ++first) {
    entries -= manifests[*first].files.live();
  }
  last.erase(last.begin(), first);
  std::erase_if(groups, [](const auto& group) { return group.size() < 2; });
  return groups;
}

ManifestFile MergeManifests(storage::ObjectStore& store, const TableMetadata& table,
                            const std::vector<ManifestFile>& group, const std::string& location) {
  const std::vector<Type> types = table.PartitionTypes(table.SpecById(group.front().spec_id));
  std::vector<std::vector<EncodedEntry>> entries(group.size());
  ReadInParallel(location, group.size(), [&](std::size_t i) {
    ReadManifest(store, table, group[i], MetricsChoice::All(), [&](ManifestEntry& entry) {
      if (entry.status == EntryStatus::kDeleted) return;
      entry.status = EntryStatus::kExisting;
      entries[i].emplace_back(std::move(entry), types);
    });
  });
  ManifestWriter writer(table, group.front().spec_id, group.front().holds_deletes);
  for (const auto& of_manifest : entries) {
    for (const EncodedEntry& entry : of_manifest) writer.Add(entry);
  }
  return writer.Write(store, location);
}

}  // namespace tarn::iceberg
