#pragma once

#include <initializer_list>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>

#include "server/part.h"

// The groups of routes of the native API.
namespace tarn::server {

void AddSqlRoutes(Context& context, Routes& routes);
void AddCommandRoutes(Context& context, Routes& routes);
void AddReplayRoute(Routes& routes);
void AddAlertRoutes(Routes& routes);
/// Of search, and of saved lists.
void AddSearchRoutes(Routes& routes);
void AddSavedQueryRoutes(Routes& routes);
void AddDescriptionRoute(Routes& routes);

/// The call's JSON body. A key that is not among these is refused, since a misspelt "dry_run" must not be
/// ignored.
nlohmann::json ReadFields(Call& call, std::initializer_list<std::string_view> keys);

template <typename T = std::string>
std::optional<T> Optional(const nlohmann::json& body, const char* key) {
  return body.contains(key) ? std::optional(body.at(key).get<T>()) : std::nullopt;
}

/// The longest body that may hold this much SQL, which JSON can spell in six bytes for each.
constexpr std::size_t BodyLimitFor(std::size_t sql_size) { return (6 * sql_size) + (64 * kKiB); }

}  // namespace tarn::server
