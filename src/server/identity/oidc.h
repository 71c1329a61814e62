#pragma once

#include <chrono>
#include <map>
#include <mutex>
#include <optional>
#include <string>

#include "lake/credentials.h"
#include "lake/settings/server.h"

namespace tarn::server {

/// Checks the JSON Web Tokens of one identity provider. Thread-safe.
class OidcVerifier {
 public:
  explicit OidcVerifier(lake::OidcOptions options) : options_(std::move(options)) {}

  /// Throws HttpError, with 401 for a token that is not valid and 503 while the provider's keys cannot be
  /// had.
  lake::Identity Check(const Lake& lake, const std::string& token);
  /// The same for an ID token that was issued to the console, for the sign-in that sent `nonce`.
  lake::Identity CheckIdToken(const Lake& lake, const std::string& token, const std::string& nonce);

 private:
  using Clock = std::chrono::steady_clock;

  lake::Identity Verify(const Lake& lake, const std::string& token, const std::optional<std::string>& nonce);
  /// As PEM.
  std::optional<std::string> FindKey(const std::string& id);
  std::map<std::string, std::string> FetchKeys() const;

  const lake::OidcOptions options_;
  std::mutex mutex_;
  std::map<std::string, std::string> keys_;
  std::optional<Clock::time_point> fetched_;
  std::optional<Clock::time_point> tried_;
};

}  // namespace tarn::server
