#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/cancel.h"
#include "base/time.h"
#include "iceberg/table_metadata.h"
#include "index/file_id.h"
#include "storage/object_store.h"

// The upkeep of one table's index. All of it may run beside readers, writers and itself, and may be killed
// at any point. Failures of the store are thrown. What writes is only for managed tables.
namespace tarn::index {

/// Where the table's index is, whether or not it has one.
std::string FolderOf(const iceberg::TableMetadata& table);

/// Whether a location, or a path within a table's folder, is named like an object of an index. No Iceberg
/// metadata refers to these, and they are never orphans while their table exists.
bool IsIndexObject(std::string_view location);

enum class Depth : std::uint8_t {
  kDirectories,  ///< Reads the end of each object.
  kChecksums,    ///< Reads the whole index.
  kData,         ///< Also reads the indexed columns of the table, and compares.
};

struct Health {
  /// Of the current snapshot. None if the index is off.
  std::int64_t files = 0;
  std::int64_t data_bytes = 0;
  /// Those with an intact entry for every indicator field.
  std::int64_t covered_files = 0;
  std::int64_t covered_bytes = 0;
  std::int64_t objects = 0;
  std::int64_t bytes = 0;
  /// How many of the objects Update() would merge first.
  std::int64_t mergeable_objects = 0;
  /// The locations of objects that are damaged, another table's, or at odds with a data file.
  std::vector<std::string> damaged;
};

/// Changes nothing, so it is also the dry run of Update().
Health Check(storage::ObjectStore& store, const iceberg::TableMetadata& table, Depth depth,
             const CancelToken* cancel = nullptr);

struct Updated {
  std::int64_t files_indexed = 0;
  /// Files that are lost or damaged, or whose columns have no field ids. They are always scanned.
  std::int64_t files_left = 0;
  std::int64_t objects_merged = 0;
  std::int64_t damaged_removed = 0;
};

/// Removes the objects that Check() finds damaged, indexes the current snapshot's files that lack an entry by
/// reading them, drops the entries that those replace, and merges levels. Does nothing if the index is off.
/// The caller holds a lease, taken before it loaded the table, so that an erasure waits for what this reads
/// and writes.
Updated Update(storage::ObjectStore& store, const iceberg::TableMetadata& table, Depth depth,
               const CancelToken* cancel = nullptr);

/// The data files of every snapshot.
FileSet FilesOfSnapshots(storage::ObjectStore& store, const iceberg::TableMetadata& table);

/// Now, or else just after the latest entry, whose writer's clock may be ahead of this one.
Micros TimeAfterEntries(storage::ObjectStore& store, const iceberg::TableMetadata& table,
                        const CancelToken* cancel = nullptr);

struct Forgotten {
  std::int64_t entries = 0;
  std::int64_t objects_removed = 0;  ///< Or replaced.
  std::int64_t bytes_freed = 0;
};

/// On return, no object holds anything of a data file that is not in `kept` and was indexed before `before`,
/// nor of a column that is no longer an indicator field. Objects that cannot be read are removed, and so are
/// all if the index is off. A merge that is under way brings nothing back once it has ended.
///
/// An entry is written before its file's commit. One that is dropped meanwhile costs speed until Update().
Forgotten KeepOnly(storage::ObjectStore& store, const iceberg::TableMetadata& table, const FileSet& kept,
                   Micros before, bool dry_run = false, const CancelToken* cancel = nullptr);

}  // namespace tarn::index
