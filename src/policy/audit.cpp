#include "policy/audit.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "base/crypto.h"
#include "base/error.h"

namespace tarn::policy {
namespace {

using nlohmann::json;

std::string Dump(const json& value) { return value.dump(-1, ' ', false, json::error_handler_t::replace); }

// These names, in sorted order, are what is hashed: changing one breaks every chain.
json Chained(const AuditRecord& record) {
  const AuditEvent& event = record.event;
  return {{"sequence", record.sequence},      {"ts", record.time},
          {"query_id", event.query_id},       {"principal", event.principal},
          {"workgroup", event.workgroup},     {"action", event.action},
          {"outcome", event.outcome},         {"error_code", event.error_code},
          {"tables", event.tables},           {"snapshots", event.snapshots},
          {"columns", event.columns},         {"filtered", event.filtered},
          {"row_count", event.row_count},     {"bytes_scanned", event.bytes_scanned},
          {"duration_ms", event.duration_ms}, {"result_location", event.result_location},
          {"erased", event.erased},           {"digest", record.digest}};
}

bool EndsStatement(const AuditEvent& event) { return !event.workgroup.empty() && event.outcome != "started"; }

std::optional<std::int64_t> NumberOrNull(const json& value) {
  return value.is_null() ? std::nullopt : std::optional(value.get<std::int64_t>());
}

AuditEvent ReadEvent(const json& chained) {
  AuditEvent event{.query_id = chained.at("query_id"),
                   .principal = chained.at("principal"),
                   .workgroup = chained.at("workgroup"),
                   .action = chained.at("action"),
                   .outcome = chained.at("outcome"),
                   .error_code = chained.at("error_code"),
                   .tables = chained.at("tables"),
                   .columns = chained.at("columns"),
                   .filtered = chained.at("filtered"),
                   .row_count = NumberOrNull(chained.at("row_count")),
                   .bytes_scanned = chained.at("bytes_scanned"),
                   .duration_ms = chained.at("duration_ms"),
                   .result_location = chained.at("result_location")};
  std::ranges::transform(chained.at("snapshots"), std::back_inserter(event.snapshots), NumberOrNull);
  std::ranges::transform(chained.at("erased"), std::back_inserter(event.erased), NumberOrNull);
  return event;
}

}  // namespace

catalog::AuditAppend Seal(const AuditEvent& event) {
  const bool ends_statement = EndsStatement(event);
  catalog::AuditAppend append{[event, ends_statement](std::int64_t sequence, const std::string& previous) {
    AuditRecord record{.sequence = sequence, .time = Now(), .event = event, .salt = NewSecret()};
    record.digest = DigestOf(record);
    return catalog::AuditRow{.sequence = sequence,
                             .time = record.time,
                             .principal = event.principal,
                             .query_id = ends_statement ? event.query_id : "",
                             .record = Dump(Chained(record)),
                             .hash = HashOf(record, previous),
                             .text = Dump({{"salt", record.salt},
                                           {"statement", event.statement},
                                           {"reason", event.reason},
                                           {"result", event.result_note}}),
                             .result_location = event.result_location};
  }};
  if (ends_statement) {
    append.usage = {event.workgroup, 1, event.outcome == "succeeded" ? 0 : 1, event.bytes_scanned,
                    event.duration_ms};
  }
  return append;
}

AuditRecord Unseal(const catalog::AuditRow& row) {
  try {
    const json chained = json::parse(row.record);
    AuditRecord record{.sequence = row.sequence,
                       .time = chained.at("ts"),
                       .event = ReadEvent(chained),
                       .digest = chained.at("digest"),
                       .hash = row.hash};
    const AuditEvent& event = record.event;
    // The row keeps bytes that are not UTF-8, which the record has replaced.
    const auto differ = [](const std::string& a, const std::string& b) {
      return a != b && Dump(a) != Dump(b);
    };
    if (differ(row.principal, event.principal) ||
        row.query_id != (EndsStatement(event) ? event.query_id : "") ||
        (!row.result_location.empty() && differ(row.result_location, event.result_location)))
      throw Error(ErrorCode::kCorrupt, fmt::format("audit record {} has been altered", row.sequence));
    if (row.text.empty()) return record;
    const json text = json::parse(row.text);
    record.salt = text.at("salt");
    record.event.statement = text.at("statement");
    record.event.reason = text.at("reason");
    record.event.result_note = text.at("result");
    return record;
  } catch (const json::exception&) {
    throw Error(ErrorCode::kCorrupt, fmt::format("the catalog's audit record {} is damaged", row.sequence));
  }
}

std::string DigestOf(const AuditRecord& record) {
  return Sha256(Dump(json::array({record.salt, record.event.statement, record.event.reason})));
}

std::string HashOf(const AuditRecord& record, const std::string& previous_hash) {
  return Sha256(previous_hash + Dump(Chained(record)));
}

}  // namespace tarn::policy
