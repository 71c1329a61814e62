#include "ingest/push/raw_zone.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <filesystem>
#include <map>
#include <ranges>
#include <set>
#include <utility>

#include "base/uuid.h"
#include "catalog/raw_zone.h"
#include "ingest/push/raw_file.h"
#include "storage/file_names.h"

namespace tarn::ingest {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kSuffix = ".log.zst";
constexpr const char* kWriterKey = "raw-writer:";
/// A commit that takes longer than this may be stopped by a sweep, and is then done again.
constexpr Micros kGrace = 10 * kMicrosPerSecond;
constexpr Micros kWritersKept = 90 * kMicrosPerDay;
/// Starts the name of an ArchiveWriter, whose further digits are as many as all of another writer's.
constexpr char kArchiveDigit = 'a';
constexpr std::size_t kWriterDigits = 16;
// Where an ArchiveWriter stands. The first is followed by the leases that were held when it began.
constexpr std::string_view kWriting = "writing";
constexpr const char* kCommitted = "committed";
constexpr const char* kAbandoned = "abandoned";

std::string HourFolder(const std::string& folder, Micros time) {
  const std::string text = FormatTime(time);
  return fmt::format("{}/{}/{}", folder, text.substr(0, 10), text.substr(11, 2));
}

bool ReadNumber(std::string_view text, std::int64_t& number) {
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  return error == std::errc() && end == text.end();
}

/// Where a writer stands whose next file can no longer be committed.
std::string Closed(const std::string& position) { return position + " closed"; }

std::string FolderFor(const catalog::Warehouse& warehouse, const std::string& source, const RawFileName& name,
                      const storage::WriteOptions& options) {
  std::string folder = HourFolder(catalog::RawZoneOf(warehouse) + "/" + source, name.time);
  if (!options.encryption.empty() && !storage::IsRemote(folder)) {
    throw Error(
        ErrorCode::kUnsupported, "the table is encrypted, and the raw zone on the local disk could not be",
        Hint{name.archived() ? "in tarn.yml, set storage.location to a bucket, or do not archive"
                             : "in tarn.yml, set storage.location to a bucket, or push.keep_raw to none"});
  }
  // Or a kill would leave the unfinished file in a folder further up, which no sweep visits.
  if (std::error_code ignored; !storage::IsRemote(folder))
    fs::create_directories(warehouse.Locate(folder), ignored);
  return folder;
}

void Enlist(const catalog::Warehouse& warehouse, const std::string& table_uuid, const std::string& writer,
            const std::string& position) {
  catalog::RecordRawZone(warehouse);
  if (!warehouse.Commit(
          {}, {.table_uuid = table_uuid, .checkpoints = {{kWriterKey + writer, std::nullopt, position}}}))
    throw Error(ErrorCode::kCatalog, "another writer of the raw zone has the same random name");
}

void RemovePushed(storage::ObjectStore& store, const std::string& location) {
  store.Remove(
      TrailLocation(location.substr(0, location.rfind('/')), RawFileName::Parse(location).value().Id()));
  store.Remove(location);
}

/// Whether an ArchiveWriter has gone without its commit, which it then can no longer make.
bool IsAbandoned(const catalog::Warehouse& warehouse, const std::string& table_uuid,
                 const std::string& writer) {
  const std::string key = kWriterKey + writer;
  const std::optional<std::string> position = warehouse.catalog().FindCheckpoint(table_uuid, key);
  if (!position || !position->starts_with(kWriting)) return position == kAbandoned;
  const auto waits_for = [&](catalog::LeaseId lease) {
    return position->find(fmt::format(" {} ", lease)) != std::string::npos;
  };
  return std::ranges::none_of(warehouse.catalog().leases().Live(), waits_for) &&
         warehouse.Commit({}, {.table_uuid = table_uuid, .checkpoints = {{key, position, kAbandoned}}});
}

/// Makes sure that it never will be, first.
bool RemoveIfUncommitted(const catalog::Warehouse& warehouse, const std::string& table_uuid,
                         const std::string& location) {
  const RawFileName name = RawFileName::Parse(location).value();
  const std::string key = kWriterKey + name.writer;
  const std::string before = std::to_string(name.number - 1);
  const std::optional<std::string> position = warehouse.catalog().FindCheckpoint(table_uuid, key);
  const bool closed =
      position == Closed(before) ||
      (position == before &&
       warehouse.Commit({}, {.table_uuid = table_uuid, .checkpoints = {{key, before, Closed(before)}}}));
  if (closed) RemovePushed(warehouse.store(), location);
  return closed;
}

std::set<std::string> FoldersToSweep(const std::string& folder, const RawSweep& sweep) {
  if (!sweep.since || *sweep.since > kMicrosPerDay) return {folder};
  std::set<std::string> folders;
  for (const Micros last : {Now(), sweep.expiry.value_or(Now())}) {
    for (Micros ago = 0; ago <= *sweep.since + (2 * kMicrosPerHour); ago += kMicrosPerHour)
      folders.insert(HourFolder(folder, last - ago));
  }
  return folders;
}

}  // namespace

