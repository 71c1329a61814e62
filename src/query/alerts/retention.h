#pragma once

#include <cstdint>
#include <optional>

#include "base/cancel.h"
#include "base/time.h"
#include "catalog/warehouse.h"

namespace tarn::query {

class Service;

struct EvidenceRetention {
  /// In place of the retention of each match's table.
  std::optional<Micros> keep;
  bool dry_run = false;
  const CancelToken* cancel = nullptr;
};

struct ExpiredEvidence {
  std::int64_t matches = 0;
  std::int64_t alerts = 0;
};

/// Removes the matches that are past retention and, in the same transaction, all that their alerts copied
/// from them. An alert stays, and keeps its matches until the last is that old.
ExpiredEvidence ExpireEvidence(Service& service, const catalog::Warehouse& warehouse,
                               const EvidenceRetention& retention);

}  // namespace tarn::query
