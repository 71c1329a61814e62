#pragma once

#include <cstdint>
#include <string>

namespace tarn {

/// A random (version 4) UUID in its usual text form.
std::string NewUuid();

/// A random positive 63-bit number.
std::int64_t NewRandomId();

}  // namespace tarn
