#pragma once

#include <vector>

#include "detect/alerts/recorder.h"

namespace tarn::detect {

/// The `alerts` section of tarn.yml.
struct DeliveryOptions;

/// The checkpoints that put these alerts into the outbox of each destination that takes them.
std::vector<catalog::Checkpoint> Enqueue(const catalog::Warehouse& warehouse, const DeliveryOptions& options,
                                         const std::vector<NewAlert>& alerts);

}  // namespace tarn::detect
