#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "policy/lookup.h"

// Each row of an alert's tables names what its rule read, and shows only to those who may read as much.
namespace tarn::policy {

struct TableRead {
  std::string uuid;
  bool whole = false;
  std::set<int> field_ids;

  auto operator<=>(const TableRead&) const = default;
};

using Reads = std::set<TableRead>;
/// By the name that rows have in their column `reads`.
using NamedReads = std::map<std::string, Reads>;

/// Whether it is system.alerts, system.alert_events or system.alert_rules.
bool HoldsAlerts(const Resource& table);

std::string NameOf(const Reads& reads);
/// All that any alert has had.
NamedReads LoadReads(catalog::Catalog& catalog);
/// The checkpoint of system.alerts that adds these, unless all are known.
std::optional<catalog::Checkpoint> RegisterReads(catalog::Catalog& catalog, const NamedReads& reads);

/// The names of those whose every field the caller sees, unmasked and in all rows.
std::vector<std::string> ReadsOpenTo(const Caller& caller, const Lookup& lookup, catalog::Catalog& catalog);

/// Narrows a sight of one of the alerts' tables to the rows that have one of these names.
void CoverAlerts(const TableShape& table, const std::vector<std::string>& open_reads, Sight& sight);

}  // namespace tarn::policy
