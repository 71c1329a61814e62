#pragma once

#include <charconv>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "iceberg/table_metadata.h"

// What a snapshot's summary says of the change that it made.
namespace tarn::iceberg {

/// As in Spark, ChangeFiles::SetProperty() puts a key that starts so into the snapshot's summary instead.
inline constexpr std::string_view kSnapshotProperty = "snapshot-property.";

/// For SetProperty(): how many of the rows that an overwrite adds take the place of no other.
inline constexpr const char* kInsertedRowsProperty = "snapshot-property.tarn.inserted-records";

inline bool Did(const Snapshot& snapshot, std::string_view operation) {
  const auto found = snapshot.summary.find("operation");
  return found != snapshot.summary.end() && found->second == operation;
}

inline std::optional<std::int64_t> SummaryCount(const Snapshot& snapshot, std::string_view key) {
  const auto found = snapshot.summary.find(key);
  if (found == snapshot.summary.end()) return std::nullopt;
  const std::string_view text = found->second;
  std::int64_t count = 0;
  const bool valid = std::from_chars(text.begin(), text.end(), count).ec == std::errc() && count >= 0;
  return valid ? std::optional(count) : std::nullopt;
}

/// Nothing if its writer did not say.
inline std::optional<std::int64_t> InsertedRows(const Snapshot& snapshot) {
  if (Did(snapshot, "delete")) return 0;
  return SummaryCount(snapshot, std::string_view(kInsertedRowsProperty).substr(kSnapshotProperty.size()));
}

}  // namespace tarn::iceberg
