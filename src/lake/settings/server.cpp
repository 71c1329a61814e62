#include "lake/settings/server.h"

#include "lake/setting.h"

namespace tarn::lake {
namespace {

OidcOptions ReadOidc(const Setting& section, const std::filesystem::path& folder) {
  OidcOptions oidc;
  section.Section({
      {"issuer", [&](const Setting& s) { oidc.issuer = s.Text(); }},
      {"audience", [&](const Setting& s) { oidc.audience = s.Text(); }},
      {"keys_url", [&](const Setting& s) { oidc.keys_url = s.Url(); }},
      {"trusted_certificates", [&](const Setting& s) { oidc.trusted_certificates = folder / s.Text(); }},
      {"existing_users", [&](const Setting& s) { oidc.existing_users = s.Flag(); }},
      {"client_id", [&](const Setting& s) { oidc.client_id = s.Text(); }},
      {"client_secret_variable", [&](const Setting& s) { oidc.client_secret_variable = s.Text(); }},
      {"scopes", [&](const Setting& s) { oidc.scopes = s.Text(); }},
      {"name_claim", [&](const Setting& s) { oidc.name_claim = s.Text(); }},
      {"groups_claim", [&](const Setting& s) { oidc.groups_claim = s.Text(); }},
      {"roles",
       [&](const Setting& s) {
         s.Entries([&](const std::string& group, const Setting& role) {
           oidc.roles[group] = ToLower(role.Text());
         });
       }},
  });
  if (oidc.issuer.empty() || oidc.audience.empty() || oidc.roles.empty())
    section.Fail("server.oidc needs an issuer, an audience and roles",
                 "roles gives a role of the lake for each group");
  return oidc;
}

void ReadTls(const Setting& section, const std::filesystem::path& folder, ServerOptions& server) {
  section.Section({
      {"certificate", [&](const Setting& s) { server.certificate = folder / s.Text(); }},
      {"private_key", [&](const Setting& s) { server.private_key = folder / s.Text(); }},
  });
  if (server.certificate.empty() || server.private_key.empty())
    section.Fail("server.tls needs a certificate and a private_key", "name a PEM file for each");
}

}  // namespace

std::string UrlOf(const ServerOptions& server, const net::Address& address) {
  if (!server.public_url.empty()) return server.public_url;
  return (server.certificate.empty() ? "http://" : "https://") + address.ToString();
}

void ReadServer(const Setting& section, const std::filesystem::path& folder, ServerOptions& server) {
  section.Section({
      {"listen", [&](const Setting& s) { server.listen = s.Address(); }},
      {"public_url", [&](const Setting& s) { server.public_url = s.Url(); }},
      {"tls", [&](const Setting& s) { ReadTls(s, folder, server); }},
      {"connections", [&](const Setting& s) { server.connections = s.Number(1, 10'000); }},
      {"shutdown_timeout", [&](const Setting& s) { server.shutdown_timeout = s.Duration(); }},
      {"keep_results", [&](const Setting& s) { server.keep_results = s.Duration(); }},
      {"result_size", [&](const Setting& s) { server.result_size = s.Size(kKiB); }},
      {"running_queries", [&](const Setting& s) { server.running_queries = s.Number(1, 1000); }},
      {"open_metrics", [&](const Setting& s) { server.open_metrics = s.Flag(); }},
      {"session_length", [&](const Setting& s) { server.session_length = s.Duration(); }},
      {"oidc", [&](const Setting& s) { server.oidc = ReadOidc(s, folder); }},
  });
}

}  // namespace tarn::lake
