#pragma once

#include <optional>
#include <string>

#include "lake/credentials.h"

// Sign-ins to the console. They are kept in the catalog, so they hold on every server and across restarts.
namespace tarn::lake {

/// It takes both secrets to use it. A browser keeps them apart: scripts cannot read the cookie, and other
/// sites and ports cannot read the key.
struct ConsoleSession {
  Identity identity;
  std::string cookie;
  std::string key;
};

/// For someone who has just proved who they are. It lasts `server.session_length`, and no longer than what
/// they proved it with.
ConsoleSession BeginSession(const Lake& lake, const Identity& proved);
/// Uses the link up. Gives nothing for one that is unknown, used, expired or revoked.
std::optional<ConsoleSession> RedeemLink(const Lake& lake, const std::string& link);

/// As CheckToken().
std::optional<Identity> CheckSession(const Lake& lake, const std::string& id, const std::string& cookie,
                                     const std::string& key);

}  // namespace tarn::lake
