#include "query/erase/raw_records.h"

#include <algorithm>
#include <map>
#include <ranges>

#include "base/text.h"
#include "catalog/raw_zone.h"
#include "ingest/definition/source_library.h"
#include "ingest/pipeline/log_table.h"
#include "ingest/push/raw_file.h"
#include "ingest/push/raw_zone.h"
#include "ingest/push/record_sieve.h"
#include "query/erase/condition.h"
#include "query/erase/origins.h"
#include "storage/file_names.h"

namespace tarn::query {
namespace {

using upkeep::ErasureItem;
using upkeep::ErasureStatus;
using Match = upkeep::Mentions::Match;

/// One source's folder.
class SourceArchive {
 public:
  SourceArchive(const upkeep::Erasure& erasure, const ErasureCondition& condition, const Limits& limits,
                const std::string& source)
      : erasure_(erasure),
        source_(ingest::SourceLibrary(erasure.warehouse.sources_folder()).Load(source)),
        related_(erasure.sources.contains(source)),
        moved_(related_ && DoubtsOf(erasure.warehouse, source, condition.columns()).moved),
        sieve_(source_, limits, erasure.warehouse.catalog()) {
    const iceberg::Schema schema = ingest::ColumnsOfSource(erasure.warehouse, source);
    const auto has = [&](const iceberg::ColumnPath& path) { return FindColumn(schema, path) != nullptr; };
    const bool testable = std::ranges::all_of(condition.columns(), has);
    const bool exact = related_ && condition.AsEqualities(schema).has_value();
    events_in_doubt_ = moved_ || ((related_ || testable) && !exact);
  }

  void Purge(const storage::ObjectInfo& object, const std::vector<std::string>& trails) {
    ingest::RawFile file;
    try {
      file = ingest::ReadRawFile(erasure_.warehouse.store(), object);
    } catch (const Error& error) {
      if (error.code() != ErrorCode::kNotFound && error.code() != ErrorCode::kInvalidInput) throw;
      damaged_ += error.code() == ErrorCode::kInvalidInput ? 1 : 0;
      return;
    }
    const std::int64_t before = removed_;
    std::vector<const ingest::Parcel*> parcels;
    for (ingest::Parcel& parcel : file.parcels) {
      erasure_.CheckCancelled();
      auto sifted =
          sieve_.Sift(parcel, [&](std::string_view record, bool event) { return Takes(record, event); });
      removed_ += sifted.removed;
      if (sifted.removed > 0) parcel = std::move(sifted.rest);
      if (!parcel.messages.empty()) parcels.push_back(&parcel);
    }
    if (removed_ == before) return;
    ++rewritten_;
    storage::ObjectStore& store = erasure_.warehouse.store();
    // A file on disk is from before the database asked for what only a bucket can do.
    const storage::WriteOptions options = storage::IsRemote(object.location)
                                              ? erasure_.warehouse.WriteOptionsOf("logs")
                                              : storage::WriteOptions();
    // First, or a kill would leave hashes of records that the next run no longer finds.
    const std::vector<std::string_view> left = RecordsOf(parcels);
    for (const std::string& trail : trails) ingest::PruneTrail(store, trail, options, left);
    const auto copy = StageRawFile(store, object.location, options, file.id, parcels);
    // It may have expired meanwhile.
    if (store.Stat(object.location)) copy->Commit();
  }

  void Report(std::vector<ErasureItem>& items) const {
    const auto add = [&](ErasureStatus status, std::int64_t rows, std::int64_t files,
                         const std::string& detail) {
      items.push_back({"raw", source_.name, status, rows, files, detail});
    };
    add(ErasureStatus::kDone, removed_, rewritten_,
        Counted(removed_, "record") + " in " + Counted(rewritten_, "file"));
    if (doubtful_ > 0) {
      add(ErasureStatus::kOutOfReach, doubtful_, 0,
          Counted(doubtful_, "record") + " with the values, but like no erased row; " + Advice());
    } else if (events_in_doubt_ && erasure_.mentions.empty()) {
      add(ErasureStatus::kOutOfReach, 0, 0,
          "records that meet the condition, if their rows had left the table before");
    }
    if (damaged_ > 0) add(ErasureStatus::kOutOfReach, 0, damaged_, Counted(damaged_, "damaged file"));
  }

 private:
  const char* Advice() const {
    if (moved_) return "a tested column was once made from other fields, so erase under that definition too";
    return related_ ? "a condition of = and IN alone takes all that match"
                    : "its table was not among those erased from";
  }

  std::vector<std::string_view> RecordsOf(const std::vector<const ingest::Parcel*>& parcels) {
    std::vector<std::string_view> records;
    for (const ingest::Parcel* parcel : parcels) {
      sieve_.Sift(*parcel, [&](std::string_view record, bool /*event*/) {
        records.push_back(record);
        return false;
      });
    }
    return records;
  }

  /// What has no columns goes by its values, as in quarantine.
  bool Takes(std::string_view record, bool event) {
    if (event && !events_in_doubt_) return false;
    const Match match = erasure_.mentions.Enough(record, related_);
    if (!event && match == Match::kYes) return true;
    doubtful_ += match == Match::kNo ? 0 : 1;
    return false;
  }

