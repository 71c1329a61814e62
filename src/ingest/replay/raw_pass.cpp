#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <ranges>
#include <unordered_map>

#include "base/text.h"
#include "catalog/raw_zone.h"
#include "ingest/push/parcel_frames.h"
#include "ingest/push/raw_file.h"
#include "ingest/push/raw_zone.h"
#include "ingest/replay/passes.h"
#include "ingest/replay/rerun.h"
#include "ingest/replay/row_finder.h"
#include "ingest/summary.h"

namespace tarn::ingest {
namespace {

constexpr std::size_t kMostFilesInCommit = 1000;

struct ListedFile {
  RawFileName name;
  storage::ObjectInfo object;
};

/// Why a replay leaves events as they are.
enum class Obstacle : std::uint8_t { kRowGone, kUnreadable, kNotFramed, kNoTrail, kOtherTable };

using Obstacles = std::map<Obstacle, std::int64_t>;

const char* Explain(Obstacle obstacle) {
  switch (obstacle) {
    case Obstacle::kRowGone:
      return "not brought back, because the row was deleted or changed after it was stored";
    case Obstacle::kUnreadable:
      return "left as before, because the present definition would send the record to quarantine";
    case Obstacle::kNotFramed:
      return "left as before, because the present format or limits cut the logs into other records";
    case Obstacle::kNoTrail:
      return "not replayed, because nothing records which rows they became; to map them anew, rename the "
             "table "
             "and ingest the raw zone's folder";
    default:
      return "not replayed, because they were archived before a DROP TABLE or a rollback, and the original "
             "files may have been ingested since; ingest those files or, if they are gone, the raw zone's "
             "folder";
  }
}

std::vector<ListedFile> ListRawFiles(const Replayer& replayer) {
  std::vector<ListedFile> files;
  for (const std::string& zone : catalog::AllRawZones(replayer.warehouse)) {
    replayer.warehouse.store().Walk(zone + "/" + replayer.source.name, [&](storage::ObjectInfo object) {
      replayer.CheckCancelled();
      if (auto name = RawFileName::Parse(object.location))
        files.push_back({std::move(*name), std::move(object)});
    });
  }
  const auto id = [](const ListedFile& file) {
    return std::tie(file.name.time, file.name.writer, file.name.number);
  };
  std::ranges::sort(files, {}, id);
  // A zone may have been copied to its successor.
  files.erase(std::ranges::unique(files, {}, id).begin(), files.end());
  return files;
}

/// Some raw files, and one try at the commit that replays them.
class RawBatch {
 public:
  RawBatch(Replayer& replayer, RowFinder& finder)
      : replayer_(replayer),
        request_(replayer.request),
        finder_(finder),
        attempt_(replayer, /*create=*/true) {}

  bool full() const { return size_ >= replayer_.batch_size() || files_.size() >= kMostFilesInCommit; }

  void Add(const ListedFile& listed) {
    catalog::Catalog& catalog = replayer_.warehouse.catalog();
    const std::string& uuid = attempt_.table.metadata.uuid;
    const std::string id = listed.name.Id();
    // In this order, a file whose commit comes in between is never taken for one that the table lacks.
    if (IsUncommitted(catalog, uuid, listed.name)) return;
    const bool taken = !catalog.FindMarks(uuid, MarkOf(id).head).empty();
    std::optional<Trail> trail = FindTrail(replayer_.warehouse, uuid, id);
    const auto concerns = [&](const TrailEntry& entry) { return entry.fate == kLeftOut || IsWanted(entry); };
    if (trail && std::ranges::none_of(trail->entries, concerns)) return;
    std::optional<RawFile> content = Read(listed);
    if (!content) return;

    File& file =
        files_.emplace_back(File{.name = listed.name, .content = std::move(*content), .taken = taken});
    file.lacking = !taken && !listed.name.archived();
    const std::string& location = listed.object.location;
    file.trail = trail ? std::move(*trail)
                       : Trail{id, replayer_.warehouse.OwnSpelling(location.substr(0, location.rfind('/')))};
    FindRecords(file);
  }

