#include "base/uuid.h"

#include <fmt/format.h>

#include <limits>
#include <random>

namespace tarn {
namespace {

std::uint64_t RandomBits(std::uint64_t low, std::uint64_t high) {
  thread_local std::random_device device("/dev/urandom");
  return std::uniform_int_distribution<std::uint64_t>(low, high)(device);
}

}  // namespace

std::string NewUuid() {
  const std::uint64_t a = RandomBits(0, std::numeric_limits<std::uint64_t>::max());
  const std::uint64_t b = RandomBits(0, std::numeric_limits<std::uint64_t>::max());
  return fmt::format("{:08x}-{:04x}-4{:03x}-{:04x}-{:012x}", a >> 32, (a >> 16) & 0xffff, a & 0xfff,
                     0x8000 | (b >> 50), b & 0xffffffffffff);
}

std::int64_t NewRandomId() {
  return static_cast<std::int64_t>(RandomBits(1, std::numeric_limits<std::int64_t>::max()));
}

}  // namespace tarn
