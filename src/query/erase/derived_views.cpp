#include "query/erase/derived_views.h"

#include <fmt/format.h>

#include "base/sql_text.h"
#include "catalog/materialized_view.h"
#include "iceberg/change_metadata.h"
#include "iceberg/holds.h"
#include "query/define/view_query.h"
#include "query/ocsf/classes.h"
#include "query/row_visitor.h"
#include "query/session.h"
#include "upkeep/erase/table_store.h"
#include "upkeep/neighbours.h"

namespace tarn::query {
namespace {

using catalog::TableName;
using catalog::TableRecord;
using iceberg::TableMetadata;
using upkeep::Erasure;
using upkeep::ErasureItem;
using upkeep::ErasureStatus;

ViewQuery QueryOf(const TableName& name, const TableMetadata& view) {
  return ParseViewQuery(view.Property(catalog::kViewSqlProperty, ""),
                        view.Property("tarn.view.database", name.database));
}

/// Finds the derived views, each after those that it reads.
class Derivations {
 public:
  explicit Derivations(const Erasure& erasure) : warehouse_(erasure.warehouse) {
    for (const TableRecord& table : erasure.tables) sources_.insert(table.uuid);
    for (const TableRecord& table : upkeep::AllTables(warehouse_.catalog())) Visit(table);
  }

  std::vector<TableRecord> views;

 private:
  std::vector<TableName> ReadBy(const TableRecord& table) const {
    try {
      if (table.kind == catalog::TableKind::kView) return ParseViewQuery(table).sources;
      const auto version = table.managed() ? warehouse_.Load(table.name) : std::nullopt;
      if (!version || !version->metadata.properties.contains(catalog::kViewSqlProperty)) return {};
      return QueryOf(table.name, version->metadata).sources;
    } catch (const Error& error) {
      if (!upkeep::IsLoss(error)) throw;
      return {};  // The receipt names it as a table that cannot be read.
    }
  }

  /// Whether its rows may come from the erased ones.
  bool Visit(const TableRecord& table) {
    // The system's tables lose rows and text too.
    const bool source = sources_.contains(table.uuid) || EqualsIgnoreCase(table.name.database, "system");
    const auto [known, is_new] = verdicts_.try_emplace(table.uuid, source);
    if (!is_new) return known->second;
    bool derived = false;
    for (const TableName& name : ReadBy(table)) {
      // Metadata tables show bounds and partition values.
      for (const std::string& named : std::set{name.table, name.table.substr(0, name.table.rfind('$'))}) {
        if (const auto read = warehouse_.catalog().FindTable({name.database, named}))
          derived = Visit(*read) || derived;
      }
      if (ocsf::FindView(name) == nullptr) continue;
      for (const TableRecord& log : warehouse_.catalog().ListTables("logs"))
        derived = derived || sources_.contains(log.uuid);
    }
    if (derived && table.managed()) views.push_back(table);
    return known->second = source || derived;
  }

  const catalog::Warehouse& warehouse_;
  std::set<std::string> sources_;
  std::map<std::string, bool> verdicts_;
};

/// All but the current snapshot and the held ones.
bool ForgetHistory(TableMetadata& view) {
  std::erase_if(view.refs, [&](const auto& named) {
    return named.second.snapshot_id != view.current_snapshot_id && !IsHold(named.second);
  });
  const TableMetadata before = view;
  if (!view.snapshot_log.empty())
    view.snapshot_log.erase(view.snapshot_log.begin(), view.snapshot_log.end() - 1);
  view.metadata_log.clear();
  return std::erase_if(view.snapshots, [&](const iceberg::Snapshot& snapshot) {
           return snapshot.id != before.current_snapshot_id && !IsHeld(before, snapshot.id);
         }) > 0;
}

/// As a table in which no row is sought, it loses what its manifests still say of the files that it had.
class DerivedView final : public upkeep::TableStore {
 public:
  DerivedView(Erasure& erasure, Service& service, const TableName& name)
      : TableStore(erasure, "view", name, std::make_unique<upkeep::RowFinder>()), service_(service) {}

