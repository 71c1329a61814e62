#pragma once

#include <memory>
#include <set>

#include "detect/detector.h"

namespace tarn::catalog {
class Warehouse;
}

namespace tarn::policy {
class Guard;
}

namespace tarn::detect {

/// Has a rule for each saved list that raises alerts, with a match for each indicator in each event. It reads
/// a list anew when that has changed.
std::unique_ptr<Detector> NewListDetector();

/// Those of the lists that the caller may read, whether or not they raise alerts.
std::vector<RulePtr> VisibleListRules(policy::Guard& guard);

/// When each such list was last saved. It costs one read of the catalog.
std::set<Micros> ListSaveTimes(const catalog::Warehouse& warehouse);

}  // namespace tarn::detect
