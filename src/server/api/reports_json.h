#pragma once

#include <algorithm>
#include <nlohmann/json.hpp>

#include "lake/credentials.h"
#include "lake/lake.h"
#include "upkeep/erase/receipt.h"

// How the native API spells the reports of the lake's commands, for the server and for its client. The names
// are a public interface. NOLINTBEGIN(modernize-*, performance-*, readability-identifier-naming): the JSON
// library's macros and names
namespace tarn::upkeep {

NLOHMANN_JSON_SERIALIZE_ENUM(TaskStatus, {{TaskStatus::kFailed, "failed"},
                                          {TaskStatus::kDone, "done"},
                                          {TaskStatus::kDue, "due"},
                                          {TaskStatus::kSkipped, "skipped"}})
NLOHMANN_JSON_SERIALIZE_ENUM(ErasureStatus, {{ErasureStatus::kUnfinished, "unfinished"},
                                             {ErasureStatus::kDue, "due"},
                                             {ErasureStatus::kDone, "done"},
                                             {ErasureStatus::kHeld, "held"},
                                             {ErasureStatus::kOutOfReach, "out-of-reach"}})
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(MaintenanceTask, table, task, status, files, detail)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(MaintenanceReport, tables, tasks)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Problem, table, file, cause)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(VerificationReport, tables, snapshots, files, bytes, problems,
                                   audit_records)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Advice, table, finding, detail, statement)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(AdviceReport, tables, advice, failures)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ErasureItem, place, name, status, rows, files, detail)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ErasureReceipt, id, preview, items)

}  // namespace tarn::upkeep

namespace tarn::ingest {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(FileNote, file, text)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(CrawledTable, name, format, location, created, columns, partition_keys,
                                   new_columns, new_partitions, files, sampled_files)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(TypeChange, column, from, to)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(CrawlReport, tables, changes, failures, warnings)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(SourceInfo, name, description)

}  // namespace tarn::ingest

namespace tarn::lake {

inline void to_json(nlohmann::json& out, const Credential& credential) {
  out = {{"id", credential.id},
         {"kind", NameOf(credential.kind)},
         {"principal", credential.principal},
         {"note", credential.note},
         {"created", FormatTime(credential.created)},
         {"expires", FormatTime(credential.expires)},
         {"revoked", credential.revoked}};
  if (!credential.secret.empty()) out["secret"] = credential.secret;
}

inline void from_json(const nlohmann::json& in, Credential& credential) {
  const auto time = [&](const char* name) {
    return ParseTime(in.at(name).get<std::string>()).value().micros;
  };
  const auto* kind = std::ranges::find(kCredentialKinds, in.at("kind").get<std::string>());
  credential = {in.at("id"),
                kind == kCredentialKinds.end() ? CredentialKind::kToken
                                               : static_cast<CredentialKind>(kind - kCredentialKinds.begin()),
                in.at("principal"),
                in.at("note"),
                time("created"),
                time("expires"),
                in.at("revoked"),
                in.value("secret", "")};
}

}  // namespace tarn::lake

namespace tarn {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(MetadataLocation, location, moved_from)

}  // namespace tarn
// NOLINTEND(modernize-*, performance-*, readability-identifier-naming)
