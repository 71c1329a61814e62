#pragma once

#include <nlohmann/json_fwd.hpp>

#include "detect/rule.h"
#include "server/router.h"

namespace tarn::server {

void AddDetectRoutes(Routes& routes);

/// As the API and `tarn detect check` give it.
nlohmann::json WriteStanding(const detect::RuleStanding& standing, bool with_text = false);

}  // namespace tarn::server
