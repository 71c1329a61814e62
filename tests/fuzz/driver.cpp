// Joins GCC's coverage hooks, and a fuzzer's Try(), to libFuzzer.
#include <array>
#include <cstddef>
#include <cstdint>

#include "fuzz.h"

namespace {

[[gnu::section("__libfuzzer_extra_counters"), gnu::used]] std::array<std::uint8_t, 1 << 16> counters;

}  // namespace

// NOLINTBEGIN(readability-identifier-naming,bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the
// tools' names
extern "C" {

/// libFuzzer's own hook of this name only says that it wants Clang's counters.
void __wrap___sanitizer_cov_trace_pc() {
  const auto place = reinterpret_cast<std::uintptr_t>(__builtin_return_address(0));
  ++counters[(place ^ (place >> 16)) % counters.size()];
}

void __sanitizer_cov_trace_cmpf(float /*a*/, float /*b*/) {}
void __sanitizer_cov_trace_cmpd(double /*a*/, double /*b*/) {}

int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  try {
    tarn::fuzz::Try({reinterpret_cast<const char*>(data), size});
  } catch (const tarn::Error& error) {
    if (error.code() == tarn::ErrorCode::kInternal) throw;
  }
  return 0;
}

}  // extern "C"
// NOLINTEND(readability-identifier-naming,bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
