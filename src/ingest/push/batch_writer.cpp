#include "ingest/push/batch_writer.h"
#include "ingest/definition/keep_spec.h"

#include <fmt/format.h>

#include <algorithm>
#include <list>
#include <map>
#include <mutex>
#include <set>

#include "catalog/joint_ledger.h"
#include "ingest/archive/trail_recorder.h"
#include "ingest/definition/source_library.h"
#include "ingest/enrich/enrich.h"
#include "ingest/family/family.h"
#include "ingest/family/parcel_parts.h"
#include "ingest/input/content_hash.h"
#include "ingest/pipeline/index_settings.h"
#include "ingest/pipeline/saved_header.h"
#include "ingest/push/batch_files.h"
#include "ingest/push/raw_zone.h"
#include "ingest/push/record_sieve.h"
#include "ingest/push/stream_place.h"
#include "ingest/summary.h"

namespace tarn::ingest {
namespace {

/// Its checkpoint's value is the parcel's digest, a space, and how many records it had.
constexpr const char* kKeyPrefix = "push-key:";
constexpr int kMostAttempts = 100;

struct Entry {
  const Parcel* parcel = nullptr;
  Delivery* delivery = nullptr;
  bool settled = false;
  /// By table. Null stands for all of the parcel.
  std::map<std::size_t, std::unique_ptr<Parcel>> parts;

  void Fail(const Error& error) {
    delivery->failure = error;
    settled = true;
  }
};

/// What one table is to get of a parcel in one attempt.
struct Portion {
  std::size_t table;
  Entry* entry;
  const Parcel* parcel;
  std::string digest;
  /// Its key shows that the table has it.
  bool repeated = false;
  Summary summary;
};

/// A failure that one parcel of a batch may have caused, before anything was committed.
struct ParcelFault {
  Error error;
};

std::string DigestOf(const Parcel& parcel, const std::string& table_uuid) {
  ContentHash hash(table_uuid);
  hash.Add(parcel.fields + '\n');
  hash.Add(parcel.messages.bytes());
  return hash.Digest();
}

/// A sender must not take the lake's trouble, such as a bucket's refusal, for a fault of its own.
Error AsOutage(const Error& error) {
  if (error.code() == ErrorCode::kCommitUnknown || error.code() == ErrorCode::kCatalog) return error;
  return {ErrorCode::kStorage, error.what(), Hint{error.hint()}};
}

template <typename Work>
auto BlamingParcels(const Work& work) {
  try {
    return work();
  } catch (const Error& error) {
    using enum ErrorCode;
    if (error.code() != kInvalidInput && error.code() != kLimitExceeded && error.code() != kInternal) throw;
    throw ParcelFault{error};
  }
}

/// Only alone is a parcel surely to blame for what cannot be read in it.
bool IsLenient(const Entry& entry, std::size_t batch_size) {
  return batch_size == 1 && !entry.parcel->refusable;
}

std::vector<SourceDefinition> MembersOf(const catalog::Warehouse& warehouse, const SourceDefinition& source) {
  if (source.tables == nullptr) return {source};
  std::vector<SourceDefinition> members;
  for (const std::string& name : TablesOf(source))
    members.push_back(SourceLibrary(warehouse.sources_folder()).Load(name));
  return members;
}

std::vector<IndexSettings> IndexSettingsOf(const catalog::Warehouse& warehouse,
                                           const std::vector<SourceDefinition>& members) {
  std::vector<IndexSettings> settings;
  settings.reserve(members.size());
  for (const SourceDefinition& member : members)
    settings.emplace_back(SourceLibrary(warehouse.sources_folder()), member);
  return settings;
}

/// What a writer keeps for one table from commit to commit.
struct Lane {
  Lane(const catalog::Warehouse& warehouse, const SourceDefinition& member, const Limits& limits)
      : source(member),
        times(source, Mapper::Scope::kTimeOnly),
        columns(source, Mapper::Scope::kAll),
        raw(warehouse, source.name, limits.record_size) {}

