#pragma once

#include <cstdint>
#include <optional>

#include "detect/live/row_digests.h"

// Iceberg does not record which row takes the place of which, so it is told from their values.
namespace tarn::detect {

/// Takes each pair of equal rows out of the two sets, and returns those of the first. Memory grows only with
/// that one.
RowSet TakeEqual(const RowDigests& digests, RowSet& first, RowSet& second);

/// One commit's rows, less those that it only copied.
struct Rewrite {
  /// The rows that went: those that a detector has had, and those that it was about to get.
  const RowSet& seen;
  const RowSet& unseen;
  const RowSet& came;
  /// How many of those take the place of no other, if the writer said.
  std::optional<std::int64_t> inserted;
};

/// The rows that came, but for those that surely take the place of a seen row.
struct Successors {
  /// Any that cannot be told from one that is really new is among these.
  RowSet inserted;
  RowSet of_unseen;
};

Successors FindSuccessors(const RowDigests& digests, const Rewrite& rewrite);

}  // namespace tarn::detect
