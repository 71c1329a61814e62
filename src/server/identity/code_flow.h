#pragma once

#include <chrono>
#include <mutex>
#include <nlohmann/json.hpp>
#include <string>

#include "server/identity/oidc.h"

namespace tarn::server {

/// OpenID Connect's authorization code flow, with PKCE. The browser keeps what ties its two steps together,
/// so any server can take either. Thread-safe. Failures throw HttpError.
class CodeFlow {
 public:
  explicit CodeFlow(const lake::OidcOptions& options) : options_(options), verifier_(options) {}

  struct Departure {
    /// The provider's page.
    std::string url;
    /// The provider sends it back, and the browser must compare it.
    std::string state;
    std::string verifier;
  };

  Departure Begin(const std::string& redirect);
  lake::Identity Finish(const Lake& lake, const std::string& redirect, const std::string& code,
                        const std::string& verifier);

 private:
  nlohmann::json Provider();
  std::string Exchange(const std::string& redirect, const std::string& code, const std::string& verifier);

  const lake::OidcOptions options_;
  OidcVerifier verifier_;
  std::mutex mutex_;
  nlohmann::json provider_;
  std::chrono::steady_clock::time_point ask_again_;
};

}  // namespace tarn::server
