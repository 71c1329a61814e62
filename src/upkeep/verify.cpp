#include "upkeep/verify.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <mutex>
#include <set>
#include <unordered_set>

#include "iceberg/leaf_reader.h"
#include "iceberg/manifest_list.h"
#include "iceberg/manifest_reader.h"
#include "iceberg/metadata_file.h"
#include "iceberg/parallel_reads.h"
#include "iceberg/scan.h"
#include "iceberg/snapshot_summary.h"
#include "upkeep/index_care.h"
#include "upkeep/locations.h"
#include "upkeep/stray_versions.h"
#include "upkeep/verify_file.h"
#include "upkeep/verify_history.h"
#include "upkeep/verify_opening.h"

namespace tarn::upkeep {
namespace {

using iceberg::DataFile;
using iceberg::EntryStatus;
using iceberg::ManifestEntry;
using iceberg::ManifestFile;
using iceberg::Snapshot;

using Problems = std::set<std::pair<std::string, std::string>>;  ///< Files with causes.

constexpr std::size_t kMaxProblems = 1000;  // For each table.
constexpr std::size_t kFilesAtOnce = 256;

/// Of all that an entry says of its file, so that the file is read once however many manifests agree on it.
Fingerprint FingerprintOfClaims(const DataFile& file) {
  std::string text = fmt::format("{} {} {} {} {}", file.location, file.size, file.record_count, file.spec_id,
                                 iceberg::KeyOf(file.partition));
  for (const iceberg::ColumnMetrics& m : file.metrics) {
    fmt::format_to(std::back_inserter(text), " {} {} {} {} {} {}", m.field_id, m.value_count.value_or(-1),
                   m.null_count.value_or(-1), m.nan_count.value_or(-1), m.lower_bound.value_or(""),
                   m.upper_bound.value_or(""));
  }
  return FingerprintOf(text);
}

bool Covers(const iceberg::PartitionSummary& summary, const iceberg::Literal& value,
            const iceberg::Type& type) {
  if (iceberg::IsNull(value)) return summary.contains_null;
  if (iceberg::IsNan(value)) return summary.contains_nan.value_or(true);
  // Beside a NULL or a NaN, readers take absent bounds to mean that there is no other value.
  if (!summary.lower_bound && !summary.upper_bound)
    return !summary.contains_null && !summary.contains_nan.value_or(false);
  return !(summary.lower_bound &&
           iceberg::Compare(value, DeserializeLiteral(*summary.lower_bound, type)) < 0) &&
         !(summary.upper_bound &&
           iceberg::Compare(value, DeserializeLiteral(*summary.upper_bound, type)) > 0);
}

class TableCheck {
 public:
  TableCheck(storage::ObjectStore& store, engine::Database* database, const iceberg::TableVersion& version,
             const VerificationRequest& request, VerificationReport& report)
      : store_(store), version_(version), table_(version.metadata), request_(request), report_(report) {
    if (!request.quick) query_reader_.emplace(*database, store);
  }

  Problems Run() && {
    for (const std::string& fault : FindContradictions(table_)) Fault(version_.metadata_location, fault);
    for (const Snapshot& snapshot : table_.snapshots) {
      ++report_.snapshots;
      Attempt(snapshot.manifest_list.empty() ? version_.metadata_location : snapshot.manifest_list,
              [&] { CheckSnapshot(snapshot); });
    }
    return std::move(problems_);
  }

 private:
  void Fault(const std::string& file, std::string cause) {
    const std::scoped_lock lock(mutex_);
    if (problems_.size() <= kMaxProblems) problems_.emplace(table_.Resolve(file), std::move(cause));
  }