  const upkeep::Erasure& erasure_;
  const ingest::SourceDefinition source_;
  const bool related_;
  const bool moved_;
  ingest::RecordSieve sieve_;
  /// The suppression list has only the rows that were found, and the archive may have others that match.
  bool events_in_doubt_ = false;
  std::int64_t removed_ = 0;
  std::int64_t rewritten_ = 0;
  std::int64_t doubtful_ = 0;
  std::int64_t damaged_ = 0;
};

class RawRecords final : public upkeep::ErasableStore {
 public:
  RawRecords(const upkeep::Erasure& erasure, const ErasureCondition& condition, const Limits& limits)
      : erasure_(erasure), condition_(condition), limits_(limits) {}

  void Survey() override {
    if (erasure_.request.confirmed) return;
    Walk([&](const std::string& source, const storage::ObjectInfo& /*file*/) { ++files_[source]; });
  }

  /// The list is whole, and every writer knows it, only once the passes are over.
  bool Erase() override { return false; }

  void Purge() override {
    Walk([&](const std::string& source, const storage::ObjectInfo& file) {
      archives_.try_emplace(source, erasure_, condition_, limits_, source)
          .first->second.Purge(file, trails_[ingest::RawFileName::Parse(file.location).value().Id()]);
    });
  }

  void Report(std::vector<ErasureItem>& items) const override {
    for (const auto& [source, files] : files_)
      items.push_back({"raw", source, ErasureStatus::kDue, 0, files,
                       Counted(files, "file") + " to search for the same records"});
    for (const SourceArchive& archive : std::views::values(archives_)) archive.Report(items);
    if (strays_ > 0)
      items.push_back({"raw", "", ErasureStatus::kOutOfReach, 0, strays_,
                       Counted(strays_, "file") +
                           " that others put in the raw zone, or whose source has no valid definition"});
    for (const std::string& zone : unreachable_)
      items.push_back({"raw", "", ErasureStatus::kOutOfReach, 0, 0,
                       "the earlier raw zone " + zone + " is gone, or cannot be read from here"});
  }

 private:
  using Visit = std::function<void(const std::string& source, const storage::ObjectInfo&)>;

  void Walk(const Visit& visit) {
    const std::vector<std::string> zones = catalog::AllRawZones(erasure_.warehouse);
    for (const std::string& zone : zones) {
      if (zone == zones.front() || IsInReach(zone)) {
        WalkZone(zone, visit);
      } else {
        unreachable_.push_back(zone);
      }
    }
  }

  /// An earlier zone may be on another machine's disk, or in a bucket that is no longer ours.
  bool IsInReach(const std::string& zone) const {
    storage::ObjectStore& store = erasure_.warehouse.store();
    try {
      if (!storage::IsRemote(zone)) return store.Stat(zone).has_value();
      // Unlike Stat(), this tells a prefix whose files have all expired from a bucket that is gone.
      store.Walk(zone, [&](const storage::ObjectInfo& /*file*/) { erasure_.CheckCancelled(); });
      return true;
    } catch (const Error& error) {
      if (error.code() != ErrorCode::kNotFound && error.code() != ErrorCode::kPermissionDenied) throw;
      return false;
    }
  }

  void WalkZone(const std::string& zone, const Visit& visit) {
    storage::ObjectStore& store = erasure_.warehouse.store();
    std::map<std::string, bool> is_source;
    // A folder that is read while files in it are replaced may give them twice, or not at all.
    std::vector<storage::ObjectInfo> files;
    store.Walk(zone, [&](storage::ObjectInfo file) {
      erasure_.CheckCancelled();
      if (const std::optional<std::string> id = ingest::RawFileOfTrail(file.location)) {
        trails_[*id].push_back(std::move(file.location));
      } else {
        files.push_back(std::move(file));
      }
    });
    for (const storage::ObjectInfo& file : files) {
      const std::string path = file.location.substr(zone.size() + 1);
      const std::string source = path.substr(0, path.find('/'));
      const auto [known, added] = is_source.try_emplace(source);
      if (added) known->second = !ingest::ColumnsOfSource(erasure_.warehouse, source).fields.empty();
      if (storage::IsUnfinishedFile(file.location)) {
        if (erasure_.quiet && file.modified < erasure_.began) store.Remove(file.location);
      } else if (known->second && ingest::RawFileName::Parse(file.location)) {
        visit(source, file);
      } else {
        ++strays_;
      }
    }
  }

  const upkeep::Erasure& erasure_;
  const ErasureCondition& condition_;
  const Limits& limits_;
  std::map<std::string, std::int64_t> files_;  ///< In a preview, by source.
  std::map<std::string, SourceArchive> archives_;
  std::map<std::string, std::vector<std::string>> trails_;  ///< By raw file.
  std::int64_t strays_ = 0;
  std::vector<std::string> unreachable_;
};

}  // namespace

std::unique_ptr<upkeep::ErasableStore> RawRecordStore(upkeep::Erasure& erasure,
                                                      const ErasureCondition& condition,
                                                      const Limits& limits) {
  return std::make_unique<RawRecords>(erasure, condition, limits);
}

}  // namespace tarn::query
