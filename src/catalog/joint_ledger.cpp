#include "catalog/joint_ledger.h"

#include <algorithm>
#include <string>
#include <utility>

namespace tarn::catalog {
namespace {

/// A joint update has no table of its own. Each name in it starts with its table's UUID and this.
constexpr char kJoint = '\n';

template <typename Item, typename NameOf>
void Join(std::vector<Item> LedgerUpdate::* items, NameOf name_of, LedgerUpdate& part, LedgerUpdate& joint) {
  for (Item& item : part.*items) {
    name_of(item).insert(0, part.table_uuid + kJoint);
    (joint.*items).push_back(std::move(item));
  }
}

template <typename Item, typename NameOf>
void Split(std::vector<Item> LedgerUpdate::* items, NameOf name_of, const LedgerUpdate& joint,
           std::vector<LedgerUpdate>& parts) {
  for (Item item : joint.*items) {
    std::string& name = name_of(item);
    const std::string uuid = name.substr(0, name.find(kJoint));
    name.erase(0, uuid.size() + 1);
    auto part = std::ranges::find(parts, uuid, &LedgerUpdate::table_uuid);
    if (part == parts.end())
      part = parts.insert(part, {.table_uuid = uuid, .rollbacks_seen = joint.rollbacks_seen});
    ((*part).*items).push_back(std::move(item));
  }
}

std::string& HeadOf(LedgerEntry& entry) { return entry.mark.head; }
std::string& LocationOf(SeenObject& object) { return object.location; }
std::string& KeyOf(Checkpoint& checkpoint) { return checkpoint.key; }

}  // namespace

LedgerUpdate JoinLedgers(std::vector<LedgerUpdate> parts) {
  if (parts.size() == 1) return std::move(parts.front());
  LedgerUpdate joint{.table_uuid = {kJoint}};
  for (LedgerUpdate& part : parts) {
    Join(&LedgerUpdate::entries, HeadOf, part, joint);
    Join(&LedgerUpdate::objects, LocationOf, part, joint);
    Join(&LedgerUpdate::checkpoints, KeyOf, part, joint);
    joint.arrivals.insert(joint.arrivals.end(), part.arrivals.begin(), part.arrivals.end());
    if (const auto seen = part.rollbacks_seen)
      joint.rollbacks_seen = std::min(*seen, joint.rollbacks_seen.value_or(*seen));
  }
  return joint;
}

bool IsJoint(const LedgerUpdate& ledger) { return ledger.table_uuid.starts_with(kJoint); }

std::vector<LedgerUpdate> SplitLedger(const LedgerUpdate& joint) {
  std::vector<LedgerUpdate> parts;
  Split(&LedgerUpdate::entries, HeadOf, joint, parts);
  Split(&LedgerUpdate::objects, LocationOf, joint, parts);
  Split(&LedgerUpdate::checkpoints, KeyOf, joint, parts);
  return parts;
}

}  // namespace tarn::catalog