  /// False if another writer was first.
  bool Run() {
    if (records_.empty()) return true;
    FindRows();
    const std::set<RecordPlace> changed = Rehearse();
    if (changed.empty()) return true;
    const Removal leaving = RowsOf(changed);
    Rerun rerun(replayer_, attempt_, {inputs_, &changed, &leaving, request_.dry_run});
    for (const Summary& part : rerun.summaries()) AddSummary(part, summary_);
    if (request_.dry_run) return true;
    rerun.NoteInserted(std::ranges::count_if(rerun.outcomes(), [&](const auto& outcome) {
      return IsRow(outcome.second.fate) && !records_.at(outcome.first).row;
    }));
    RecordTrails(rerun);
    return rerun.Commit({});
  }

  void Report(Obstacles& obstacles) const {
    AddSummary(summary_, replayer_.summary);
    for (const auto& [obstacle, count] : obstacles_) obstacles[obstacle] += count;
  }

 private:
  struct File {
    RawFileName name;
    RawFile content;
    Trail trail;
    bool taken = false;
    /// It has pushed logs that this table never took.
    bool lacking = false;
    /// Its unknown records may be pieces of a quarantined one.
    bool cut_otherwise = false;
  };

  struct Record {
    File* file;
    /// In the file's trail, if that knows it.
    std::optional<std::size_t> entry;
    std::optional<RowFinder::Row> row;

    std::optional<Fate> fate() const {
      return entry ? std::optional(file->trail.entries[*entry].fate) : std::nullopt;
    }
  };

  catalog::LedgerMark MarkOf(const std::string& id) const {
    return RawFileMark(attempt_.table.metadata.uuid, id, replayer_.options.limits.record_size);
  }

  bool IsWanted(const TrailEntry& entry) const { return IsRow(entry.fate) && request_.Covers(entry.ts); }

  std::optional<RawFile> Read(const ListedFile& listed) {
    try {
      // An erasure may have changed its size.
      const std::optional<storage::ObjectInfo> object =
          replayer_.warehouse.store().Stat(listed.object.location);
      if (!object) return std::nullopt;
      ++summary_.files;
      return ReadRawFile(replayer_.warehouse.store(), *object);
    } catch (const Error& error) {
      if (error.code() != ErrorCode::kNotFound && error.code() != ErrorCode::kInvalidInput) throw;
      ++summary_.failed_files;
      summary_.failures.push_back({"the raw file " + listed.name.Id(), error.what()});
      return std::nullopt;
    }
  }

  /// Pairs each record with an entry of its own.
  void FindRecords(File& file) {
    std::vector<TrailEntry>& entries = file.trail.entries;
    std::unordered_multimap<std::uint64_t, std::size_t> unpaired;
    for (std::size_t entry = 0; entry < entries.size(); ++entry)
      unpaired.emplace(entries[entry].record, entry);
    const std::uint64_t seed = SeedOf(attempt_.table.metadata.uuid);
    Layouts layouts(replayer_.source.format, replayer_.columns.fields());
    for (const Parcel& parcel : file.content.parcels) {
      const auto pair = [&](const Frame& frame, std::size_t /*message*/) {
        const std::uint64_t hash =
            HashRecord(parcel.messages.bytes().substr(frame.begin, frame.end - frame.begin), seed);
        Record& record = records_[{inputs_.size(), frame.begin}] = {&file};
        if (file.lacking) {
          record.entry = entries.size();
          entries.push_back({.record = hash});
        } else if (const auto node = unpaired.extract(hash)) {
          record.entry = node.mapped();
        }
      };
      ForEachFrame(parcel, replayer_.source.format, replayer_.options.limits, layouts, /*lenient=*/true,
                   pair);
      inputs_.push_back({&parcel, file.trail.raw_id, file.name.archived(), file.name.time});
      size_ += parcel.messages.size();
    }
    for (const std::size_t entry : std::views::values(unpaired)) {
      if (IsWanted(entries[entry])) Pass(Obstacle::kNotFramed);
      file.cut_otherwise =
          file.cut_otherwise || IsRow(entries[entry].fate) || entries[entry].fate == kQuarantined;
    }
  }

