#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "catalog/sql/database.h"

namespace tarn::catalog::sql {

std::unique_ptr<FactStore> OpenFacts(Database& database);
std::unique_ptr<AuditStore> OpenAudit(Database& database);
std::unique_ptr<ExternalPartitions> OpenPartitions(Database& database);
Integrity CheckIntegrity(Database& database);
/// Of what OpenCatalog() gave.
Database& DatabaseOf(Catalog& catalog);

// These take part in the caller's transaction.

std::optional<std::string> ReadSetting(Connection& db, const std::string& key);
void WriteSetting(Connection& db, const std::string& key, const std::optional<std::string>& value);

void AppendAuditRow(Connection& db, const AuditAppend& append);
/// Does nothing without a `principal`.
void AddFact(Connection& db, const char* kind, const std::string& scope, const std::string& principal);
void DropFacts(Connection& db, const std::string& scope);

std::int64_t ReadRollbacks(Connection& db);
std::vector<LedgerMark> ReadMarks(Connection& db, const std::string& table_uuid, const std::string& head);
bool IsSeen(Connection& db, const std::string& table_uuid, const SeenObject& object);
std::optional<std::string> ReadCheckpoint(Connection& db, const std::string& table_uuid,
                                          const std::string& key);
void RecordArrival(Connection& db, const Arrival& arrival);
std::vector<Arrival> ReadArrivals(Connection& db, const std::string& table_uuid);
/// Unless it gives kDone, the transaction must be rolled back.
SwapResult SwapAndRecord(Connection& db, const std::vector<PointerSwap>& swaps, const LedgerUpdate& ledger);

}  // namespace tarn::catalog::sql