  /// Turns a failure into a problem with `file`.
  void Attempt(const std::string& file, const std::function<void()>& check) {
    if (request_.cancel != nullptr) request_.cancel->ThrowIfCancelled();
    try {
      check();
    } catch (const Error& error) {
      if (error.code() == ErrorCode::kCancelled) throw;
      std::string_view cause = error.what();
      const std::string named = "cannot read '" + table_.Resolve(file) + "': ";
      if (cause.starts_with(named)) cause.remove_prefix(named.size());
      Fault(file, error.code() == ErrorCode::kNotFound ? "it is missing" : std::string(cause));
    }
  }

  /// Neighbouring snapshots share most manifests, so only the difference is counted.
  void CheckSnapshot(const Snapshot& snapshot) {
    std::vector<ManifestFile> manifests = ReadManifestList(store_, table_, snapshot);
    Attempt(snapshot.manifest_list, [&] { RequireTotals(snapshot, manifests); });
    // Data first, so that delete files find the rows that they name.
    std::ranges::stable_sort(manifests, {}, &ManifestFile::holds_deletes);
    std::set<std::string> keys;
    for (const ManifestFile& manifest : manifests) {
      if (!keys.insert(KeyOf(manifest)).second)
        Fault(snapshot.manifest_list, fmt::format("it lists '{}' twice", manifest.location));
      if (manifest.sequence_number > snapshot.sequence_number)
        Fault(snapshot.manifest_list,
              fmt::format("it lists '{}' with a later sequence number than its own", manifest.location));
    }
    std::erase_if(manifests_, [&](const auto& listed) {
      if (keys.contains(listed.first)) return false;
      for (const Fingerprint file : listed.second) {
        if (--files_[file].listings == 0) files_.erase(file);
      }
      return true;
    });
    for (const ManifestFile& manifest : manifests) {
      const auto [listed, is_new] = manifests_.try_emplace(KeyOf(manifest));
      if (is_new) Attempt(manifest.location, [&] { CheckManifest(snapshot, manifest, listed->second); });
    }
  }

  /// All that a list says of a manifest, so that one that says otherwise has it checked again.
  static std::string KeyOf(const ManifestFile& m) {
    std::string key =
        fmt::format("{} {} {} {} {} {} {} {} {}", m.location, m.length, m.spec_id, m.sequence_number,
                    m.min_sequence_number, m.files.live(), m.files.deleted, m.rows.live(), m.rows.deleted);
    for (const iceberg::PartitionSummary& s : m.partitions)
      key +=
          fmt::format(" {} {} {}", s.contains_null, s.lower_bound.value_or(""), s.upper_bound.value_or(""));
    return key;
  }

  void CheckManifest(const Snapshot& snapshot, const ManifestFile& manifest,
                     std::vector<Fingerprint>& listed) {
    const std::string bytes = store_.Read(table_.Resolve(manifest.location));
    if (std::ssize(bytes) != manifest.length && table_.base_folder.empty())
      Fault(manifest.location,
            fmt::format("it has {} bytes, and the manifest list says {}", bytes.size(), manifest.length));
    const iceberg::PartitionSpec& spec = table_.SpecById(manifest.spec_id);
    const std::vector<iceberg::Type> types = table_.PartitionTypes(spec);
    ManifestFile counted;
    std::vector<ManifestEntry> unchecked;
    ParseManifest(bytes, spec, manifest, iceberg::MetricsChoice::All(), [&](ManifestEntry& entry) {
      counted.Count(entry);
      if (entry.status == EntryStatus::kDeleted) return;
      CheckEntry(manifest, types, entry);
      const DataFile& file = entry.file;
      Listed& known = files_[listed.emplace_back(FingerprintOf(file.location))];
      known.rows = file.record_count;
      if (++known.listings > 1) Fault(file.location, "a snapshot lists it twice");
      if (!checked_.insert(FingerprintOfClaims(file)).second) return;
      unchecked.push_back(std::move(entry));
      if (unchecked.size() == kFilesAtOnce) CheckFiles(snapshot, std::exchange(unchecked, {}));
    });
    CheckFiles(snapshot, unchecked);
    if (counted.files != manifest.files || counted.rows != manifest.rows)
      Fault(manifest.location, "it holds other numbers of files or rows than the manifest list counts");
  }

