#pragma once

#include <memory>
#include <optional>

#include "detect/detector.h"

namespace tarn::catalog {
class Warehouse;
}

namespace tarn::detect {

/// Has a rule for each saved list that raises alerts, with a match for each indicator in each event. It reads
/// a list anew when that has changed.
std::unique_ptr<Detector> NewListDetector();

/// When such a list was last saved, or nothing if there is none. It costs one read of the catalog.
std::optional<Micros> ListsChangedAt(const catalog::Warehouse& warehouse);

}  // namespace tarn::detect
