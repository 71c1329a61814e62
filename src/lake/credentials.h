#pragma once

#include <array>
#include <chrono>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "base/time.h"
#include "lake/lake.h"

// How a caller of the server proves who they are.
namespace tarn::lake {

/// A link opens the console once, and a session is what that, or any other sign-in to it, gives.
enum class CredentialKind : std::uint8_t { kToken, kAccessKey, kLink, kSession };
inline constexpr auto kCredentialKinds =
    std::to_array<std::string_view>({"token", "access-key", "link", "session"});
std::string_view NameOf(CredentialKind kind);

inline constexpr auto kLinkLifetime = std::chrono::minutes(15);

struct Credential {
  std::string id;
  CredentialKind kind = CredentialKind::kToken;
  std::string principal;
  std::string note;
  Micros created = 0;
  Micros expires = 0;
  bool revoked = false;
  /// Only as it is issued: the whole token, or the secret access key.
  std::string secret;
  /// Of a session: the id of the credential that it began with, and ends with. May be empty.
  std::string parent;
};

struct CredentialRequest {
  /// Empty for a link whose holder becomes the administrator of a lake that has none.
  std::string principal;
  CredentialKind kind = CredentialKind::kToken;
  std::chrono::milliseconds lifetime = std::chrono::days(90);
  std::string note;
};

/// For administrators.
Credential IssueCredential(const Lake& lake, const CredentialRequest& request);
/// All for an administrator, else the caller's own.
std::vector<Credential> ListCredentials(const Lake& lake);
/// For administrators, and for its holder.
Credential RevokeCredential(const Lake& lake, const std::string& id);

struct Identity {
  std::string principal;
  /// The id of the token, access key or session, or "oidc".
  std::string credential;
  Micros expires = 0;
  CredentialKind kind = CredentialKind::kToken;
};

// Each of these reads the catalog as it stands, and gives nothing for what is unknown, wrong, expired or
// revoked. The use of a credential that has lapsed is audited.

/// Of a token, or of a session token.
std::optional<Identity> CheckToken(const Lake& lake, const std::string& token);
/// `proves` says whether the caller has shown that they know this secret.
std::optional<Identity> CheckAccessKey(const Lake& lake, const std::string& id,
                                       const std::function<bool(const std::string& secret)>& proves);

struct SessionToken {
  std::string token;
  Micros expires = 0;
};

/// A token that ends after `lifetime`, or with the access key that `identity` came from. It is stored
/// nowhere. Empty if `identity` came from anything but an access key or a session token of one.
std::optional<SessionToken> NewSessionToken(const Lake& lake, const Identity& identity,
                                            std::chrono::seconds lifetime);

/// Compares in constant time.
bool SameSecret(std::string_view a, std::string_view b);

}  // namespace tarn::lake
