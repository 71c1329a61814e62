#pragma once

#include <initializer_list>

#include "server/part.h"

// The groups of routes of the native API.
namespace tarn::server {

void AddSqlRoutes(Context& context, Routes& routes);
void AddCommandRoutes(Context& context, Routes& routes);
void AddSavedQueryRoutes(Routes& routes);
void AddDescriptionRoute(Routes& routes);

/// The call's JSON body. A key that is not among these is refused, since a misspelt "dry_run" must not be
/// ignored.
nlohmann::json ReadFields(Call& call, std::initializer_list<std::string_view> keys);

/// The longest body that may hold this much SQL, which JSON can spell in six bytes for each.
constexpr std::size_t BodyLimitFor(std::size_t sql_size) { return (6 * sql_size) + (64 * kKiB); }

}  // namespace tarn::server
