#pragma once

#include <optional>
#include <string_view>

#include "iceberg/literal.h"

namespace tarn::query::federated {

/// The unscaled value of digits such as "-12.50". Empty unless `type` holds the number exactly.
std::optional<iceberg::Int128> ParseDecimal(std::string_view text, const iceberg::Type& type);

}  // namespace tarn::query::federated
