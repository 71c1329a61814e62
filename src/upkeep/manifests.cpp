#include "upkeep/manifests.h"

#include <fmt/format.h>

#include <algorithm>
#include <mutex>
#include <set>
#include <tuple>

#include "base/uuid.h"
#include "iceberg/manifest_list.h"
#include "iceberg/manifest_reader.h"
#include "iceberg/manifest_writer.h"
#include "iceberg/metadata_file.h"
#include "iceberg/parallel_reads.h"
#include "iceberg/snapshot_summary.h"
#include "iceberg/stored_file.h"
#include "storage/scratch_file.h"

namespace tarn::upkeep {
namespace {

using iceberg::EntryStatus;
using iceberg::ManifestFile;
using iceberg::TableMetadata;
using iceberg::TableVersion;

/// The live entries of some manifests, by partition. Their metrics, which are nearly all of them, wait on
/// disk.
class SortedEntries {
 public:
  SortedEntries(storage::ObjectStore& store, const TableMetadata& table, const std::vector<ManifestFile>& run,
                const std::filesystem::path& scratch_folder, const CancelToken* cancel)
      : types_(table.PartitionTypes(table.SpecById(run.front().spec_id))), scratch_(scratch_folder) {
    std::mutex mutex;
    iceberg::ReadInParallel(table.location, run.size(), [&](std::size_t i) {
      if (cancel != nullptr) cancel->ThrowIfCancelled();
      ReadManifest(store, table, run[i], iceberg::MetricsChoice::All(), [&](iceberg::ManifestEntry& entry) {
        if (entry.status == EntryStatus::kDeleted) return;
        entry.status = EntryStatus::kExisting;
        iceberg::EncodedEntry encoded(std::move(entry), types_);
        const std::scoped_lock lock(mutex);
        const std::string_view bytes = encoded.record.bytes();
        entries_.push_back({std::move(encoded.entry.file.partition),
                            encoded.entry.sequence_number.value_or(0), encoded.entry.file.record_count,
                            scratch_.Append(bytes), bytes.size()});
      });
    });
    std::ranges::sort(entries_, [](const Entry& a, const Entry& b) {
      if (std::ranges::lexicographical_compare(a.partition, b.partition, iceberg::Precedes)) return true;
      if (std::ranges::lexicographical_compare(b.partition, a.partition, iceberg::Precedes)) return false;
      return std::tie(a.sequence_number, a.offset) < std::tie(b.sequence_number, b.offset);
    });
  }

  bool done() const { return next_ == entries_.size(); }

  iceberg::EncodedEntry Next() {
    Entry& entry = entries_[next_++];
    iceberg::EncodedEntry encoded(
        {.status = EntryStatus::kExisting,
         .sequence_number = entry.sequence_number,
         .file = {.partition = std::move(entry.partition), .record_count = entry.record_count}},
        types_);
    std::string bytes(entry.size, '\0');
    scratch_.Read(entry.offset, bytes);
    encoded.record = {};
    encoded.record.Raw(bytes);
    return encoded;
  }

 private:
  /// What a manifest's writer sums up, and where the whole entry is.
  struct Entry {
    std::vector<iceberg::Literal> partition;
    std::int64_t sequence_number;
    std::int64_t record_count;
    std::int64_t offset;
    std::size_t size;
  };

  std::vector<iceberg::Type> types_;
  storage::ScratchFile scratch_;
  std::vector<Entry> entries_;
  std::size_t next_ = 0;
};

class ManifestRewrite final : public iceberg::TableUpdate {
 public:
  ManifestRewrite(storage::ObjectStore& store, const CancelToken* cancel,
                  std::filesystem::path scratch_folder)
      : store_(store), cancel_(cancel), scratch_folder_(std::move(scratch_folder)) {}
  ~ManifestRewrite() override {
    if (maybe_published_) return;
    iceberg::RemoveUnused(store_, attempt_files_);
    iceberg::RemoveUnused(store_, written_files_);
  }
  ManifestRewrite(const ManifestRewrite&) = delete;
  ManifestRewrite& operator=(const ManifestRewrite&) = delete;

  const ManifestReport& report() const { return report_; }

  TableVersion Prepare(const TableVersion& base) override {
    const iceberg::Snapshot* parent = base.metadata.current_snapshot();
    std::vector<ManifestFile> list;
    if (parent != nullptr) {
      list = ReadManifestList(store_, base.metadata, *parent);
      RequireTotals(*parent, list);  // The new totals would hide a loss.
    }
    report_ = {.manifests_before = std::ssize(list), .manifests_after = std::ssize(list)};

    // An earlier attempt's work stands unless another writer has replaced one of the same manifests.
    const auto is_replaced = [&](const ManifestFile& manifest) {
      return replaced_.contains(manifest.location);
    };
    if (replaced_.empty() || std::ranges::count_if(list, is_replaced) != std::ssize(replaced_))
      Rewrite(base.metadata, list);
    if (replaced_.empty()) return base;

    std::erase_if(list, is_replaced);
    TableVersion next = WriteSnapshot(base, *parent, std::move(list));
    maybe_published_ = true;
    return next;
  }