  void CheckEntry(const ManifestFile& manifest, const std::vector<iceberg::Type>& types,
                  const ManifestEntry& entry) {
    if (entry.sequence_number > manifest.sequence_number ||
        entry.sequence_number < manifest.min_sequence_number)
      Fault(manifest.location, "it has sequence numbers outside the manifest list's range");
    for (std::size_t i = 0; i < std::min(types.size(), manifest.partitions.size()); ++i) {
      if (!Covers(manifest.partitions[i], entry.file.partition[i], types[i]))
        Fault(manifest.location, "it has partitions outside the manifest list's range");
    }
  }

  void CheckFiles(const Snapshot& snapshot, const std::vector<ManifestEntry>& entries) {
    for (const ManifestEntry& entry : entries) {
      ++report_.files;
      report_.bytes += entry.file.size;
    }
    iceberg::ReadInParallel(table_.location, entries.size(), [&](std::size_t i) {
      Attempt(entries[i].file.location, [&] { CheckFile(snapshot, entries[i]); });
    });
    if (query_reader_) CheckOpening(entries);
  }

  /// All at once, and one by one only to name those that fail.
  void CheckOpening(const std::vector<ManifestEntry>& entries) {
    std::vector<DataFile> files;
    for (const ManifestEntry& entry : entries) {
      if (entry.file.content == iceberg::FileContent::kData && !HasFault(entry.file))
        files.push_back(entry.file);
    }
    if (files.empty() || query_reader_->CanOpen(table_, files)) return;
    for (const DataFile& file : files) {
      if (!query_reader_->CanOpen(table_, {file})) Fault(file.location, "queries cannot open it");
    }
  }

  bool HasFault(const DataFile& file) const {
    const std::string location = table_.Resolve(file.location);
    const auto first = problems_.lower_bound({location, ""});
    return first != problems_.end() && first->first == location;
  }

  void CheckFile(const Snapshot& snapshot, const ManifestEntry& entry) {
    const DataFile& file = entry.file;
    const std::string location = table_.Resolve(file.location);
    const std::optional<storage::ObjectInfo> object = store_.Stat(location);
    if (!object || object->is_folder) return Fault(file.location, "it is missing");
    if (file.format != "PARQUET")
      return Fault(file.location, "it is " + file.format + ", and only Parquet can be read");
    if (object->size != file.size) {
      if (table_.SureSize(file))
        return Fault(file.location,
                     fmt::format("it has {} bytes, and its manifest says {}", object->size, file.size));
      RequireFooter(store_, location);  // Queries do not take another writer's word for the size either.
    }
    if (request_.quick) return;
    for (std::string& fault : CheckContents(store_, table_, file, request_.cancel))
      Fault(file.location, std::move(fault));
    if (file.content == iceberg::FileContent::kPositionDeletes)
      CheckPositions(file, entry.snapshot_id == snapshot.id && WrittenByTarn(snapshot));
  }

  /// A delete file may outlive a data file that it names, but not in the snapshot that we wrote it for.
  void CheckPositions(const DataFile& file, bool just_added) {
    std::int64_t unreal = 0;
    ReadLeaves(store_, table_, file, std::array{iceberg::kDeletedPathId, iceberg::kDeletedPositionId},
               [&](std::span<const iceberg::Literal> row) {
                 const auto* path = std::get_if<std::string>(row.data());
                 const auto* position = std::get_if<std::int64_t>(&row[1]);
                 if (path == nullptr || position == nullptr || *position < 0) {
                   ++unreal;
                 } else if (const auto target = files_.find(FingerprintOf(*path)); target != files_.end()) {
                   unreal += *position >= target->second.rows ? 1 : 0;
                 } else {
                   unreal += just_added ? 1 : 0;
                 }
               });
    if (unreal > 0) Fault(file.location, fmt::format("{} of its positions name no row of the table", unreal));
  }

