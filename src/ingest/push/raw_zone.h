#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "base/cancel.h"
#include "base/time.h"
#include "catalog/warehouse.h"
#include "ingest/archive/trail.h"
#include "ingest/push/parcel.h"

// Each commit of pushed logs has one file, RAW ZONE/SOURCE/DAY/HOUR/TIME-WRITER-NUMBER.log.zst, which is
// written first. The commit also moves its writer's checkpoint to that number. So a file whose writer is
// still at the number before was never committed, and goes: its senders send it again, and a replay would
// double it. A commit of archived files has a writer of its own, and any number of files.
namespace tarn::ingest {

struct RawFileName {
  Micros time = 0;
  std::string writer;
  std::int64_t number = 0;

  static std::optional<RawFileName> Parse(std::string_view location);
  static std::optional<RawFileName> OfId(std::string_view id);
  std::string Id() const;
  std::string LocationIn(const std::string& folder) const;
  /// Whether it holds records of files, and not pushed ones.
  bool archived() const;
};

/// Whether the table's ledger shows that the file's commit has not been made. After a rollback or a DROP
/// TABLE, nothing is known against a file.
bool IsUncommitted(catalog::Catalog& catalog, const std::string& table_uuid, const RawFileName& name);

/// Archives one source's commits, one after the other. Each Write() must be followed by Keep() or GiveUp().
class RawZoneWriter {
 public:
  RawZoneWriter(const catalog::Warehouse& warehouse, std::string source, std::size_t record_limit)
      : warehouse_(warehouse), source_(std::move(source)), record_limit_(record_limit) {}

  /// Chooses the id of the file that Write() is to make for that table.
  std::string Reserve(const std::string& table_uuid);
  /// Makes the file and its trail durable, and adds to `ledger` what their commit must record.
  void Write(const std::vector<const Parcel*>& parcels, std::vector<TrailEntry> trail,
             const storage::WriteOptions& options, catalog::LedgerUpdate& ledger);
  /// The commit was made.
  void Keep();
  /// The commit failed. If `maybe_made`, the catalog decides, once it answers again.
  void GiveUp(bool maybe_made) noexcept;

 private:
  void Enrol(const std::string& table_uuid);

  const catalog::Warehouse& warehouse_;
  std::string source_;
  std::size_t record_limit_;
  std::string table_uuid_;
  std::string writer_;  ///< Empty until it has a checkpoint, and after a failure.
  std::int64_t committed_ = 0;
  RawFileName reserved_;
  std::string written_;
  std::string in_doubt_;
};

/// Names the files of one commit of archived inputs, for a caller who holds a lease. Those of a writer whose
/// lease has ended without a commit are swept away.
class ArchiveWriter {
 public:
  ArchiveWriter(const catalog::Warehouse& warehouse, std::string source, const iceberg::TableMetadata& table)
      : warehouse_(warehouse), source_(std::move(source)), table_(table) {}

  /// For one thread at a time.
  RawFileName NextName();
  /// The folder for a file, ready to be written in.
  std::string PrepareFolder(const RawFileName& name) const;
  /// Adds what the commit must record, if any file was named.
  void Record(catalog::LedgerUpdate& ledger) const;

 private:
  const catalog::Warehouse& warehouse_;
  std::string source_;
  const iceberg::TableMetadata& table_;
  std::string writer_;
  std::string position_;
  std::int64_t named_ = 0;
};

struct RawSweep {
  /// Pushed logs that were written before this are removed.
  std::optional<Micros> expiry;
  /// How long ago the last sweep began. Without it, all of the source's folder is listed.
  std::optional<Micros> since;
  /// Waits that long, or throws. Without it, pushed logs that were never committed stay.
  std::function<void(Micros)> wait;
  const CancelToken* cancel = nullptr;
};

/// Removes the source's files that have expired or were never committed, and returns how many. Any number of
/// processes may do so at once.
std::int64_t SweepRawZone(const catalog::Warehouse& warehouse, const std::string& zone,
                          const std::string& source, const RawSweep& sweep);
/// Drops the checkpoints of writers that have long been gone.
void ForgetRawWriters(catalog::Catalog& catalog);

}  // namespace tarn::ingest
