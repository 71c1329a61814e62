#include "base/address.h"

#include <arpa/inet.h>

#include <algorithm>
#include <cstring>

namespace tarn {
namespace {

constexpr std::array<std::uint8_t, 12> kIpv4Prefix = {0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0xff, 0xff};

}  // namespace

std::optional<std::uint32_t> ReadIpv4(std::string_view text) {
  std::uint32_t address = 0;
  std::size_t at = 0;
  for (int part = 0; part < 4; ++part) {
    if (part > 0) {
      if (at == text.size() || text[at] != '.') return std::nullopt;
      ++at;
    }
    const std::size_t start = at;
    std::uint32_t number = 0;
    while (at < text.size() && at < start + 3 && text[at] >= '0' && text[at] <= '9')
      number = (10 * number) + (text[at++] - '0');
    if (at == start || number > 255 || (text[start] == '0' && at > start + 1)) return std::nullopt;
    address = (address << 8U) | number;
  }
  return at == text.size() ? std::optional(address) : std::nullopt;
}

std::optional<Address> Address::Parse(std::string_view text) {
  Address address;
  if (const std::optional<std::uint32_t> number = ReadIpv4(text)) {
    const std::uint32_t in_network_order = htonl(*number);
    std::ranges::copy(kIpv4Prefix, address.bytes.begin());
    std::memcpy(&address.bytes[kIpv4Prefix.size()], &in_network_order, sizeof in_network_order);
    return address;
  }
  // Most other texts are told from addresses by their first five bytes.
  if (text.size() >= INET6_ADDRSTRLEN || text.substr(0, 5).find(':') == std::string_view::npos ||
      text.find('\0') != std::string_view::npos)
    return std::nullopt;
  std::array<char, INET6_ADDRSTRLEN> spelling{};
  text.copy(spelling.data(), text.size());
  return inet_pton(AF_INET6, spelling.data(), address.bytes.data()) == 1 ? std::optional(address)
                                                                         : std::nullopt;
}

bool Address::ipv4() const { return std::equal(kIpv4Prefix.begin(), kIpv4Prefix.end(), bytes.begin()); }

Address Address::Masked(int bits) const {
  Address masked = *this;
  for (std::uint8_t& byte : masked.bytes) {
    byte &= static_cast<std::uint8_t>(0xff00U >> std::clamp(bits, 0, 8));
    bits -= 8;
  }
  return masked;
}

std::string Address::ToString() const {
  std::array<char, INET6_ADDRSTRLEN> spelling{};
  return ipv4() ? inet_ntop(AF_INET, &bytes[kIpv4Prefix.size()], spelling.data(), spelling.size())
                : inet_ntop(AF_INET6, bytes.data(), spelling.data(), spelling.size());
}

}  // namespace tarn
