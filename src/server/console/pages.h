#pragma once

#include <string>

#include "server/router.h"

namespace tarn::server {

/// The console's page and its assets, which are built into the program and tell nothing of the lake.
void AddPageRoutes(Routes& routes);

/// The address that signs in with a link's secret. It is in the fragment, which no browser sends or proxy
/// logs.
inline std::string LinkUrl(const std::string& server_url, const std::string& secret) {
  return server_url + "/#/sign-in?link=" + secret;
}

}  // namespace tarn::server
