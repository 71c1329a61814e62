#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "base/cancel.h"

// In each request, `tables` holds "DATABASE.TABLE", or "TABLE" in `logs`. If it is empty, it means all.
// A cancelled request throws kCancelled.
namespace tarn::upkeep {

enum class TaskStatus : std::uint8_t {
  kDone,
  kDue,      ///< In a dry run.
  kSkipped,  ///< Left for a later run, or not possible here.
  kFailed,
};

/// Something that upkeep found to do for a table.
struct MaintenanceTask {
  std::string table;
  /// "retention", "compaction", "manifests", "index", "cold-storage", "vacuum"; "load" if it is unreadable.
  std::string task;
  TaskStatus status = TaskStatus::kDone;
  std::int64_t files = 0;  ///< Dropped, rewritten, moved or removed.
  std::string detail;
};

struct MaintenanceRequest {
  std::vector<std::string> tables;
  bool dry_run = false;
  /// Called as each task ends, so also for those before a cancellation.
  std::function<void(const MaintenanceTask&)> on_task;
  const CancelToken* cancel = nullptr;
};

struct MaintenanceReport {
  std::int64_t tables = 0;
  std::vector<MaintenanceTask> tasks;
};

struct Problem {
  std::string table;  ///< Empty for the catalog.
  std::string file;
  std::string cause;
};

struct VerificationRequest {
  std::vector<std::string> tables;
  /// Checks metadata, and that each data and delete file is there with its size, but reads none of those.
  bool quick = false;
  const CancelToken* cancel = nullptr;
  /// What Lake::AuditHead() once gave. The audit log must still pass through it.
  std::optional<std::string> audit_head;
};

struct VerificationReport {
  std::int64_t tables = 0;
  std::int64_t snapshots = 0;
  std::int64_t files = 0;  ///< Data and delete files.
  std::int64_t bytes = 0;
  std::vector<Problem> problems;
  std::int64_t audit_records = 0;
};

struct Advice {
  std::string table;
  /// "small-files", "deletes", "over-partitioning", "snapshots", "manifests" or "index".
  std::string finding;
  std::string detail;
  /// SQL, perhaps several statements. For a table in `system`, which SQL does not change, a command of tarn.
  std::string statement;
};

struct AdviceRequest {
  std::vector<std::string> tables;
  const CancelToken* cancel = nullptr;
};

struct AdviceReport {
  std::int64_t tables = 0;
  std::vector<Advice> advice;
  /// The tables that could not be read.
  std::vector<Problem> failures;
};

}  // namespace tarn::upkeep