std::optional<RawFileName> RawFileName::Parse(std::string_view location) {
  std::string_view text = storage::FileName(location);
  if (!text.ends_with(kSuffix)) return std::nullopt;
  text.remove_suffix(kSuffix.size());
  return OfId(text);
}

std::optional<RawFileName> RawFileName::OfId(std::string_view id) {
  const std::size_t first = id.find('-');
  const std::size_t last = id.rfind('-');
  RawFileName name;
  if (first == last || !ReadNumber(id.substr(0, first), name.time) ||
      !ReadNumber(id.substr(last + 1), name.number))
    return std::nullopt;
  name.writer = id.substr(first + 1, last - first - 1);
  return name;
}

std::string RawFileName::Id() const { return fmt::format("{}-{}-{}", time, writer, number); }

std::string RawFileName::LocationIn(const std::string& folder) const {
  return fmt::format("{}/{}{}", folder, Id(), kSuffix);
}

bool RawFileName::archived() const { return writer.size() > kWriterDigits && writer[0] == kArchiveDigit; }

bool IsUncommitted(catalog::Catalog& catalog, const std::string& table_uuid, const RawFileName& name) {
  const std::optional<std::string> position = catalog.FindCheckpoint(table_uuid, kWriterKey + name.writer);
  if (name.archived()) return position && position != kCommitted;
  const std::string before = std::to_string(name.number - 1);
  return position == before || position == Closed(before);
}

void RawZoneWriter::Enrol(const std::string& table_uuid) {
  writer_.clear();
  const std::string writer = fmt::format("{:016x}", NewRandomId());
  Enlist(warehouse_, table_uuid, writer, "0");
  table_uuid_ = table_uuid;
  writer_ = writer;
  committed_ = 0;
}

std::string RawZoneWriter::Reserve(const std::string& table_uuid) {
  // If this fails too, the file is left to a sweep.
  if (!in_doubt_.empty()) RemoveIfUncommitted(warehouse_, table_uuid_, std::exchange(in_doubt_, {}));
  if (writer_.empty() || table_uuid_ != table_uuid) Enrol(table_uuid);
  reserved_ = {Now(), writer_, committed_ + 1};
  return reserved_.Id();
}

void RawZoneWriter::Write(const std::vector<const Parcel*>& parcels, std::vector<TrailEntry> trail,
                          const storage::WriteOptions& options, catalog::LedgerUpdate& ledger) {
  const std::string id = reserved_.Id();
  const std::string folder = FolderFor(warehouse_, source_, reserved_, options);
  written_ = reserved_.LocationIn(folder);
  StageRawFile(warehouse_.store(), written_, options, id, parcels)->Commit();
  WriteTrail(warehouse_.store(), {id, folder, 0, std::move(trail)}, id, options, ledger);
  ledger.checkpoints.push_back(
      {kWriterKey + writer_, std::to_string(committed_), std::to_string(reserved_.number)});
  ledger.entries.push_back({RawFileMark(table_uuid_, id, record_limit_)});
}

void RawZoneWriter::Keep() {
  if (!std::exchange(written_, {}).empty()) ++committed_;
}

