#include "iceberg/ancestry.h"

#include <map>

namespace tarn::iceberg {

Ancestry AncestryOf(const TableMetadata& table, std::optional<std::int64_t> head,
                    std::optional<std::int64_t> since) {
  std::map<std::int64_t, const Snapshot*> unvisited;
  for (const Snapshot& snapshot : table.snapshots) unvisited[snapshot.id] = &snapshot;
  Ancestry ancestry;
  for (std::optional<std::int64_t> id = head; id != since;) {
    const auto found = id ? unvisited.extract(*id) : decltype(unvisited)::node_type();
    if (found.empty()) {
      ancestry.end = id ? Ancestry::End::kExpired : Ancestry::End::kMissed;
      break;
    }
    id = ancestry.snapshots.emplace_back(found.mapped())->parent_id;
  }
  return ancestry;
}

}  // namespace tarn::iceberg
