#pragma once

#include <nlohmann/json_fwd.hpp>

#include "detect/alerts/grouping.h"

namespace tarn::detect {

/// The row of system.alerts for a new alert, as yet without its counts and evidences.
nlohmann::json NewFinding(const Group& group);

}  // namespace tarn::detect
