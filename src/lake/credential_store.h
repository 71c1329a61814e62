#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "catalog/fact_store.h"
#include "lake/credentials.h"

// Credentials as facts of the catalog. This is a stored format. A stored credential's `secret` is a digest,
// except an access key's, without which no signature can be checked.
namespace tarn::lake {

inline constexpr std::string_view kKeyStart = "TARN";
inline constexpr std::string_view kLinkStart = "tarnl";
inline constexpr std::size_t kIdDigits = 16;

std::string ScopeOf(const std::string& id);
catalog::Fact ToFact(const Credential& stored);
/// Throws kCorrupt.
Credential ReadStored(const catalog::Fact& fact);

/// `proves` gets the stored secret. Otherwise as CheckToken().
std::optional<Identity> CheckCredential(const Lake& lake, const std::string& id, CredentialKind kind,
                                        const std::function<bool(const std::string&)>& proves);

/// At its underscores.
std::vector<std::string> SplitToken(const std::string& token);

}  // namespace tarn::lake
