#include "ingest/archive/trail.h"

#include <fmt/format.h>
#include <zstd.h>

#include <algorithm>
#include <bit>
#include <memory>
#include <unordered_set>
#include <utility>

#include "base/error.h"
#include "base/uuid.h"
#include "ingest/archive/row_hash.h"
#include "ingest/input/content_hash.h"
#include "ingest/push/raw_zone.h"

namespace tarn::ingest {
namespace {

constexpr std::string_view kSuffix = ".rows";
constexpr std::uint64_t kFormat = 1;
constexpr std::size_t kHeaderWords = 2;
constexpr std::size_t kEntryWords = 3;
constexpr std::uint64_t kMostBytes = std::uint64_t{1} << 33;

static_assert(std::endian::native == std::endian::little);

/// Under zstd, 64-bit words: the format, the seed, then all steps in time, all records, and all fates.
struct TrailFile {
  std::uint64_t seed = 0;
  std::vector<TrailEntry> entries;
};

std::string Encode(TrailFile file) {
  std::ranges::sort(file.entries, {}, &TrailEntry::ts);
  std::vector<std::uint64_t> words = {kFormat, file.seed};
  words.reserve(kHeaderWords + (kEntryWords * file.entries.size()));
  Micros last = 0;
  for (const TrailEntry& entry : file.entries) words.push_back(entry.ts - std::exchange(last, entry.ts));
  for (const TrailEntry& entry : file.entries) words.push_back(entry.record);
  for (const TrailEntry& entry : file.entries) words.push_back(entry.fate);

  const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context{ZSTD_createCCtx(), ZSTD_freeCCtx};
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_compressionLevel, 1);
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_checksumFlag, 1);
  const std::size_t plain = words.size() * sizeof words[0];
  std::string bytes(ZSTD_compressBound(plain), '\0');
  const std::size_t size = ZSTD_compress2(context.get(), bytes.data(), bytes.size(), words.data(), plain);
  if (ZSTD_isError(size) != 0) throw Error(ErrorCode::kInternal, ZSTD_getErrorName(size));
  bytes.resize(size);
  return bytes;
}

std::optional<TrailFile> Read(storage::ObjectStore& store, const std::string& location) {
  std::string bytes;
  try {
    bytes = store.Read(location);
  } catch (const Error& error) {
    if (error.code() != ErrorCode::kNotFound) throw;
    return std::nullopt;
  }
  const std::uint64_t plain = ZSTD_getFrameContentSize(bytes.data(), bytes.size());
  std::vector<std::uint64_t> words(plain <= kMostBytes ? plain / sizeof(std::uint64_t) : 0);
  if (words.size() % kEntryWords != kHeaderWords ||
      ZSTD_decompress(words.data(), words.size() * sizeof words[0], bytes.data(), bytes.size()) != plain ||
      words[0] != kFormat)
    throw Error(ErrorCode::kCorrupt, "the trail '" + location + "' is damaged");
  const std::size_t count = words.size() / kEntryWords;
  TrailFile file{.seed = words[1]};
  file.entries.reserve(count);
  std::uint64_t ts = 0;
  for (std::size_t at = kHeaderWords; at < kHeaderWords + count; ++at)
    file.entries.push_back(
        {static_cast<Micros>(ts += words[at]), words[at + count], words[at + (2 * count)]});
  return file;
}

std::string HeadOf(const std::string& table_uuid, const std::string& raw_id) {
  ContentHash hash(table_uuid + " trail");
  hash.Add(raw_id);
  return hash.Digest();
}

}  // namespace

std::optional<std::string> RawFileOfTrail(std::string_view location) {
  if (!location.ends_with(kSuffix)) return std::nullopt;
  const std::string_view name = location.substr(location.rfind('/') + 1);
  const std::string_view id = name.substr(0, name.find('.'));
  return RawFileName::OfId(id) ? std::optional(std::string(id)) : std::nullopt;
}

bool HasTrail(catalog::Catalog& catalog, const std::string& table_uuid, const std::string& raw_id) {
  return !catalog.FindMarks(table_uuid, HeadOf(table_uuid, raw_id)).empty();
}

std::optional<Trail> FindTrail(const catalog::Warehouse& warehouse, const std::string& table_uuid,
                               const std::string& raw_id) {
  const std::vector<catalog::LedgerMark> marks =
      warehouse.catalog().FindMarks(table_uuid, HeadOf(table_uuid, raw_id));
  if (marks.empty()) return std::nullopt;
  const std::string& location = marks.back().file;
  std::optional<TrailFile> file = Read(warehouse.store(), location);
  if (!file) return std::nullopt;
  return Trail{raw_id, location.substr(0, location.rfind('/')), std::ssize(marks), std::move(file->entries)};
}

std::string TrailLocation(const std::string& folder, const std::string& stem) {
  return fmt::format("{}/{}{}", folder, stem, kSuffix);
}

void WriteTrail(storage::ObjectStore& store, Trail trail, const std::string& stem,
                const storage::WriteOptions& options, catalog::LedgerUpdate& ledger) {
  const std::string location = TrailLocation(trail.folder, stem);
  // A folder on disk is from before the database asked for what only a bucket can do.
  store.Write(location, Encode({SeedOf(ledger.table_uuid), std::move(trail.entries)}),
              storage::IsRemote(location) ? options : storage::WriteOptions());
  ledger.entries.push_back({{.head = HeadOf(ledger.table_uuid, trail.raw_id),
                             .length = trail.versions,
                             .digest = "trail",
                             .file = location},
                            trail.versions});
}

void PruneTrail(storage::ObjectStore& store, const std::string& location,
                const storage::WriteOptions& options, const std::vector<std::string_view>& records) {
  std::optional<TrailFile> file;
  try {
    file = Read(store, location);
  } catch (const Error& error) {
    if (error.code() != ErrorCode::kCorrupt) throw;
    store.Remove(location);
  }
  if (!file) return;
  std::unordered_set<std::uint64_t> kept;
  for (const std::string_view record : records) kept.insert(HashRecord(record, file->seed));
  if (std::erase_if(file->entries, [&](const TrailEntry& entry) { return !kept.contains(entry.record); }) > 0)
    store.Write(location, Encode(std::move(*file)), options);
}

RawZoneFiles::~RawZoneFiles() {
  try {
    for (const std::string& location : locations_) {
      if (!kept_) store_.Remove(location);
    }
  } catch (const std::exception&) {
    // The ledger does not name what stays, and a sweep takes it.
  }
}

bool RawZoneFiles::KeepIf(const std::function<bool()>& commit) {
  kept_ = true;
  try {
    return kept_ = commit();
  } catch (const Error& error) {
    kept_ = error.code() != ErrorCode::kCommitConflict && error.code() != ErrorCode::kCatalog;
    throw;
  }
}

void RawZoneFiles::AddTrail(Trail trail, const storage::WriteOptions& options,
                            catalog::LedgerUpdate& ledger) {
  const std::string stem = fmt::format("{}.{:016x}", trail.raw_id, NewRandomId());
  Add(TrailLocation(trail.folder, stem));
  WriteTrail(store_, std::move(trail), stem, options, ledger);
}

}  // namespace tarn::ingest
