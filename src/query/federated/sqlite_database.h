#pragma once

#include "query/federated/remote_database.h"

namespace tarn::query::federated {

std::unique_ptr<RemoteDatabase> OpenSqlite(const std::string& name, const FederatedServer& server,
                                           const Interrupted& interrupted);

}  // namespace tarn::query::federated
