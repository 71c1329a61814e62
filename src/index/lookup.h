#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "iceberg/scan.h"

namespace tarn::index {

/// A condition that the index can rule out for a file. One that it has no means to test may hold anywhere.
/// In a field of addresses, domains, users or any kind, it also holds if it does of a part in parts.h.
struct Probe {
  enum class Op : std::uint8_t {
    kAnd,
    kOr,
    kEquals,     ///< Ignoring the case of ASCII letters, dots at the end, and how an address is spelt.
    kInNetwork,  ///< The values are CIDRs. Also holds of a CIDR within one.
    kInDomain,   ///< The name itself, or what ends with it after `.` or `@`.
    kHasWords,   ///< Has every word of a value, in any order.
  };

  Op op = Op::kAnd;
  /// Holds if any of these fields meets any of these values.
  std::vector<int> field_ids;
  std::vector<std::string> values;
  std::vector<Probe> children;
};

/// Removes the files in which no row meets `probe`, as far as the index knows. What it does not cover, or
/// cannot read, stays. Returns how many bytes of the index it read, which depends on all indexed columns.
std::int64_t SkipFiles(storage::ObjectStore& store, const iceberg::TableMetadata& table, const Probe& probe,
                       std::vector<iceberg::ScanTask>& tasks);

}  // namespace tarn::index
