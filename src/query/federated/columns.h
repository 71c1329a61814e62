#pragma once

#include <string>
#include <vector>

#include "query/federated/remote_database.h"

// From the names that a user typed to the other database's own.
namespace tarn::query::federated {

/// The one of `names` that is `asked`, or else the only one that differs from it just in letter case. Throws
/// kNotFound, saying that `owner` has no such `kind`.
std::string FindName(const std::vector<std::string>& names, const std::string& asked, std::string_view owner,
                     std::string_view kind);

/// The columns of a new federated table: those `declared`, or all that the remote table has if there are
/// none. Adds to `warnings` what the user should know of them.
std::vector<iceberg::Field> SettleColumns(RemoteDatabase& database, const RemoteName& table,
                                          std::vector<iceberg::Field> declared,
                                          std::vector<std::string>& warnings);

}  // namespace tarn::query::federated
