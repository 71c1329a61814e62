#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace tarn::query::athena {

/// An IP address, or a block of them. As in Trino, an IPv4 address is the IPv6 address that maps it.
struct Network {
  static constexpr int kBits = 128;

  std::array<std::uint8_t, 16> bytes{};
  int length = kBits;  ///< Of the prefix, out of all 128 bits.

  static std::optional<Network> ParseAddress(std::string_view text);
  /// "ADDRESS/LENGTH". Bits past the prefix are cleared.
  static std::optional<Network> ParsePrefix(std::string_view text);
  /// Either of those.
  static std::optional<Network> Parse(std::string_view text);

  auto operator<=>(const Network&) const = default;
  bool IsV4() const;
  /// The block of this address whose prefix has `bits` of its own version's, if it has that many.
  std::optional<Network> Block(std::int64_t bits) const;
  /// Never across versions.
  bool Contains(const Network& other) const;
  /// The block's last address.
  Network Last() const;

  std::string AddressText() const;
  std::string PrefixText() const;
};

/// Whether `text` is an address, a slash and digits, whatever their number.
bool LooksLikePrefix(std::string_view text);

}  // namespace tarn::query::athena
