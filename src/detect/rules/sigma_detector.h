#pragma once

#include "detect/detector.h"
#include "detect/events/sigma_scanner.h"

namespace tarn::detect {

/// For all the rules that match single events.
std::unique_ptr<Detector> NewSigmaDetector(std::vector<SigmaRule> rules);

}  // namespace tarn::detect
