#pragma once

#include <memory>

#include "detect/detector.h"
#include "detect/live/environment.h"

namespace tarn::detect {

inline constexpr const char* kSilenceDetector = "silence";

/// Matches once when a source has gone too long without a commit that adds events. It reads only metadata, so
/// it has no cursors. Must not outlive `environment`.
std::unique_ptr<Detector> NewSilenceDetector(const Environment& environment);

}  // namespace tarn::detect
