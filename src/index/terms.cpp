#include "index/terms.h"

#include <xxhash.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <optional>

#include "base/address.h"
#include "base/text.h"
#include "index/fields.h"
#include "index/parts.h"

namespace tarn::index {
namespace {

enum class Space : std::uint8_t { kIpv4, kIpv6, kLongHash, kShortHash };

/// Lists of tens of thousands of names are hunted at once. Ids are looked up a few at a time, and each event
/// may bring new ones, so every bit of theirs costs a bit an event.
constexpr int kLongHashBits = 40;
constexpr int kShortHashBits = 30;
constexpr int kIpv6Bits = 48;
constexpr int kMappedBits = Address::kBitsBeforeIpv4;
/// How many of the domains above a name are terms.
constexpr int kMostLabels = 8;
constexpr std::uint64_t kParentSalt = 1;
constexpr std::uint64_t kIpv6Salt = 2;

constexpr Term TermIn(Space space, std::uint64_t value) {
  return (static_cast<Term>(space) << kSpaceShift) | value;
}

std::string_view WithoutLastDots(std::string_view name) {
  return name.substr(0, name.find_last_not_of('.') + 1);
}

std::uint64_t NumberIn(const Address& address, std::size_t first, std::size_t count) {
  std::uint64_t number = 0;
  for (std::size_t at = first; at < first + count; ++at) number = (number << 8U) | address.bytes[at];
  return number;
}

Term Ipv6Place(const Address& address) { return TermIn(Space::kIpv6, NumberIn(address, 0, kIpv6Bits / 8)); }

Term PlaceOf(const Address& address) {
  return address.ipv4() ? TermIn(Space::kIpv4, NumberIn(address, kMappedBits / 8, 4)) : Ipv6Place(address);
}

/// `bits` are of all 128.
void AddNetwork(const Address& address, int bits, std::vector<TermRange>& ranges) {
  const auto add = [&](Term term, int free_bits) {
    const Term free = (Term{1} << std::max(free_bits, 0)) - 1;
    ranges.push_back({term & ~free, term | free});
  };
  if (address.ipv4() && bits >= kMappedBits) return add(PlaceOf(address), 128 - bits);
  add(Ipv6Place(address), kIpv6Bits - bits);
  if (bits < kMappedBits && ranges.back().first == TermIn(Space::kIpv6, 0)) add(TermIn(Space::kIpv4, 0), 32);
}

std::string_view BytesOf(const Address& address) {
  return {reinterpret_cast<const char*>(address.bytes.data()), address.bytes.size()};
}

bool AddNetworkRanges(std::string_view cidr, std::vector<TermRange>& ranges) {
  const std::size_t slash = cidr.find('/');
  const std::optional<Address> address = Address::Parse(cidr.substr(0, slash));
  if (!address) return false;
  int bits = 128;
  if (slash != std::string_view::npos) {
    std::uint8_t written = 0;
    const auto [end, failure] = std::from_chars(cidr.begin() + slash + 1, cidr.end(), written);
    bits = written + (cidr.find(':') == std::string_view::npos ? kMappedBits : 0);
    if (failure != std::errc() || end != cidr.end() || bits > 128) return false;
    // SQL takes this for no network, but for a text to search in.
    if (address->ipv4() && bits < kMappedBits) return false;
  }
  AddNetwork(*address, bits, ranges);
  return true;
}

/// Visits what follows each of the last few dots of a name, the shortest first.
template <typename Visit>
void ForEachParent(std::string_view name, const Visit& visit) {
  int labels = 0;
  for (std::size_t at = name.size(); at > 0 && name[at - 1] != '/' && labels < kMostLabels; --at) {
    if (name[at - 1] != '.' && name[at - 1] != '@') continue;
    visit(name.substr(at));
    ++labels;
  }
}

Scheme SchemeOf(FieldKind kind) {
  if (HasHost(kind) || HasAccount(kind)) return Scheme::kNames;
  if (kind == FieldKind::kWords) return Scheme::kWords;
  return kind == FieldKind::kHash ? Scheme::kHashes : Scheme::kIds;
}

}  // namespace

std::vector<IndexedField> IndexedFields(const iceberg::TableMetadata& table) {
  // It leaves room for a merge of objects that were written under other properties.
  constexpr std::size_t kMostFields = 1024;
  std::vector<IndexedField> fields;
  if (!IsIndexed(table)) return fields;
  for (const IndicatorField& field : IndicatorFields(table))
    fields.push_back({field.field_id, SchemeOf(field.kind)});
  std::ranges::sort(fields);
  fields.resize(std::min(fields.size(), kMostFields));
  return fields;
}

std::uint64_t SeedOf(const iceberg::TableMetadata& table) {
  return XXH3_64bits(table.uuid.data(), table.uuid.size());
}

bool IsAddress(std::string_view value) { return Address::Parse(WithoutLastDots(value)).has_value(); }

Term TermMaker::Hashed(Scheme scheme, std::string_view bytes, std::uint64_t salt) const {
  const std::uint64_t hash = XXH3_64bits_withSeed(bytes.data(), bytes.size(), seed_ + salt);
  return scheme == Scheme::kIds || scheme == Scheme::kWords
             ? TermIn(Space::kShortHash, hash >> (64 - kShortHashBits))
             : TermIn(Space::kLongHash, hash >> (64 - kLongHashBits));
}

Term TermMaker::OfText(Scheme scheme, std::string_view text, std::uint64_t salt) {
  if (folded_.size() < text.size()) folded_.resize(text.size());
  std::ranges::transform(text, folded_.data(), [](char c) { return ToLower(c); });
  return Hashed(scheme, {folded_.data(), text.size()}, salt);
}

bool TermMaker::AddValue(Scheme scheme, std::string_view value, std::vector<Term>& terms) {
  const std::size_t slash = value.find('/');
  const std::optional<Address> address = Address::Parse(value.substr(0, slash));
  if (address) terms.push_back(PlaceOf(*address));
  if (address && slash == std::string_view::npos) {
    if (!address->ipv4()) terms.push_back(Hashed(scheme, BytesOf(*address), kIpv6Salt));
    return true;
  }
  terms.push_back(OfText(scheme, value));
  if (scheme == Scheme::kNames)
    ForEachParent(value,
                  [&](std::string_view parent) { terms.push_back(OfText(scheme, parent, kParentSalt)); });
  return false;
}

void TermMaker::AddTerms(Scheme scheme, std::string_view cell, std::vector<Term>& terms) {
  if (scheme == Scheme::kWords) return terms.push_back(OfText(scheme, cell));
  const std::string_view whole = WithoutLastDots(cell);
  if (AddValue(scheme, whole, terms) || scheme != Scheme::kNames) return;
  for (const std::string_view part : {WithoutLastDots(HostOf(cell)), WithoutLastDots(AccountOf(cell))}) {
    if (part.size() != whole.size()) AddValue(scheme, part, terms);
  }
}

bool TermMaker::AddDomainRanges(std::string_view name, std::vector<TermRange>& ranges) {
  // What could be the end of an address or of a path has no term.
  if (name.empty() || name.find_first_of("/:") != std::string_view::npos ||
      name.substr(name.rfind('.') + 1).find_first_not_of("0123456789") == std::string_view::npos)
    return false;
  std::vector<std::string_view> parents;
  ForEachParent(name, [&](std::string_view parent) { parents.push_back(parent); });
  const std::string_view ending = std::ssize(parents) == kMostLabels ? parents.back() : name;
  for (const Term term : {OfText(Scheme::kNames, name), OfText(Scheme::kNames, ending, kParentSalt)})
    ranges.push_back({term, term});
  return true;
}

bool TermMaker::AddRanges(Scheme scheme, Probe::Op op, std::string_view value,
                          std::vector<TermRange>& ranges) {
  const std::string_view whole = WithoutLastDots(value);
  Term term = 0;
  if (scheme == Scheme::kWords) {
    term = OfText(scheme, value);
  } else if (op == Probe::Op::kInNetwork) {
    return AddNetworkRanges(value, ranges);
  } else if (op != Probe::Op::kEquals) {
    return op == Probe::Op::kInDomain && scheme == Scheme::kNames && AddDomainRanges(whole, ranges);
  } else if (const std::optional<Address> address = Address::Parse(whole)) {
    term = address->ipv4() ? PlaceOf(*address) : Hashed(scheme, BytesOf(*address), kIpv6Salt);
  } else {
    term = OfText(scheme, whole);
  }
  ranges.push_back({term, term});
  return true;
}

}  // namespace tarn::index
