#pragma once

#include <cstdint>
#include <mutex>
#include <string>
#include <string_view>
#include <unordered_map>

#include "catalog/locations.h"
#include "storage/object_store.h"

namespace tarn::upkeep {

/// Gives each file one spelling, however metadata names it, quickly enough for a million. Thread-safe.
class NormalForms {
 public:
  explicit NormalForms(const storage::ObjectStore& store) : store_(store) {}

  /// `s3://bucket/key`, or the absolute path at which the lake is now, with symbolic links followed. It has
  /// no `.`, `..`, doubled or trailing slash. The file need not exist.
  std::string Of(const std::string& location);

 private:
  const storage::ObjectStore& store_;
  std::mutex mutex_;
  std::unordered_map<std::string, std::string> folders_;
};

/// Stands for a location where a million are kept in memory. The same in every release.
using Fingerprint = std::uint64_t;
Fingerprint FingerprintOf(std::string_view text);

}  // namespace tarn::upkeep
