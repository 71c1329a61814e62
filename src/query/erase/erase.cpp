#include "query/erase/erase.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "catalog/suppressions.h"
#include "query/erase/alerts.h"
#include "query/erase/condition.h"
#include "query/erase/derived_views.h"
#include "query/erase/matching_rows.h"
#include "query/erase/out_of_reach.h"
#include "query/erase/raw_records.h"
#include "query/erase/readings.h"
#include "query/saved/saved_queries.h"
#include "query/search/list_erasure.h"
#include "upkeep/audit_table.h"
#include "upkeep/erase/index_store.h"
#include "upkeep/erase/run.h"
#include "upkeep/erase/stores.h"
#include "upkeep/neighbours.h"

namespace tarn::query {
namespace {

using catalog::TableName;
using catalog::TableRecord;

constexpr std::size_t kIdDigits = 12;

struct Target {
  TableRecord record;
  std::string source;
};

/// Names no column: text in double quotes, which SQL takes for one, may well be a value.
Error NoSuchColumns(const std::string& subject) {
  return {ErrorCode::kNotFound, subject + " the columns that the condition tests",
          Hint{"DESCRIBE lists a table's columns; write them without the table's name, and text in single "
               "quotes"}};
}

std::optional<Target> AsTarget(const catalog::Warehouse& warehouse, const TableRecord& record,
                               const ErasureCondition& condition) {
  const auto version = warehouse.Load(record.name);
  if (!version || ReadingsOf(version->metadata, condition.columns()).empty()) return std::nullopt;
  return Target{record, SourceOf(warehouse, record.name, version->metadata)};
}

Target NamedTarget(const catalog::Warehouse& warehouse, const TableName& name,
                   const ErasureCondition& condition) {
  const std::optional<TableRecord> record = warehouse.catalog().FindTable(name);
  if (!record) {
    throw Error(ErrorCode::kNotFound, "there is no table " + name.ToString(),
                Hint{"`tarn sql 'SHOW ALL TABLES'` lists them"});
  }
  catalog::RequireManaged(*record);
  if (upkeep::IsAuditTable(name)) {
    throw Error(ErrorCode::kPermissionDenied, "no record can be erased from system.audit",
                Hint{"every erasure takes the statements that have its values out of it"});
  }
  std::optional<Target> target = AsTarget(warehouse, *record, condition);
  if (!target) throw NoSuchColumns(name.ToString() + " does not have all");
  return std::move(*target);
}

std::vector<Target> FindTargets(const catalog::Warehouse& warehouse, const std::vector<TableName>& named,
                                const ErasureCondition& condition) {
  std::vector<Target> targets;
  for (const TableName& name : named) {
    Target target = NamedTarget(warehouse, name, condition);
    if (std::ranges::none_of(targets, [&](const Target& t) { return t.record.uuid == target.record.uuid; }))
      targets.push_back(std::move(target));
  }
  if (!named.empty()) return targets;
  for (const TableRecord& record : upkeep::AllTables(warehouse.catalog())) {
    if (!record.managed() || EqualsIgnoreCase(record.name.database, "system")) continue;
    if (auto target = AsTarget(warehouse, record, condition)) targets.push_back(std::move(*target));
  }
  if (targets.empty()) throw NoSuchColumns("no table of the lake's own has all");
  return targets;
}

}  // namespace

upkeep::ErasureReceipt Erase(Service& service, const catalog::Warehouse& warehouse,
                             const std::vector<TableName>& named, const upkeep::ErasureRequest& request,
                             policy::Guard& guard) {
  policy::Activity& activity = guard.activity();
  if (request.where.size() > service.options().limits.sql_size) {
    throw Error(ErrorCode::kLimitExceeded, "the condition is longer than limits.sql_size",
                Hint{"raise it in tarn.yml, or erase in several runs"});
  }
  const ErasureCondition condition(request.where);
  const std::vector<Target> targets = FindTargets(warehouse, named, condition);
  upkeep::Erasure erasure{
      .warehouse = warehouse,
      .request = request,
      .activity = activity,
      .id = catalog::SuppressionHasher(warehouse.catalog())(condition.ToString()).substr(0, kIdDigits),
      .mentions = upkeep::Mentions(condition.Values())};
  activity.event().statement += " " + erasure.id;

  std::unique_ptr<AlertStore> alerts = NewAlertStore(erasure, service);
  upkeep::ErasableStores stores;
  for (const auto& [record, source] : targets) {
    // Its counts answer any question about the rows, and the question is not audited.
    guard.RequireWhole(record, "erasure");
    erasure.tables.push_back(record);
    if (!source.empty()) erasure.sources.insert(source);
    stores.push_back(MatchingRowStore(erasure, service.database(), condition, record.name, source, *alerts));
  }
  stores.push_back(std::move(alerts));
  stores.push_back(upkeep::QuarantineStore(erasure));
  stores.push_back(RawRecordStore(erasure, condition, service.options().limits));
  stores.push_back(DerivedViewStore(erasure, service));
  stores.push_back(upkeep::AuditTextStore(erasure));
  stores.push_back(upkeep::IndexStore(erasure));
  stores.push_back(upkeep::SavedResultStore(erasure));
  stores.push_back(search::SavedListStore(erasure));
  stores.push_back(SavedQueryStore(erasure));
  stores.push_back(upkeep::LeftoverStore(erasure, service.options().scratch_folder));
  stores.push_back(upkeep::CatalogSpaceStore(erasure));

  upkeep::ErasureReceipt receipt = RunErasure(erasure, stores);
  std::ranges::move(FindOutOfReach(erasure, condition.columns()), std::back_inserter(receipt.items));
  std::int64_t& rows = activity.event().row_count.emplace(0);
  for (const upkeep::ErasureItem& item : receipt.items) rows += item.place == "table" ? item.rows : 0;
  return receipt;
}

}  // namespace tarn::query
