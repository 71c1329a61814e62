#pragma once

#include <optional>

#include "index/lookup.h"
#include "query/search/scan.h"

namespace tarn::query::search {

/// Holds of each row that the scan can match. Empty if the index may not, or cannot, rule out any file.
std::optional<index::Probe> ProbeFor(const Scan& scan);

}  // namespace tarn::query::search
