#pragma once

namespace tarn::upkeep {

struct MaintenanceRequest {};
struct MaintenanceReport {};
struct VerificationRequest {};
struct VerificationReport {};
struct AdviceRequest {};
struct AdviceReport {};

}  // namespace tarn::upkeep
