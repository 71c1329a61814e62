#pragma once

#include "detect/correlation/correlation.h"
#include "detect/detector.h"

namespace tarn::detect {

/// It stores no windows. What it needs of earlier events it reads from their tables, and keeps in memory for
/// the next pass, so a restart, an erasure or a late event needs no other path.
std::unique_ptr<Detector> NewCorrelationDetector(Correlation correlation, std::size_t most_bytes);

}  // namespace tarn::detect
