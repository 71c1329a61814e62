#pragma once

#include <filesystem>
#include <functional>
#include <type_traits>
#include <vector>

#include "catalog/catalog.h"
#include "catalog/sql/connection.h"

namespace tarn::catalog::sql {

/// Each comes after those that it refers to.
inline constexpr auto kTables = std::to_array<std::string_view>(
    {"settings", "databases", "tables", "ledger_marks", "ledger_objects", "ledger_checkpoints", "partitions",
     "partition_indexes", "partition_index_entries", "facts", "fact_version", "audit", "arrivals",
     "workgroup_usage"});

enum class Reading : std::uint8_t {
  kBrief,
  kOneMoment,  ///< Every statement sees the same state.
  kLengthy,
};

enum class Fence : std::uint8_t {
  kNone,
  kLeases,  ///< The change is safe only while the caller's leases last, and fails if one was lost.
};

/// Where a catalog's tables are, at the newest format. Thread-safe.
class Database {
 public:
  virtual ~Database() = default;

  /// Returns what `work` does. It waits for no other process's change, and may run `work` a second time.
  template <typename Work>
  auto Read(const Work& work, Reading reading = Reading::kBrief) {
    std::invoke_result_t<Work, Connection&> result{};
    ReadWith([&](Connection& db) { result = work(db); }, reading);
    return result;
  }

  /// Runs `work` once, under the catalog's one write lock. Commits if it returns true, and returns that.
  /// Throws kCommitUnknown if the commit itself fails; after any other failure nothing is done.
  bool Change(const std::function<bool(Connection&)>& work, Fence fence = Fence::kNone) {
    return ChangeWith(work, fence);
  }

  virtual Leases& leases() = 0;
  virtual bool read_only() const = 0;
  /// See Catalog.
  virtual bool Scrub() = 0;
  /// Adds a line for each fault in how the rows are stored, or refer to each other.
  virtual void FindDamage(Connection& db, std::vector<std::string>& faults) = 0;
  /// Describes the server that keeps it. Empty for a file.
  virtual std::string server() const = 0;

 private:
  virtual void ReadWith(const std::function<void(Connection&)>& work, Reading reading) = 0;
  virtual bool ChangeWith(const std::function<bool(Connection&)>& work, Fence fence) = 0;
};

/// No managed table's folder may hold `own_file`.
std::unique_ptr<Catalog> OpenCatalog(std::unique_ptr<Database> database,
                                     const std::filesystem::path& own_file);

}  // namespace tarn::catalog::sql
