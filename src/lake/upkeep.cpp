#include <fmt/ranges.h>

#include <algorithm>

#include "detect/options.h"
#include "lake/rights.h"
#include "lake/state.h"
#include "query/alerts/retention.h"
#include "query/alerts/tables.h"
#include "upkeep/advise.h"
#include "upkeep/maintain.h"
#include "upkeep/neighbours.h"
#include "upkeep/verify.h"
#include "upkeep/verify_audit.h"

namespace tarn {
namespace {

enum class Wanted : std::uint8_t { kManaged, kIceberg };

/// All tables of the wanted kind, or the named ones, each once. Throws before any work if a name is wrong.
std::vector<catalog::TableRecord> Choose(catalog::Catalog& catalog, const std::vector<std::string>& names,
                                         Wanted wanted) {
  const auto unwanted = [&](const catalog::TableRecord& table) {
    return wanted == Wanted::kManaged ? !table.managed() : table.kind != catalog::TableKind::kIceberg;
  };
  std::vector<catalog::TableRecord> tables;
  if (names.empty()) {
    tables = upkeep::AllTables(catalog);
    std::erase_if(tables, unwanted);
  }
  for (const std::string& text : names) {
    const catalog::TableName name = lake::ParseTableName(text);
    std::optional<catalog::TableRecord> table = catalog.FindTable(name);
    if (!table) throw lake::MissingTable(name);
    if (unwanted(*table)) catalog::RequireManaged(*table);
    if (std::ranges::find(tables, table->uuid, &catalog::TableRecord::uuid) == tables.end())
      tables.push_back(std::move(*table));
  }
  return tables;
}

/// Empty if nothing is due.
std::optional<upkeep::MaintenanceTask> RetainEvidence(query::Service& service,
                                                      const catalog::Warehouse& warehouse,
                                                      const query::EvidenceRetention& retention) {
  upkeep::MaintenanceTask task{.table = query::AlertsTable().ToString(), .task = "retention"};
  try {
    const query::ExpiredEvidence expired = ExpireEvidence(service, warehouse, retention);
    if (expired.matches == 0) return std::nullopt;
    if (retention.dry_run) task.status = upkeep::TaskStatus::kDue;
    task.detail = fmt::format("{} {} {}, and what {} copied", retention.dry_run ? "drop" : "dropped",
                              FormatCount(expired.matches), expired.matches == 1 ? "match" : "matches",
                              Counted(expired.alerts, "alert"));
  } catch (const Error& error) {
    if (error.code() == ErrorCode::kCancelled) throw;
    task.status = upkeep::TaskStatus::kFailed;
    task.detail = error.what();
  }
  return task;
}

}  // namespace

upkeep::MaintenanceReport Lake::Maintain(const upkeep::MaintenanceRequest& request) {
  const catalog::Warehouse& warehouse = state_->Require();
  const upkeep::Workshop workshop{[&]() -> engine::Database& { return state_->Queries().database(); },
                                  state_->config.query.scratch_folder};
  const auto maintain = [&] {
    const auto tables = Choose(warehouse.catalog(), request.tables, Wanted::kManaged);
    const auto is_alerts = [](const catalog::TableRecord& table) {
      return table.name.ToString() == query::AlertsTable().ToString();
    };
    // First, so that compaction and VACUUM can take what it leaves.
    std::optional<upkeep::MaintenanceTask> evidence;
    if (std::ranges::any_of(tables, is_alerts)) {
      evidence = RetainEvidence(state_->Queries(), warehouse,
                                {state_->config.detect->keep_evidence, request.dry_run, request.cancel});
    }
    if (evidence && request.on_task) request.on_task(*evidence);
    upkeep::MaintenanceReport report = upkeep::Maintain(warehouse, tables, workshop, request);
    if (evidence) report.tasks.insert(report.tasks.begin(), *evidence);
    return report;
  };
  if (request.dry_run) {
    state_->RequireAdministrator(principal_, "maintain");
    return maintain();
  }
  upkeep::MaintenanceReport report;
  state_->Act(principal_, "maintain", fmt::to_string(fmt::join(request.tables, " ")),
              [&](policy::Guard& guard) {
                guard.RequireAdministrator("run `tarn maintain`");
                state_->RecordStart(guard);
                report = maintain();
                for (const upkeep::MaintenanceTask& task : report.tasks)
                  guard.activity().NoteTable(task.table);
              });
  return report;
}

upkeep::VerificationReport Lake::Verify(const upkeep::VerificationRequest& request) {
  state_->RequireAdministrator(principal_, "verify");
  upkeep::VerificationReport report;
  const auto& postgres = state_->config.catalog.postgres;
  const std::string catalog_name =
      postgres ? Describe(*postgres) : (state_->folder / lake::kCatalogFile).string();
  // Opening it would make a sound catalog of it, with no tables.
  if (std::error_code ignored; !postgres && std::filesystem::file_size(catalog_name, ignored) == 0) {
    report.problems.push_back({"", catalog_name, "it is empty"});
    return report;
  }
  try {
    const catalog::Warehouse& warehouse = state_->Require();
    const catalog::Integrity integrity = warehouse.catalog().CheckIntegrity();
    for (const std::string& fault : integrity.faults) report.problems.push_back({"", catalog_name, fault});
    engine::Database* database = request.quick ? nullptr : &state_->Queries().database();
    for (const catalog::TableRecord& table : Choose(warehouse.catalog(), request.tables, Wanted::kIceberg))
      upkeep::VerifyTable(warehouse, database, table, integrity, request, report);
    if (request.tables.empty() || request.audit_head)
      upkeep::VerifyAudit(warehouse, database, request, report);
  } catch (const Error& error) {
    if (error.code() != ErrorCode::kCatalog) throw;
    report.problems.push_back({"", catalog_name, error.what()});
  }
  return report;
}

std::string Lake::AuditHead() {
  state_->RequireAdministrator(principal_, "audit head");
  return upkeep::AuditHead(state_->Require().catalog());
}

upkeep::AdviceReport Lake::Advise(const upkeep::AdviceRequest& request) {
  const catalog::Warehouse& warehouse = state_->Require();
  state_->RequireAdministrator(principal_, "advise");
  upkeep::AdviceReport report;
  for (const catalog::TableRecord& table : Choose(warehouse.catalog(), request.tables, Wanted::kManaged)) {
    if (request.cancel != nullptr) request.cancel->ThrowIfCancelled();
    ++report.tables;
    try {
      std::ranges::move(upkeep::Advise(warehouse, table.name), std::back_inserter(report.advice));
    } catch (const Error& error) {
      report.failures.push_back({table.name.ToString(), "", error.what()});
    }
  }
  return report;
}

}  // namespace tarn
