#pragma once

#include <optional>
#include <string_view>

#include "base/address.h"

namespace tarn::ingest {

struct Network {
  /// ADDRESS/BITS, or one address. Bits after the prefix do not count.
  static std::optional<Network> Parse(std::string_view text);

  Address first;
  int bits = Address::kBits;  ///< Of all 128.
};

}  // namespace tarn::ingest
