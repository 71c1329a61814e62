#pragma once

#include <cstdint>
#include <nlohmann/json_fwd.hpp>
#include <string>

#include "detect/alerts/requests.h"
#include "query/commands/context.h"

// An analyst's work, as the context's principal. Each gives what its route does: see
// server/openapi/alerts.yml.
namespace tarn::detect {

nlohmann::json ListAlerts(query::StatementContext& context, const AlertFilter& filter);
nlohmann::json ShowAlert(query::StatementContext& context, const std::string& id, std::int64_t most_events);
/// Changes all of the alerts, or none.
nlohmann::json TriageAlerts(query::StatementContext& context, const Triage& triage);

/// A row of system.alerts that SQL gave, as a Detection Finding: without `ts`, and with JSON text parsed.
nlohmann::json AsOcsf(nlohmann::json row);

}  // namespace tarn::detect
