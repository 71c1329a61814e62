#pragma once

#include "server/router.h"

namespace tarn::server {

/// Of search, and of saved lists.
void AddSearchRoutes(Routes& routes);

}  // namespace tarn::server