  struct Listed {
    std::int64_t rows = 0;
    int listings = 0;
  };

  storage::ObjectStore& store_;
  const iceberg::TableVersion& version_;
  const iceberg::TableMetadata& table_;
  const VerificationRequest& request_;
  VerificationReport& report_;
  std::optional<QueryReader> query_reader_;
  /// Both are of the snapshot in hand.
  std::map<std::string, std::vector<Fingerprint>> manifests_;
  std::unordered_map<Fingerprint, Listed> files_;
  std::unordered_set<Fingerprint> checked_;
  std::mutex mutex_;
  Problems problems_;
};

/// A catalog from an old backup agrees with itself and with its tables. Only their folders show what it
/// lacks.
Problems CheckForOtherWriters(const catalog::Warehouse& warehouse, const catalog::TableName& name,
                              const iceberg::TableMetadata& table, const CancelToken* cancel) {
  storage::ObjectStore& store = warehouse.store();
  NormalForms forms(store);
  const std::string folder = iceberg::MetadataLocation(table, "");
  Problems problems;
  try {
    std::set<std::string> listed;
    store.Walk(folder, [&](const storage::ObjectInfo& file) {
      if (IsMetadataFile(file.location)) listed.insert(forms.Of(file.location));
    });
    const std::optional<iceberg::TableVersion> current = warehouse.Load(name);
    if (!current || current->metadata.uuid != table.uuid) return {};
    for (const StrayVersion& stray : FindStrayVersions(store, forms, *current, std::move(listed), cancel))
      problems.emplace(stray.location, fmt::format("it is {}", stray.what));
  } catch (const Error& error) {
    if (error.code() == ErrorCode::kCancelled) throw;
    problems.emplace(folder, error.what());
  }
  return problems;
}

}  // namespace

void VerifyTable(const catalog::Warehouse& warehouse, engine::Database* database,
                 const catalog::TableRecord& record, const catalog::Integrity& integrity,
                 const VerificationRequest& request, VerificationReport& report) {
  const auto fault = [&](const std::string& file, const std::string& cause) {
    report.problems.push_back({record.name.ToString(), file, cause});
  };
  const auto lease = warehouse.catalog().leases().Take();
  std::optional<iceberg::TableVersion> version;
  try {
    version = warehouse.Load(record.name);
  } catch (const Error& error) {
    ++report.tables;
    return fault(record.metadata_location,
                 error.code() == ErrorCode::kNotFound ? "it is missing" : error.what());
  }
  if (!version) return;
  ++report.tables;
  const iceberg::TableMetadata& table = version->metadata;
  const auto ledger = integrity.ledger_sequences.find(table.uuid);
  if (ledger != integrity.ledger_sequences.end() && ledger->second > table.last_sequence_number) {
    fault(version->metadata_location,
          fmt::format("the ledger has inputs up to commit {}, and the table only commits up to {}, so ingest "
                      "would skip inputs that are not stored",
                      ledger->second, table.last_sequence_number));
  }
  Problems problems = TableCheck(warehouse.store(), database, *version, request, report).Run();
  // The index cannot be judged by a table that is itself at fault.
  if (problems.empty()) {
    const index::Depth depth = request.quick ? index::Depth::kDirectories : index::Depth::kData;
    for (Problem& problem : FindIndexProblems(warehouse.store(), record, table, depth, request.cancel))
      problems.emplace(std::move(problem.file), std::move(problem.cause));
  }
  if (record.managed()) problems.merge(CheckForOtherWriters(warehouse, record.name, table, request.cancel));
  if (problems.empty()) return;
  // DROP TABLE waits for no lease.
  const auto standing = warehouse.catalog().FindTable(record.name);
  if (!standing || standing->uuid != table.uuid) return;
  for (const auto& [file, cause] : problems) fault(file, cause);
  if (problems.size() > kMaxProblems) fault("", "there may be more problems than these");
}

}  // namespace tarn::upkeep