  const SourceDefinition& source;
  Mapper times;
  Mapper columns;
  RawZoneWriter raw;
};

/// One table's side of an attempt.
struct Stage {
  Lane& lane;
  TargetTable table;
  catalog::LedgerUpdate ledger{.table_uuid = table.metadata.uuid};
  std::vector<Portion*> portions;
  /// Set if the parcels go to the raw zone.
  std::unique_ptr<TrailRecorder> trail;
  std::string raw_id;
  std::unique_ptr<BatchFiles> files;
};

}  // namespace

struct PushTarget::State {
  const catalog::Warehouse& warehouse;
  const Options& options;
  const SourceDefinition source;
  const bool archive;
  const Mapper mapper{source, Mapper::Scope::kAll};
  const std::vector<std::string> tables = TablesOf(source);
  const std::vector<SourceDefinition> members = MembersOf(warehouse, source);
  const std::vector<IndexSettings> indexes = IndexSettingsOf(warehouse, members);
  /// Writers of one process that raced to commit would only make each other back off.
  std::mutex commit_turn;
};

PushTarget::PushTarget(const catalog::Warehouse& warehouse, const Options& options, SourceDefinition source,
                       bool archive)
    : state_(std::make_unique<State>(warehouse, options, std::move(source), archive)) {
  LogLookupWarnings(state_->source);
}

PushTarget::~PushTarget() = default;

const std::vector<std::string>& PushTarget::tables() const { return state_->tables; }

void PushTarget::CheckFields(const std::string& fields) const {
  if (fields.empty()) return;
  if (fields.find('\n') != std::string::npos)
    throw Error(ErrorCode::kUsage, "the list of fields must be one line");
  if (IsSavedLayout(fields)) throw Error(ErrorCode::kUsage, "the list of fields must be names, not JSON");
  Layouts(state_->source.format, state_->mapper.fields()).Declare(fields);
}

class BatchWriter::Worker {
 public:
  explicit Worker(PushTarget::State& target) : target_(target) {}

  void Settle(std::vector<Entry*> entries) {
    const auto fail_rest = [&](const Error& error) {
      for (Entry* entry : entries) {
        if (!entry->settled) entry->Fail(error);
      }
    };
    try {
      for (int attempt = 0; !entries.empty(); ++attempt) {
        if (attempt == kMostAttempts)
          throw Error(ErrorCode::kCatalog, "other processes kept changing the ledger first");
        Attempt(entries);
        std::erase_if(entries, [](const Entry* entry) { return entry->settled; });
      }
    } catch (const ParcelFault& fault) {
      std::erase_if(entries, [](const Entry* entry) { return entry->settled; });
      if (entries.size() == 1) {
        const bool bad_input = fault.error.code() != ErrorCode::kInternal;
        return fail_rest(bad_input ? Error(ErrorCode::kInvalidInput, fault.error.what()) : fault.error);
      }
      const auto middle = entries.begin() + (std::ssize(entries) / 2);
      Settle({entries.begin(), middle});
      Settle({middle, entries.end()});
    } catch (const Error& error) {
      fail_rest(AsOutage(error));
    } catch (const std::exception& error) {
      fail_rest(Error(ErrorCode::kInternal, error.what()));
    }
  }

 private:
  catalog::Catalog& catalog() const { return target_.warehouse.catalog(); }

  using Stages = std::map<std::size_t, Stage>;

  /// Settles none that it could not commit. Of those with one key or checkpoint, it tries only the first.
  void Attempt(const std::vector<Entry*>& entries) {
    const std::unique_ptr<catalog::Lease> lease = catalog().leases().Take();
    SharedQuarantine quarantine(target_.warehouse, target_.options.tables);
    Stages stages;
    std::list<Portion> portions;
    std::vector<Entry*> batch;
    std::set<std::string_view> keys;
    for (Entry* entry : entries) {
      const Parcel& parcel = *entry->parcel;
      const auto claim = [&](const std::string& key) { return key.empty() || keys.insert(key).second; };
      std::list<Portion> own = Divide(*entry, IsLenient(*entry, entries.size()), stages);
      if (IsNew(*entry, own, stages) && claim(parcel.key) &&
          std::ranges::all_of(parcel.checkpoints, claim, &catalog::Checkpoint::key)) {
        batch.push_back(entry);
        portions.splice(portions.end(), own);
      }
    }
    if (batch.empty()) return;
    for (Portion& portion : portions) {
      if (!portion.repeated) stages.at(portion.table).portions.push_back(&portion);
    }
    std::erase_if(stages, [](const auto& stage) { return stage.second.portions.empty(); });

    std::optional<std::vector<catalog::LedgerUpdate>> ledgers = MoveStreams(batch);
    if (!ledgers) return;
    for (auto& [table, stage] : stages) Fill(stage, quarantine, batch.size());
    if (!Publish(stages, quarantine, std::move(*ledgers), *lease)) return;
    for (const Portion& portion : portions) Deliver(portion);
  }

