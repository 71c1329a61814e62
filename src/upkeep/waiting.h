#pragma once

#include <chrono>
#include <string>
#include <string_view>
#include <vector>

#include "catalog/leases.h"
#include "upkeep/unused_files.h"

namespace tarn::upkeep {

/// Below a table's folder. It exists only while files wait, and is safe to delete.
inline constexpr std::string_view kWaitingPath = "metadata/tarn-vacuum.json";

/// The leases that unused files wait for. It is stored between runs, so that files go in the end even if the
/// lake is never idle. Whatever one run stores stays true, so runs may overwrite each other.
class Waiting {
 public:
  /// Reads what the last run stored. Load the table after this, and before Resume().
  Waiting(storage::ObjectStore& store, catalog::Leases& leases, const std::string& folder);

  /// Gives each file the progress that earlier runs made with it.
  void Resume(UnusedFiles& files);
  /// Makes files that wait for nothing yet wait for the leases held now, waits until those have ended or
  /// `deadline` has come, and moves on each file whose wait is over. Returns false if none did.
  /// The caller holds no lease. Before the next call it drops the files that the table has gained.
  bool Advance(UnusedFiles& files, std::chrono::steady_clock::time_point deadline, const CancelToken* cancel);
  /// Stores the files that still wait.
  void Store(const UnusedFiles& files, const storage::WriteOptions& options);

 private:
  struct Earlier {
    Fingerprint identity;
    Need need;
    std::uint16_t wait;
  };

  void Parse(const std::string& text);
  std::vector<bool> WaitsOver();

  storage::ObjectStore& store_;
  catalog::Leases& leases_;
  std::string location_;
  bool stored_ = false;
  std::vector<std::vector<catalog::LeaseId>> waits_;
  std::vector<bool> over_at_start_;
  std::vector<Earlier> earlier_;  ///< Sorted.
};

}  // namespace tarn::upkeep
