#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>

namespace tarn::query {

/// Another database that SQL may read, as the `federation` section of tarn.yml describes it.
struct FederatedServer {
  enum class Kind : std::uint8_t { kPostgres, kSqlite };

  Kind kind = Kind::kPostgres;
  std::map<std::string, std::string> libpq;  ///< Connection parameters by libpq's keywords; never a password.
  std::string password_variable;
  int timeout_seconds = 10;            ///< For connecting to PostgreSQL, and for a lock in SQLite.
  std::filesystem::path file;          ///< SQLite's.
  std::filesystem::path catalog_file;  ///< The lake's own, which `file` must not be.
};

/// By name in lower case.
using FederatedServers = std::map<std::string, FederatedServer>;

}  // namespace tarn::query