  void Survey() override {
    TableStore::Survey();
    const std::optional<TableMetadata> view = Load();
    if (!view) return;
    holds_ = HoldsOf(*view);
    tags_ = std::ranges::count_if(
        view->refs, [](const auto& named) { return named.second.type == "tag" && !IsHold(named.second); });
    travels_ = QueryOf(name(), *view).travels;
  }

  void Purge() override {
    const std::optional<TableMetadata> view = Load();
    if (!view || (!view->snapshots.empty() && !Refresh())) return;
    Change(ForgetHistory);
    TableStore::Erase();
    Change([&](TableMetadata& table) {
      bool changed = false;
      for (iceberg::Snapshot& snapshot : table.snapshots) {
        if (IsHeld(table, snapshot.id)) changed = SetErasureOwed(snapshot, erasure().id, true) || changed;
      }
      return changed;
    });
    TableStore::Purge();
  }

  void Report(std::vector<ErasureItem>& items) const override {
    if (failure_) {
      items.push_back(
          {.place = "view",
           .name = name().ToString(),
           .status = ErasureStatus::kUnfinished,
           .detail = fmt::format("its refresh fails with {}; mend it or drop it", ErrorCodeName(*failure_))});
      return;
    }
    TableStore::Report(items);
    if (travels_) {
      items.push_back(
          {.place = "view",
           .name = name().ToString(),
           .status = ErasureStatus::kOutOfReach,
           .detail = "its query reads an earlier version, and keeps the rows if a hold keeps them there"});
    }
    for (const iceberg::Hold& hold : holds_) {
      items.push_back(
          {.place = "hold",
           .name = name().ToString(),
           .status = ErasureStatus::kHeld,
           .detail = fmt::format("the hold {:?} keeps snapshot {}, which may have been made from the rows",
                                 hold.name, hold.snapshot_id)});
    }
  }

 private:
  std::string Describe(const Tally& /*tally*/) const override {
    return "refreshed in full, without its history" + (tags_ > 0 ? " and its " + Counted(tags_, "tag") : "");
  }

  void Change(std::function<bool(TableMetadata&)> change) {
    const catalog::Warehouse& warehouse = erasure().warehouse;
    const auto lease = warehouse.catalog().leases().Take();
    iceberg::ChangeMetadata update(warehouse.store(), std::move(change));
    static_cast<void>(warehouse.Commit({{name(), &update}}));
  }

  bool Refresh() {
    try {
      RowVisitor sink([](const Value&) {});
      Session(service_).Run(fmt::format("REFRESH MATERIALIZED VIEW {}.{} FULL",
                                        SqlIdentifier(name().database), SqlIdentifier(name().table)),
                            sink, erasure().request.cancel);
    } catch (const Error& error) {
      if (error.code() == ErrorCode::kCancelled) throw;
      failure_ = error.code();
    }
    return !failure_;
  }

  Service& service_;
  std::vector<iceberg::Hold> holds_;
  std::int64_t tags_ = 0;
  bool travels_ = false;
  std::optional<ErrorCode> failure_;
};

class DerivedViews final : public upkeep::ErasableStore {
 public:
  DerivedViews(Erasure& erasure, Service& service) : erasure_(erasure), service_(service) {}

  void Survey() override {
    views_.clear();
    for (const TableRecord& view : DerivedViewsOf(erasure_))
      views_.emplace_back(std::make_unique<DerivedView>(erasure_, service_, view.name))->Survey();
  }

  /// They wait until their tables are clean for good, and no view is still being created from the rows.
  bool Erase() override { return false; }

  void Purge() override {
    Survey();
    for (const auto& view : views_) view->Purge();
  }

  void Report(std::vector<ErasureItem>& items) const override {
    for (const auto& view : views_) view->Report(items);
  }

 private:
  Erasure& erasure_;
  Service& service_;
  upkeep::ErasableStores views_;
};

}  // namespace

std::vector<TableRecord> DerivedViewsOf(const Erasure& erasure) { return Derivations(erasure).views; }

std::unique_ptr<upkeep::ErasableStore> DerivedViewStore(Erasure& erasure, Service& service) {
  return std::make_unique<DerivedViews>(erasure, service);
}

}  // namespace tarn::query
