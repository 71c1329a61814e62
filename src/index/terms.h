#pragma once

#include <compare>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "iceberg/table_metadata.h"
#include "index/lookup.h"

// What the index stores of a cell, and what it looks for. A change to either needs a new format version.
namespace tarn::index {

/// The rules by which a field's cells become terms.
enum class Scheme : std::uint8_t { kNames, kHashes, kIds, kWords };

struct IndexedField {
  int id = 0;
  Scheme scheme = Scheme::kNames;

  auto operator<=>(const IndexedField&) const = default;
};

/// Sorted. None if the index is off.
std::vector<IndexedField> IndexedFields(const iceberg::TableMetadata& table);

/// Differs from table to table, so that one table's index is damage to another.
std::uint64_t SeedOf(const iceberg::TableMetadata& table);

/// 52 bits: 4 name a space, and the rest are an IPv4 address, the start of an IPv6 one, or a hash. Addresses
/// keep their order, so a network is a range of terms.
using Term = std::uint64_t;
inline constexpr int kTermBits = 52;
inline constexpr int kSpaceShift = 48;

/// Both ends are within it.
struct TermRange {
  Term first = 0;
  Term last = 0;

  auto operator<=>(const TermRange&) const = default;
};

/// Not thread-safe.
class TermMaker {
 public:
  explicit TermMaker(std::uint64_t seed) : seed_(seed) {}

  /// Adds the terms of a cell. For kWords, the caller gives each word alone.
  void AddTerms(Scheme scheme, std::string_view cell, std::vector<Term>& terms);

  /// Adds ranges of which one has a term of any cell that meets `value`. False if there are no such.
  /// For kWords, the caller gives each word alone.
  bool AddRanges(Scheme scheme, Probe::Op op, std::string_view value, std::vector<TermRange>& ranges);

 private:
  Term Hashed(Scheme scheme, std::string_view bytes, std::uint64_t salt) const;
  Term OfText(Scheme scheme, std::string_view text, std::uint64_t salt = 0);
  /// Adds the terms of a cell or of a part of it. True if it is an address.
  bool AddValue(Scheme scheme, std::string_view value, std::vector<Term>& terms);
  bool AddDomainRanges(std::string_view name, std::vector<TermRange>& ranges);

  std::uint64_t seed_;
  std::string folded_;
};

/// Whether `value` is an address, and so equals texts with other words.
bool IsAddress(std::string_view value);

}  // namespace tarn::index
