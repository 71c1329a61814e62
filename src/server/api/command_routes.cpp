// A route for each of the program's commands that is neither SQL nor ingest.

#include <fmt/format.h>

#include "base/duration.h"
#include "ingest/trial/trial_json.h"
#include "lake/admission.h"
#include "lake/preview.h"
#include "policy/onlooker.h"
#include "server/api/reports_json.h"
#include "server/api/routes.h"

namespace tarn::server {
namespace {

using nlohmann::json;

std::vector<std::string> TablesOf(const json& body) {
  return body.value("tables", std::vector<std::string>());
}

net::Response Me(Call& call) {
  const lake::Standing standing = lake::StandingOf(call.lake());
  return JsonResponse({{"principal", policy::SubjectOf(call.lake().principal())},
                       {"credential", call.identity().credential},
                       {"expires", FormatTime(call.identity().expires)},
                       {"roles", standing.roles},
                       {"workgroups", standing.workgroups},
                       {"administrator", standing.administrator},
                       {"limits", {{"sql_size", call.lake().limits().sql_size}}}});
}

net::Response Sources(Call& call) { return JsonResponse({{"sources", call.lake().AllSources()}}); }

net::Response Preview(Call& call) {
  const ingest::TrialReport report = lake::PreviewSource(
      call.lake(), call.Path("source"), ReadFields(call, {"text"}).at("text"), &call.cancel());
  // As text, since the JSON library would round numbers.
  std::string body;
  for (const auto& [name, value] : ingest::MembersAsJson(report, {}))
    body += fmt::format("{}\"{}\":{}", body.empty() ? '{' : ',', name, value);
  return {200, "application/json", body + "}\n"};
}

net::Response FindMetadata(Call& call) { return JsonResponse(call.lake().FindMetadata(call.Path("table"))); }

net::Response Register(Call& call) {
  const json body = ReadFields(call, {"metadata_file", "adopt"});
  std::invoke(body.value("adopt", false) ? &Lake::AdoptTable : &Lake::RegisterTable, call.lake(),
              call.Path("table"), body.at("metadata_file").get<std::string>());
  return JsonResponse(json::object());
}

net::Response Crawl(Call& call) {
  const json body = ReadFields(call, {"location", "accept_changes", "full", "header"});
  return JsonResponse(
      call.lake().Crawl({call.Path("table"), body.at("location"), body.value("accept_changes", false),
                         body.value("full", false), Optional<bool>(body, "header"), &call.cancel()}));
}

net::Response Maintain(Call& call) {
  const json body = ReadFields(call, {"tables", "dry_run"});
  return JsonResponse(call.lake().Maintain(
      {.tables = TablesOf(body), .dry_run = body.value("dry_run", false), .cancel = &call.cancel()}));
}

net::Response Verify(Call& call) {
  const json body = ReadFields(call, {"tables", "quick", "audit_head"});
  return JsonResponse(call.lake().Verify(
      {TablesOf(body), body.value("quick", false), &call.cancel(), Optional(body, "audit_head")}));
}

net::Response Advise(Call& call) {
  return JsonResponse(call.lake().Advise({TablesOf(ReadFields(call, {"tables"})), &call.cancel()}));
}

net::Response Erase(Call& call) {
  const json body = ReadFields(call, {"tables", "where", "confirmed", "wait_seconds"});
  return JsonResponse(
      call.lake().Erase({TablesOf(body), body.at("where"), body.value("confirmed", false),
                         std::chrono::seconds(body.value("wait_seconds", 60U)), &call.cancel()}));
}

net::Response AuditHead(Call& call) { return JsonResponse({{"head", call.lake().AuditHead()}}); }

net::Response Issue(Call& call) {
  const json body = ReadFields(call, {"principal", "access_key", "link", "lifetime", "note"});
  lake::CredentialRequest request{.principal = body.at("principal"), .note = body.value("note", "")};
  if (body.value("access_key", false)) request.kind = lake::CredentialKind::kAccessKey;
  if (body.value("link", false)) {
    if (body.value("access_key", false))
      throw Error(ErrorCode::kUsage, "ask for an access key or a link, not both");
    request.kind = lake::CredentialKind::kLink;
    request.lifetime = lake::kLinkLifetime;
  }
  if (const auto text = Optional(body, "lifetime")) {
    const auto lifetime = ParseDuration(*text);
    if (!lifetime)
      throw Error(ErrorCode::kUsage, "lifetime must be a time such as 12h or 90d, and at most 3 years");
    request.lifetime = *lifetime;
  }
  return JsonResponse(lake::IssueCredential(call.lake(), request), 201);
}

net::Response ListCredentials(Call& call) {
  return JsonResponse({{"credentials", lake::ListCredentials(call.lake())}});
}

net::Response Revoke(Call& call) {
  return JsonResponse(lake::RevokeCredential(call.lake(), call.Path("id")));
}

}  // namespace

void AddCommandRoutes(Context& context, Routes& routes) {
  routes.insert(routes.end(), {
                                  {"GET", "/api/v1/me", Me},
                                  {"GET", "/api/v1/sources", Sources},
                                  {"POST", "/api/v1/sources/{source}/preview", Preview},
                                  {"GET", "/api/v1/tables/{table}/metadata-location", FindMetadata},
                                  {"POST", "/api/v1/tables/{table}/register", Register},
                                  {"POST", "/api/v1/tables/{table}/crawl", Crawl},
                                  {"POST", "/api/v1/maintain", Maintain},
                                  {"POST", "/api/v1/verify", Verify},
                                  {"POST", "/api/v1/advise", Advise},
                                  {"POST", "/api/v1/erase", Erase, NativeFailure,
                                   BodyLimitFor(context.lake.limits().sql_size)},
                                  {"GET", "/api/v1/audit/head", AuditHead},
                                  {"POST", "/api/v1/credentials", Issue},
                                  {"GET", "/api/v1/credentials", ListCredentials},
                                  {"DELETE", "/api/v1/credentials/{id}", Revoke},
                              });
}

}  // namespace tarn::server