  void Settle(iceberg::CommitOutcome outcome) noexcept override {
    const bool committed = outcome == iceberg::CommitOutcome::kCommitted;
    iceberg::RemoveUnused(store_, committed ? expired_files_ : attempt_files_);
    attempt_files_.clear();
    expired_files_.clear();
    maybe_published_ = committed;
  }

 private:
  void Rewrite(const TableMetadata& table, const std::vector<ManifestFile>& list) {
    iceberg::RemoveUnused(store_, std::exchange(written_files_, {}));
    written_.clear();
    replaced_.clear();
    const std::string name = NewUuid();
    const iceberg::ManifestLimits limits(table);
    for (const std::vector<ManifestFile>& run : PlanManifests(table, list).runs) {
      for (const ManifestFile& manifest : run) replaced_.insert(manifest.location);
      for (SortedEntries entries(store_, table, run, scratch_folder_, cancel_); !entries.done();) {
        if (cancel_ != nullptr) cancel_->ThrowIfCancelled();
        iceberg::ManifestWriter writer(table, run.front().spec_id, run.front().holds_deletes);
        do {
          writer.Add(entries.Next());
        } while (!entries.done() && !writer.Reaches(limits));
        written_files_.push_back(MetadataLocation(table, fmt::format("{}-m{}.avro", name, written_.size())));
        written_.push_back(writer.Write(store_, written_files_.back()));
      }
    }
  }

  TableVersion WriteSnapshot(const TableVersion& base, const iceberg::Snapshot& parent,
                             std::vector<ManifestFile> list) {
    iceberg::Snapshot snapshot{
        .id = NewRandomId(),
        .parent_id = parent.id,
        .sequence_number = base.metadata.last_sequence_number + 1,
        .timestamp_ms = std::max(Now() / kMicrosPerMilli, base.metadata.last_updated_ms + 1),
        .summary = {{"operation", "replace"},
                    {"engine-name", std::string(iceberg::kEngineName)},
                    {"manifests-created", std::to_string(written_.size())},
                    {"manifests-kept", std::to_string(list.size())},
                    {"manifests-replaced", std::to_string(replaced_.size())}},
        .schema_id = base.metadata.current_schema_id};
    // Newest first, as in every list.
    for (ManifestFile& manifest : std::vector(written_.rbegin(), written_.rend())) {
      AssignToSnapshot(manifest, snapshot);
      list.push_back(std::move(manifest));
    }
    // Readers hold our lists to these, and another writer's may be wrong.
    snapshot.summary.merge(TotalsOf(list));
    for (const auto& [key, value] : parent.summary) {
      if (key.starts_with("total-")) snapshot.summary.try_emplace(key, value);
    }
    report_.manifests_after = std::ssize(list);
    report_.manifests_rewritten = std::ssize(replaced_);

    snapshot.manifest_list =
        MetadataLocation(base.metadata, fmt::format("snap-{}-1-{}.avro", snapshot.id, NewUuid()));
    store_.Write(attempt_files_.emplace_back(snapshot.manifest_list), SerializeManifestList(snapshot, list),
                 base.metadata.write_options);
    TableMetadata metadata = base.metadata;
    AddSnapshot(metadata, std::move(snapshot));
    TableVersion next = WriteTableVersion(store_, std::move(metadata), &base);
    attempt_files_.push_back(next.metadata_location);
    expired_files_ = ExpiredMetadataFiles(base, next);
    return next;
  }

  storage::ObjectStore& store_;
  const CancelToken* cancel_;
  std::filesystem::path scratch_folder_;
  ManifestReport report_;
  std::set<std::string> replaced_;
  std::vector<ManifestFile> written_;
  std::vector<std::string> written_files_;
  std::vector<std::string> attempt_files_;  ///< Of no use if the attempt loses.
  std::vector<std::string> expired_files_;  ///< Of no use if it wins.
  bool maybe_published_ = false;
};

}  // namespace

ManifestReport RewriteManifests(const catalog::Warehouse& warehouse, const catalog::TableName& table,
                                const CancelToken* cancel, const std::filesystem::path& scratch_folder) {
  ManifestRewrite rewrite(warehouse.store(), cancel, scratch_folder);
  static_cast<void>(warehouse.Commit({{table, &rewrite}}));
  return rewrite.report();
}

}  // namespace tarn::upkeep
