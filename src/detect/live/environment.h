#pragma once

#include <functional>
#include <set>
#include <string>

#include "base/metrics.h"
#include "catalog/warehouse.h"
#include "detect/options.h"

namespace tarn::query {
class Service;
}

namespace tarn::detect {

struct DeliveryOptions;

/// What live detection needs of the lake.
struct Environment {
  const catalog::Warehouse& warehouse;
  /// Not called unless there is something to detect, since it starts the SQL engine.
  std::function<query::Service&()> queries;
  const Options& options;
  /// Null if alerts are sent nowhere.
  const DeliveryOptions* delivery = nullptr;
  /// Those that tarn.yml has a server watch or listen for.
  std::set<std::string> expected_sources;
  /// Null for a single run.
  Metrics* metrics = nullptr;

  /// Only a server logs, and tries again after a failure.
  bool serves() const { return metrics != nullptr; }
};

}  // namespace tarn::detect
