#pragma once

#include <nlohmann/json_fwd.hpp>

#include "cli/formats.h"

// Each takes what a function of lake/alerts.h gives.
namespace tarn::cli {

void PrintAlerts(const nlohmann::json& list, Format format, Output& out);
void PrintAlert(const nlohmann::json& shown, Format format, Output& out);
void PrintAlertSuppressions(const nlohmann::json& suppressions, Format format, Output& out);

}  // namespace tarn::cli
