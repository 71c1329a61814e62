#include "query/athena/network.h"

#include <arpa/inet.h>

#include <algorithm>
#include <charconv>

#include "base/address.h"
#include "query/athena/native.h"

namespace tarn::query::athena {
namespace {

constexpr int kV4PrefixBits = Address::kBitsBeforeIpv4;

Network Prefix(const Argument& argument) {
  const auto prefix = Network::ParsePrefix(argument.text);
  if (!prefix) Reject("expected a CIDR block, such as 10.0.0.0/8 or 2001:db8::/32");
  return *prefix;
}

Network AddressOrPrefix(const Argument& argument) {
  const auto network = Network::Parse(argument.text);
  if (!network) Reject("expected an IP address or a CIDR block");
  return *network;
}

Result IpPrefix(Arguments in) {
  const auto block = AddressOrPrefix(in[0]).Block(in[1].integer);
  if (!block) Reject("a prefix has 0 to 32 bits for IPv4, and 0 to 128 for IPv6");
  return block->PrefixText();
}

Result IsSubnetOf(Arguments in) { return Prefix(in[0]).Contains(AddressOrPrefix(in[1])); }

/// Two texts may be a block and an address, or a text and a part of it.
Result ContainsText(Arguments in) {
  const auto block = Network::ParsePrefix(in[0].text);
  if (!block) return in[0].text.find(in[1].text) != std::string_view::npos;
  const auto other = Network::Parse(in[1].text);
  return other && block->Contains(*other);
}

/// Text that sorts as the addresses do.
Result SortKey(Arguments in) {
  const auto network = Network::Parse(in[0].text);
  if (!network) return {};
  std::string key;
  const auto append = [&](int byte) {
    key += static_cast<char>('a' + (byte >> 4));
    key += static_cast<char>('a' + (byte & 15));
  };
  std::ranges::for_each(network->bytes, append);
  append(network->length);
  return key;
}

constexpr auto kNatives = std::to_array<Native>({
    {"ip_prefix", "varchar bigint ipprefix", IpPrefix},
    {"ip_subnet_min", "varchar ipaddress",
     [](Arguments in) -> Result { return Prefix(in[0]).AddressText(); }},
    {"ip_subnet_max", "varchar ipaddress",
     [](Arguments in) -> Result { return Prefix(in[0]).Last().AddressText(); }},
    {"ip_subnet_range", "varchar ipaddress[]",
     [](Arguments in) -> Result {
       return std::vector{Prefix(in[0]).AddressText(), Prefix(in[0]).Last().AddressText()};
     }},
    {"is_subnet_of", "varchar varchar boolean", IsSubnetOf},
    {"_contains_text", "varchar varchar boolean", ContainsText},
    {"_address_order", "varchar varchar", SortKey},
});

}  // namespace

std::optional<Network> Network::ParseAddress(std::string_view text) {
  const std::optional<Address> address = Address::Parse(text);
  return address ? std::optional(Network{address->bytes}) : std::nullopt;
}

std::optional<Network> Network::ParsePrefix(std::string_view text) {
  const std::size_t slash = text.substr(0, INET6_ADDRSTRLEN).find('/');
  if (slash == std::string_view::npos) return std::nullopt;
  const auto address = ParseAddress(text.substr(0, slash));
  std::uint8_t bits = 0;
  const auto [end, failure] = std::from_chars(text.begin() + slash + 1, text.end(), bits);
  if (!address || failure != std::errc() || end != text.end()) return std::nullopt;
  const bool mapped = address->IsV4() && text.find(':') != std::string_view::npos;
  return address->Block(mapped ? bits - kV4PrefixBits : bits);
}

std::optional<Network> Network::Parse(std::string_view text) {
  return text.find('/') == std::string_view::npos ? ParseAddress(text) : ParsePrefix(text);
}

bool Network::IsV4() const { return Address{bytes}.ipv4(); }

std::optional<Network> Network::Block(std::int64_t bits) const {
  const int fixed = IsV4() ? kV4PrefixBits : 0;
  if (bits < 0 || bits > kBits - fixed) return std::nullopt;
  const int prefix = fixed + static_cast<int>(bits);
  return Network{Address{bytes}.Masked(prefix).bytes, prefix};
}

bool Network::Contains(const Network& other) const {
  return IsV4() == other.IsV4() && other.length >= length &&
         Address{other.bytes}.Masked(length).bytes == bytes;
}

Network Network::Last() const {
  Network last{.bytes = bytes};
  for (int bit = length; bit < kBits; ++bit)
    last.bytes.at(bit / 8) |= static_cast<std::uint8_t>(0x80 >> (bit % 8));
  return last;
}

std::string Network::AddressText() const { return Address{bytes}.ToString(); }

std::string Network::PrefixText() const {
  return AddressText() + "/" + std::to_string(length - (IsV4() ? kV4PrefixBits : 0));
}

bool LooksLikePrefix(std::string_view text) {
  const std::size_t slash = text.find('/');
  return slash != std::string_view::npos && Network::ParseAddress(text.substr(0, slash)) &&
         text.find_first_not_of("0123456789", slash + 1) == std::string_view::npos;
}

std::span<const Native> AddressNatives() { return kNatives; }

}  // namespace tarn::query::athena