void RawZoneWriter::GiveUp(bool maybe_made) noexcept {
  if (written_.empty()) return;
  writer_.clear();
  in_doubt_ = std::exchange(written_, {});
  try {
    if (maybe_made) return;
    RemovePushed(warehouse_.store(), in_doubt_);
    in_doubt_.clear();
  } catch (const std::exception&) {
    // The next write tries again.
  }
}

RawFileName ArchiveWriter::NextName() {
  if (writer_.empty()) {
    const std::string writer = fmt::format("{}{:016x}", kArchiveDigit, NewRandomId());
    position_ = fmt::format("{} {} ", kWriting, fmt::join(warehouse_.catalog().leases().Live(), " "));
    Enlist(warehouse_, table_.uuid, writer, position_);
    writer_ = writer;
  }
  return {Now(), writer_, ++named_};
}

std::string ArchiveWriter::PrepareFolder(const RawFileName& name) const {
  return FolderFor(warehouse_, source_, name, table_.write_options);
}

void ArchiveWriter::Record(catalog::LedgerUpdate& ledger) const {
  if (named_ > 0) ledger.checkpoints.push_back({kWriterKey + writer_, position_, kCommitted});
}

std::int64_t SweepRawZone(const catalog::Warehouse& warehouse, const std::string& zone,
                          const std::string& source, const RawSweep& sweep) {
  storage::ObjectStore& store = warehouse.store();
  const std::string root = zone + "/" + source;
  std::int64_t removed = 0;
  std::set<std::string> past_hours;
  std::map<std::string, std::pair<RawFileName, std::string>> last_by_writer;
  std::map<std::string, std::vector<std::string>> archives;  // By writer.
  for (const std::string& folder : FoldersToSweep(root, sweep)) {
    store.Walk(folder, [&](const storage::ObjectInfo& file) {
      if (sweep.cancel != nullptr) sweep.cancel->ThrowIfCancelled();
      if (storage::IsUnfinishedFile(file.location) && file.modified < Now() - kMicrosPerHour)
        store.Remove(file.location);
      const std::optional<std::string> trail_of = RawFileOfTrail(file.location);
      const auto name = trail_of ? RawFileName::OfId(*trail_of) : RawFileName::Parse(file.location);
      if (!name) return;
      if (name->archived()) {
        archives[name->writer].push_back(file.location);
      } else if (sweep.expiry && name->time < *sweep.expiry) {
        store.Remove(file.location);
        removed += trail_of ? 0 : 1;
        if (name->time < Now() - kMicrosPerDay && !storage::IsRemote(root))
          past_hours.insert(HourFolder(root, name->time));
      } else if (auto& last = last_by_writer[name->writer]; !trail_of && name->number > last.first.number) {
        last = {*name, file.location};
      }
    });
  }
  for (const std::string& hour : past_hours) {
    const fs::path folder = warehouse.Locate(hour);
    if (std::error_code not_empty; fs::remove(folder, not_empty)) fs::remove(folder.parent_path(), not_empty);
  }

  if (last_by_writer.empty() && archives.empty()) return removed;
  const std::optional<catalog::TableRecord> table = warehouse.catalog().FindTable({"logs", source});
  if (!table) return removed;
  for (const auto& [writer, locations] : archives) {
    if (!IsAbandoned(warehouse, table->uuid, writer)) continue;
    for (const std::string& location : locations) store.Remove(location);
    removed += std::ssize(locations);
  }
  for (const auto& [name, location] : std::views::values(last_by_writer)) {
    if (!sweep.wait || name.number == 0 || !IsUncommitted(warehouse.catalog(), table->uuid, name)) continue;
    sweep.wait(std::clamp<Micros>(name.time + kGrace - Now(), 0, kGrace));
    removed += RemoveIfUncommitted(warehouse, table->uuid, location) ? 1 : 0;
  }
  return removed;
}

void ForgetRawWriters(catalog::Catalog& catalog) {
  catalog.ForgetCheckpoints(kWriterKey, Now() - kWritersKept);
}

}  // namespace tarn::ingest
