#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "iceberg/table_metadata.h"

namespace tarn::iceberg {

struct Ancestry {
  enum class End : std::uint8_t {
    kReached,
    kExpired,  ///< At a parent that the table no longer has.
    kMissed,   ///< At a snapshot without a parent.
  };

  std::vector<const Snapshot*> snapshots;  ///< Newest first.
  End end = End::kReached;
};

/// From `head` back to just after `since`, or as far as the kept snapshots lead.
Ancestry AncestryOf(const TableMetadata& table, std::optional<std::int64_t> head,
                    std::optional<std::int64_t> since);

}  // namespace tarn::iceberg
