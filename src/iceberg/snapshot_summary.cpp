#include "iceberg/snapshot_summary.h"

#include <fmt/format.h>

#include <charconv>

#include "base/error.h"
#include "iceberg/manifest_list.h"

namespace tarn::iceberg {
namespace {

/// A total that only the parent's summary knows. If that lacks it, it stays unknown.
void CarryTotal(const Snapshot* parent, const char* key, std::int64_t change, Properties& summary) {
  std::int64_t total = 0;
  if (parent != nullptr) {
    const auto found = parent->summary.find(key);
    if (found == parent->summary.end()) return;
    const std::string_view text = found->second;
    if (std::from_chars(text.begin(), text.end(), total).ec != std::errc()) return;
  }
  summary[key] = std::to_string(total + change);
}

}  // namespace

void FileCounts::Add(const DataFile& file) {
  ++(file.content == FileContent::kData ? data_files : delete_files);
  if (file.content == FileContent::kData) records += file.record_count;
  if (file.content == FileContent::kPositionDeletes) position_deletes += file.record_count;
  if (file.content == FileContent::kEqualityDeletes) equality_deletes += file.record_count;
  bytes += file.size;
}

Properties Summarize(std::string_view operation, const FileCounts& added, const FileCounts& removed,
                     const Snapshot* parent, const std::vector<ManifestFile>& manifests) {
  Properties summary = TotalsOf(manifests);
  summary["operation"] = operation;
  summary["engine-name"] = kEngineName;
  for (const auto& [key, count] : {std::pair{"added-data-files", added.data_files},
                                   {"added-delete-files", added.delete_files},
                                   {"added-records", added.records},
                                   {"added-position-deletes", added.position_deletes},
                                   {"added-files-size", added.bytes},
                                   {"deleted-data-files", removed.data_files},
                                   {"removed-delete-files", removed.delete_files},
                                   {"deleted-records", removed.records},
                                   {"removed-position-deletes", removed.position_deletes},
                                   {"removed-equality-deletes", removed.equality_deletes},
                                   {"removed-files-size", removed.bytes}}) {
    if (count > 0) summary[key] = std::to_string(count);
  }
  CarryTotal(parent, "total-files-size", added.bytes - removed.bytes, summary);
  CarryTotal(parent, "total-position-deletes", added.position_deletes - removed.position_deletes, summary);
  CarryTotal(parent, "total-equality-deletes", added.equality_deletes - removed.equality_deletes, summary);
  return summary;
}

Properties TotalsOf(const std::vector<ManifestFile>& manifests) {
  FileCounts total;
  for (const ManifestFile& manifest : manifests) {
    (manifest.holds_deletes ? total.delete_files : total.data_files) += manifest.files.live();
    if (!manifest.holds_deletes) total.records += manifest.rows.live();
  }
  return {{"total-data-files", std::to_string(total.data_files)},
          {"total-delete-files", std::to_string(total.delete_files)},
          {"total-records", std::to_string(total.records)}};
}

bool WrittenByTarn(const Snapshot& snapshot) {
  const auto engine = snapshot.summary.find("engine-name");
  return engine != snapshot.summary.end() && engine->second == kEngineName;
}

void RequireTotals(const Snapshot& snapshot, const std::vector<ManifestFile>& manifests) {
  if (!WrittenByTarn(snapshot)) return;
  for (const auto& [key, total] : TotalsOf(manifests)) {
    const auto stated = snapshot.summary.find(key);
    if (stated == snapshot.summary.end() || stated->second == total) continue;
    throw Error(ErrorCode::kCorrupt, fmt::format("snapshot {} has {} = {}, but its manifest list counts {}",
                                                 snapshot.id, key, stated->second, total));
  }
}

}  // namespace tarn::iceberg