  std::list<Portion> Divide(Entry& entry, bool lenient, Stages& stages) {
    const Parcel& parcel = *entry.parcel;
    if (entry.parts.empty() && target_.source.tables != nullptr) {
      entry.parts = BlamingParcels([&] {
        return SplitParcel(parcel, target_.source, target_.mapper.fields(), target_.options.limits, lenient);
      });
    }
    // A family's parcel without records needs a table only to move a stream on.
    if (entry.parts.empty() && (target_.source.tables == nullptr || !parcel.checkpoints.empty()))
      entry.parts.try_emplace(target_.members.size() - 1);
    std::list<Portion> portions;
    for (const auto& [table, part] : entry.parts) {
      portions.push_back({table, &entry, part == nullptr ? &parcel : part.get()});
      if (stages.contains(table)) continue;
      Lane& lane =
          lanes_.try_emplace(table, target_.warehouse, target_.members[table], target_.options.limits)
              .first->second;
      TargetTable opened = OpenLogTable(target_.warehouse, lane.source, lane.columns, target_.options.tables);
      stages.try_emplace(table, lane, target_.indexes[table].Apply(target_.warehouse, std::move(opened)));
    }
    return portions;
  }

  /// Settles it if not.
  bool IsNew(Entry& entry, std::list<Portion>& portions, const Stages& stages) const {
    const Parcel& parcel = *entry.parcel;
    if (!parcel.checkpoints.empty()) {
      const std::vector<std::string> tables = FindLogTables(catalog(), target_.tables);
      for (const catalog::Checkpoint& checkpoint : parcel.checkpoints) {
        if (FindStreamPlace(catalog(), tables, checkpoint.key) == checkpoint.expected) continue;
        entry.Fail(Error(ErrorCode::kCommitConflict, "the table's place in the stream has moved"));
        return false;
      }
    }
    for (Portion& portion : portions) {
      if (parcel.key.empty()) break;
      const TargetTable& table = stages.at(portion.table).table;
      portion.digest = DigestOf(parcel, table.metadata.uuid);
      const auto earlier = catalog().FindCheckpoint(table.metadata.uuid, kKeyPrefix + parcel.key);
      if (!earlier) continue;
      if (!earlier->starts_with(portion.digest + ' ')) {
        entry.Fail(Error(ErrorCode::kAlreadyExists,
                         "this idempotency key was used for other logs, so these were not stored",
                         Hint{"give each body a key of its own, and the same one only to its retries"}));
        return false;
      }
      const std::int64_t records = std::stoll(earlier->substr(portion.digest.size()));
      portion.summary = {.table = table.name.ToString(), .records = records, .duplicates = records};
      portion.repeated = true;
    }
    if (!std::ranges::all_of(portions, &Portion::repeated)) return true;
    for (const Portion& portion : portions) Deliver(portion);
    entry.settled = true;
    return false;
  }

  /// What records the parcels' checkpoints in every table that exists. Nothing if one has moved meanwhile.
  std::optional<std::vector<catalog::LedgerUpdate>> MoveStreams(const std::vector<Entry*>& batch) const {
    std::vector<catalog::LedgerUpdate> ledgers;
    for (const Entry* entry : batch) {
      for (const catalog::Checkpoint& checkpoint : entry->parcel->checkpoints) {
        const std::vector<std::string> tables = FindLogTables(catalog(), target_.tables);
        for (const std::string& uuid : tables) {
          const std::optional<std::string> place = catalog().FindCheckpoint(uuid, checkpoint.key);
          ledgers.push_back({.table_uuid = uuid, .checkpoints = {{checkpoint.key, place, checkpoint.value}}});
        }
        if (FindStreamPlace(catalog(), tables, checkpoint.key) != checkpoint.expected) return std::nullopt;
      }
    }
    return ledgers;
  }

  void Fill(Stage& stage, SharedQuarantine& quarantine, std::size_t batch_size) const {
    Lane& lane = stage.lane;
    if (target_.archive && !ProtectsFields(lane.source)) {
      stage.raw_id = lane.raw.Reserve(stage.ledger.table_uuid);
      stage.trail = std::make_unique<TrailRecorder>(
          stage.ledger.table_uuid, target_.options.scratch_folder,
          [&stage](const Chunk& /*chunk*/, std::size_t /*input*/) { return stage.raw_id; });
    }
    stage.files =
        std::make_unique<BatchFiles>(BatchFiles::Setting{target_.warehouse, target_.options, lane.source,
                                                         lane.times, lane.columns, stage.trail.get()},
                                     stage.table, quarantine);
    std::vector<Summary> summaries = BlamingParcels([&] {
      for (const Portion* portion : stage.portions)
        stage.files->Add(*portion->parcel, IsLenient(*portion->entry, batch_size));
      return stage.files->Finish();
    });
    for (std::size_t i = 0; i < summaries.size(); ++i) {
      Portion& portion = *stage.portions[i];
      portion.summary = std::move(summaries[i]);
      if (const std::string& key = portion.entry->parcel->key; !key.empty()) {
        stage.ledger.checkpoints.push_back(
            {kKeyPrefix + key, std::nullopt, fmt::format("{} {}", portion.digest, portion.summary.records)});
      }
    }
  }

