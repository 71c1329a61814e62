#pragma once

#include "server/router.h"

namespace tarn::server {

void AddAlertRoutes(Routes& routes);

}  // namespace tarn::server