  void FindRows() {
    std::vector<Record*> stored;
    std::vector<HashedRow> wanted;
    for (Record& record : std::views::values(records_)) {
      if (!record.entry) continue;
      const TrailEntry& entry = record.file->trail.entries[*record.entry];
      if (!IsWanted(entry)) continue;
      stored.push_back(&record);
      wanted.push_back({entry.ts, entry.fate});
    }
    const auto rows = finder_.Find(attempt_.table.metadata, wanted);
    for (std::size_t i = 0; i < rows.size(); ++i) {
      stored[i]->row = rows[i];
      if (!rows[i]) Pass(Obstacle::kRowGone);
    }
  }

  Removal RowsOf(const std::set<RecordPlace>& places) const {
    Removal removal;
    for (const RecordPlace& place : places) {
      if (const std::optional<RowFinder::Row>& row = records_.at(place).row)
        removal.Add(row->file->task, row->file->deleted, row->number);
    }
    return removal;
  }

  /// Returns the records of which the present definition makes something else.
  std::set<RecordPlace> Rehearse() {
    std::set<RecordPlace> tried;
    for (const auto& [place, record] : records_) {
      if (record.row || record.fate().value_or(kLeftOut) == kLeftOut) tried.insert(place);
    }
    const Removal leaving = RowsOf(tried);
    const Rerun rerun(replayer_, attempt_, {inputs_, &tried, &leaving});
    std::set<RecordPlace> changed;
    for (const auto& [place, outcome] : rerun.outcomes()) {
      if (Changes(records_.at(place), outcome)) changed.insert(place);
    }
    return changed;
  }

  bool Changes(const Record& record, const TrailEntry& outcome) {
    const File& file = *record.file;
    if (!record.entry) {
      if (IsWanted(outcome) && !file.cut_otherwise)
        Pass(file.taken ? Obstacle::kNoTrail : Obstacle::kOtherTable);
      return false;
    }
    if (!record.row) return IsWanted(outcome) || (file.lacking && !request_.has_range());
    if (outcome.fate == kQuarantined) {
      Pass(Obstacle::kUnreadable);
    } else if (outcome.fate == record.fate()) {
      ++summary_.records;
      ++summary_.duplicates;
    } else {
      return true;
    }
    return false;
  }

  void Pass(Obstacle obstacle) {
    ++obstacles_[obstacle];
    ++summary_.records;
    ++summary_.dropped;
  }

  void RecordTrails(const Rerun& rerun) {
    std::set<File*> touched;
    for (const auto& [place, outcome] : rerun.outcomes()) {
      const Record& record = records_.at(place);
      record.file->trail.entries[record.entry.value()] = outcome;
      touched.insert(record.file);
    }
    for (File* file : touched) {
      if (file->lacking) attempt_.ledger.entries.push_back({MarkOf(file->trail.raw_id)});
      std::erase_if(file->trail.entries, [](const TrailEntry& entry) { return entry.fate == kSuppressed; });
      attempt_.trails.AddTrail(std::move(file->trail), attempt_.table.metadata.write_options,
                               attempt_.ledger);
    }
  }

  Replayer& replayer_;
  const ReplayRequest& request_;
  RowFinder& finder_;
  Attempt attempt_;
  std::deque<File> files_;
  std::vector<Rerun::Input> inputs_;
  std::map<RecordPlace, Record> records_;
  std::size_t size_ = 0;
  Summary summary_;
  Obstacles obstacles_;
};

}  // namespace

void ReplayRawZone(Replayer& replayer) {
  const std::vector<ListedFile> files = ListRawFiles(replayer);
  RowFinder finder(replayer.warehouse.store(), replayer.options.memory / 4);
  Obstacles obstacles;
  for (std::size_t first = 0; first < files.size();) {
    UntilCommitted(replayer, [&] {
      RawBatch batch(replayer, finder);
      std::size_t next = first;
      for (; next < files.size() && !batch.full(); ++next) {
        replayer.CheckCancelled();
        batch.Add(files[next]);
      }
      if (!batch.Run()) return false;
      batch.Report(obstacles);
      first = next;
      return true;
    });
  }
  Summary& summary = replayer.summary;
  for (const auto& [obstacle, count] : obstacles) {
    (obstacle == Obstacle::kRowGone ? summary.warnings : summary.failures)
        .push_back({summary.table, fmt::format("{} {}", Counted(count, "event"), Explain(obstacle))});
  }
}

}  // namespace tarn::ingest
