#include <fmt/format.h>

#include "cli/backend.h"
#include "cli/formats.h"
#include "cli/remote_result.h"
#include "server/api/reports_json.h"
#include "server/api/result_events.h"

namespace tarn::cli {
namespace {

using nlohmann::json;

class RemoteSession final : public SqlSession {
 public:
  RemoteSession(Remote& remote, std::string workgroup) : remote_(remote), workgroup_(std::move(workgroup)) {}

  query::Stats Run(std::string_view sql, query::ResultSink& sink, bool exports) override {
    const json body = {{"sql", sql}, {"workgroup", workgroup_}, {"database", database_}, {"export", exports}};
    const json outcome = ReceiveResult(remote_, JsonCall("POST", "/api/v1/stream", body), sink);
    database_ = outcome.at("database");
    return StatsOf(outcome);
  }

  query::Stats ExportParquet(std::string_view sql,
                             const std::function<void(std::string_view)>& write) override {
    net::Call call = JsonCall("POST", "/api/v1/export",
                              {{"sql", sql}, {"workgroup", workgroup_}, {"database", database_}});
    call.receive = write;
    return server::ReadStats(
        json::parse(net::Find(remote_.Send(std::move(call)).headers, "tarn-stats").value_or("")));
  }

  std::string ExportPolicy() override { return remote_.Ask("GET", "/api/v1/policy", nullptr).at("script"); }

  void ApplyPolicy(std::string_view script, bool dry_run, query::ResultSink& sink) override {
    const json answer = remote_.Ask("PUT", "/api/v1/policy", {{"script", script}, {"dry_run", dry_run}});
    for (const json& notice : answer.at("notices")) sink.Notify({notice.at("warning"), notice.at("message")});
    query::ResultHeader header;
    for (const json& name : answer.at("columns")) header.row.children.push_back({.name = name});
    sink.Begin(header);
    for (const json& cells : answer.at("rows")) sink.Row({header.row, TextRow(cells), 0});
    sink.End();
  }

 private:
  Remote& remote_;
  std::string workgroup_;
  std::string database_;
};

std::string TableRoute(const std::string& table, const char* verb) {
  return fmt::format("/api/v1/tables/{}/{}", net::PercentEncode(table), verb);
}

template <typename T>
json OrNull(const std::optional<T>& value) {
  return value ? json(*value) : json();
}

class RemoteBackend final : public Backend {
 public:
  explicit RemoteBackend(std::string url) : url_(std::move(url)), remote_(url_) {}

  std::size_t LongestSql() override { return Get("/api/v1/me").at("limits").at("sql_size"); }
  std::vector<ingest::SourceInfo> Sources() override { return Get("/api/v1/sources").at("sources"); }
  ingest::Summary Ingest(const ingest::Request& request) override { return IngestRemotely(url_, request); }
  std::unique_ptr<SqlSession> NewSession(const std::string& workgroup) override {
    return std::make_unique<RemoteSession>(remote_, workgroup);
  }
  MetadataLocation FindMetadata(const std::string& table) override {
    return Get(TableRoute(table, "metadata-location"));
  }
  void RegisterTable(const std::string& table, const std::string& metadata_file, bool adopt) override {
    Post(TableRoute(table, "register"), {{"metadata_file", metadata_file}, {"adopt", adopt}});
  }
  ingest::CrawlReport Crawl(const ingest::CrawlRequest& request) override {
    return Post(TableRoute(request.table, "crawl"), {{"location", request.location},
                                                     {"accept_changes", request.accept_changes},
                                                     {"full", request.full},
                                                     {"header", OrNull(request.header)}});
  }
  upkeep::MaintenanceReport Maintain(const upkeep::MaintenanceRequest& request) override {
    upkeep::MaintenanceReport report =
        Post("/api/v1/maintain", {{"tables", request.tables}, {"dry_run", request.dry_run}});
    if (request.on_task) std::ranges::for_each(report.tasks, request.on_task);
    return report;
  }
  upkeep::VerificationReport Verify(const upkeep::VerificationRequest& request) override {
    return Post(
        "/api/v1/verify",
        {{"tables", request.tables}, {"quick", request.quick}, {"audit_head", OrNull(request.audit_head)}});
  }
  upkeep::AdviceReport Advise(const upkeep::AdviceRequest& request) override {
    return Post("/api/v1/advise", {{"tables", request.tables}});
  }
  upkeep::ErasureReceipt Erase(const upkeep::ErasureRequest& request) override {
    return Post("/api/v1/erase", {{"tables", request.tables},
                                  {"where", request.where},
                                  {"confirmed", request.confirmed},
                                  {"wait_seconds", request.patience / std::chrono::seconds(1)}});
  }
  std::string AuditHead() override { return Get("/api/v1/audit/head").at("head"); }
  lake::Credential IssueCredential(const lake::CredentialRequest& request) override {
    json body = {{"principal", request.principal},
                 {"note", request.note},
                 {"access_key", request.kind == lake::CredentialKind::kAccessKey},
                 {"lifetime", fmt::format("{}ms", request.lifetime.count())}};
    // A server from before the console refuses the key.
    if (request.kind == lake::CredentialKind::kLink) body["link"] = true;
    return Post("/api/v1/credentials", body);
  }
  std::vector<lake::Credential> ListCredentials() override {
    return Get("/api/v1/credentials").at("credentials");
  }
  lake::Credential RevokeCredential(const std::string& id) override {
    return remote_.Ask("DELETE", "/api/v1/credentials/" + net::PercentEncode(id), nullptr);
  }

 private:
  json Get(const std::string& target) { return remote_.Ask("GET", target, nullptr); }
  json Post(const std::string& target, const json& body) { return remote_.Ask("POST", target, body); }

  std::string url_;
  Remote remote_;
};

}  // namespace

json ReceiveResult(Remote& remote, net::Call call, query::ResultSink& sink) {
  server::EventReader events(sink);
  call.receive = [&](std::string_view bytes) { events.Take(bytes); };
  remote.Send(std::move(call));
  return events.Outcome();
}

query::Stats StatsOf(const json& outcome) {
  if (outcome.contains("error")) throw ReadError(outcome.at("error"));
  return server::ReadStats(outcome.at("stats"));
}

query::Stats AskForResult(Remote& remote, const std::string& method, const std::string& target,
                          const json& body, query::ResultSink& sink) {
  return StatsOf(ReceiveResult(remote, JsonCall(method, target, body), sink));
}

std::unique_ptr<Backend> ConnectToServer(const std::string& url) {
  return std::make_unique<RemoteBackend>(url);
}

}  // namespace tarn::cli
