#pragma once

#include <chrono>
#include <filesystem>
#include <map>
#include <optional>
#include <string>

#include "base/limits.h"
#include "net/http.h"

namespace tarn::lake {

class Setting;

struct OidcOptions {
  std::string issuer;
  std::string audience;
  /// Empty to take it from the issuer's discovery document.
  std::string keys_url;
  std::filesystem::path trusted_certificates;
  std::string name_claim = "preferred_username";
  std::string groups_claim = "groups";
  /// A role for each group, both in lower case.
  std::map<std::string, std::string> roles;
  /// Whether a first sign-in may take over a user of that name whom an administrator made.
  bool existing_users = false;
  /// The console's, at the provider. Without one, the console offers only tokens.
  std::string client_id;
  /// The environment variable that holds its secret, if it has one.
  std::string client_secret_variable;
  std::string scopes = "openid profile email";
};

/// The `server` section of tarn.yml, and `limits.http_body`.
struct ServerOptions {
  net::Address listen{"127.0.0.1", 8181};
  std::string public_url;
  std::filesystem::path certificate;
  std::filesystem::path private_key;
  std::size_t connections = 512;
  std::chrono::milliseconds shutdown_timeout = std::chrono::seconds(25);
  /// How long the results of asynchronous queries are kept, where no workgroup names a place for them.
  std::chrono::milliseconds keep_results = std::chrono::days(1);
  /// The most that an asynchronous query, or an export as Parquet, may make the server keep.
  std::size_t result_size = 10240 * kMiB;
  /// How many asynchronous queries run at once.
  std::size_t running_queries = 8;
  bool open_metrics = false;
  /// How long a sign-in to the console lasts.
  std::chrono::milliseconds session_length = std::chrono::hours(12);
  std::optional<OidcOptions> oidc;
  std::size_t http_body = 256 * kMiB;
};

/// How clients reach a server that listens at `address`, without a last slash.
std::string UrlOf(const ServerOptions& server, const net::Address& address);

void ReadServer(const Setting& section, const std::filesystem::path& folder, ServerOptions& server);

}  // namespace tarn::lake
