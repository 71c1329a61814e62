#pragma once

#include <condition_variable>
#include <mutex>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "catalog/catalog.h"

namespace tarn::ingest {

/// A table's ledger, together with the marks of the commit that is being built. Thread-safe.
class PendingLedger {
 public:
  PendingLedger(catalog::Catalog& catalog, std::string table_uuid)
      : catalog_(catalog),
        update_{.table_uuid = std::move(table_uuid), .rollbacks_seen = catalog.CountRollbacks()} {}

  const std::string& table_uuid() const { return update_.table_uuid; }

  /// The marks with this head. Waits while another input with the same head is being read, since that one's
  /// mark may cover this one. Throws kCancelled after Abandon().
  std::vector<catalog::LedgerMark> Claim(const std::string& head);
  /// Ends a claim, with a new mark if the input had new records.
  void Release(const std::string& head, const std::optional<catalog::LedgerMark>& mark);
  void Abandon();

  /// For marks under a second head, which no input waits for.
  std::vector<catalog::LedgerMark> Committed(const std::string& head) {
    return catalog_.FindMarks(table_uuid(), head);
  }
  void Add(catalog::LedgerEntry entry);

  void NoteSeen(catalog::SeenObject object);
  /// Call once no input is being read.
  const catalog::LedgerUpdate& update() const { return update_; }

 private:
  struct Head {
    bool claimed = false;
    std::vector<catalog::LedgerMark> committed;  ///< As first read; the commit checks that they still stand.
    std::vector<std::size_t> entries;
  };

  catalog::Catalog& catalog_;
  std::mutex mutex_;
  std::condition_variable released_;
  bool abandoned_ = false;
  std::unordered_map<std::string, Head> heads_;
  catalog::LedgerUpdate update_;
};

}  // namespace tarn::ingest
