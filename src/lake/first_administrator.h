#pragma once

#include <optional>

#include "catalog/catalog.h"
#include "lake/credentials.h"
#include "policy/draft.h"

// How a lake that has no administrator gets one from a link.
namespace tarn::lake {

inline constexpr const char* kFirstAdministrator = "admin";

/// A link for the first administrator, if no server has asked before and the lake could take one. For the
/// lake's owner.
std::optional<Credential> LinkForFirstStart(const Lake& lake);

/// Throws kAlreadyExists if there is one, or their name is taken.
void RequireNoAdministrator(const policy::Draft& draft);
/// Throws the same.
void CreateFirstAdministrator(policy::Draft& draft, catalog::Catalog& catalog);

}  // namespace tarn::lake
