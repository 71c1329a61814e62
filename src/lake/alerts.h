#pragma once

#include <cstdint>
#include <nlohmann/json_fwd.hpp>
#include <string>

#include "base/cancel.h"
#include "detect/alerts/requests.h"
#include "lake/lake.h"

// Triage, as the lake's principal, and audited. Each function gives the JSON of its route under
// /api/v1/alerts. An alert that the principal may not see is not found.
namespace tarn::lake {

struct AlertCall {
  /// Empty for the principal's own.
  std::string workgroup;
  const CancelToken* cancel = nullptr;
};

/// Those with the latest matches first.
nlohmann::json ListAlerts(const Lake& lake, const detect::AlertFilter& filter, const AlertCall& call = {});
/// With its rule's text, and its first events as the principal now sees them.
nlohmann::json ShowAlert(const Lake& lake, const std::string& id,
                         std::int64_t most_events = detect::kEventsShown, const AlertCall& call = {});
/// Changes all of the alerts, or none. Needs INSERT on system.alerts.
nlohmann::json TriageAlerts(const Lake& lake, const detect::Triage& triage, const AlertCall& call = {});

// To add or remove one needs INSERT on system.alert_suppressions.
nlohmann::json SuppressAlerts(const Lake& lake, const detect::SuppressionRequest& request,
                              const AlertCall& call = {});
nlohmann::json ListAlertSuppressions(const Lake& lake, bool ended_too = false, const AlertCall& call = {});
nlohmann::json RemoveAlertSuppression(const Lake& lake, const std::string& id, const AlertCall& call = {});

}  // namespace tarn::lake