  /// One commit takes all the tables. False if it lost a race.
  bool Publish(Stages& stages, SharedQuarantine& quarantine, std::vector<catalog::LedgerUpdate> ledgers,
               catalog::Lease& lease) {
    const auto give_up = [&](bool maybe_made) {
      for (auto& [table, stage] : stages) stage.lane.raw.GiveUp(maybe_made);
    };
    try {
      std::vector<catalog::TableChange> changes;
      for (auto& [table, stage] : stages) {
        if (stage.trail != nullptr) Archive(stage);
        std::ranges::move(stage.files->Changes(stage.ledger), std::back_inserter(changes));
        ledgers.push_back(std::move(stage.ledger));
      }
      if (iceberg::TableUpdate* update = quarantine.files.Finish())
        changes.push_back({quarantine.table.name, update});
      if (!Commit(changes, catalog::JoinLedgers(std::move(ledgers)), lease)) {
        give_up(/*maybe_made=*/false);
        return false;
      }
    } catch (const Error& error) {
      give_up(error.code() == ErrorCode::kCommitUnknown);
      throw;
    } catch (const std::exception&) {
      give_up(/*maybe_made=*/true);
      throw;
    }
    for (auto& [table, stage] : stages) stage.lane.raw.Keep();
    return true;
  }

  void Archive(Stage& stage) const {
    std::vector<const Parcel*> parcels;
    std::list<Parcel> sifted;
    std::optional<RecordSieve> sieve;
    for (const Portion* portion : stage.portions) {
      // Events that a rule drops are archived, for a replay once the rule is mended.
      const bool all_suppressed =
          portion->summary.records == portion->summary.dropped && !DropsEvents(stage.lane.source);
      if (all_suppressed || portion->summary.records == 0) continue;
      parcels.push_back(portion->parcel);
      if (portion->summary.dropped == 0) continue;
      if (!sieve) sieve.emplace(stage.lane.source, target_.options.limits, catalog());
      if (RecordSieve::Sifted result = sieve->Sift(*parcels.back()); result.removed > 0)
        parcels.back() = &sifted.emplace_back(std::move(result.rest));
    }
    if (parcels.empty()) return;
    stage.lane.raw.Write(parcels, stage.trail->Take(stage.raw_id), stage.table.metadata.write_options,
                         stage.ledger);
  }

  void Deliver(const Portion& portion) const {
    Summary& whole = portion.entry->delivery->summary;
    portion.entry->settled = true;
    if (target_.source.tables == nullptr) {
      whole = portion.summary;
      return;
    }
    AddMemberSummary(portion.summary, whole);
  }

  bool Commit(const std::vector<catalog::TableChange>& changes, const catalog::LedgerUpdate& ledger,
              catalog::Lease& lease) const {
    if (changes.empty() && ledger.empty()) return true;
    const std::scoped_lock turn(target_.commit_turn);
    return lease.held() && CommitUnlessTaken(target_.warehouse, changes, ledger);
  }

  PushTarget::State& target_;
  std::map<std::size_t, Lane> lanes_;
};

BatchWriter::BatchWriter(PushTarget& target) : worker_(std::make_unique<Worker>(*target.state_)) {}

BatchWriter::~BatchWriter() = default;

std::vector<Delivery> BatchWriter::Write(const std::vector<const Parcel*>& parcels) {
  std::vector<Delivery> deliveries(parcels.size());
  std::vector<Entry> entries(parcels.size());
  std::vector<Entry*> all(parcels.size());
  for (std::size_t i = 0; i < parcels.size(); ++i) all[i] = &(entries[i] = {parcels[i], &deliveries[i]});
  worker_->Settle(std::move(all));
  return deliveries;
}

void ForgetKeys(catalog::Catalog& catalog, Micros before) { catalog.ForgetCheckpoints(kKeyPrefix, before); }

}  // namespace tarn::ingest
