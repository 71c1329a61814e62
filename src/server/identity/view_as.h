#pragma once

#include <string>

#include "server/router.h"

namespace tarn::server {

/// Whom the call acts as: the caller or, with the header Tarn-View-As, an onlooker. The lake checks that they
/// are an administrator. Throws HttpError for that header on a route that can change or give out anything.
std::string PrincipalFor(const Route& route, const Call& call, const lake::Identity& identity);

}  // namespace tarn::server
