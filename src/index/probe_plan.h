#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "index/lookup.h"
#include "index/segment.h"

namespace tarn::index {

/// A probe in terms of terms.
struct ProbePlan {
  /// Holds if one of the fields has a term in one of the ranges.
  struct Test {
    std::vector<IndexedField> fields;
    std::vector<TermRange> ranges;  ///< Sorted and apart.
  };

  /// Either a test, or all or any of some children.
  struct Node {
    std::optional<std::size_t> test;
    bool all = false;
    std::vector<Node> children;
  };

  ProbePlan(const Probe& probe, const Folder& folder);

  /// Nothing if the probe can rule out no file.
  std::optional<Node> root;
  std::vector<Test> tests;
};

}  // namespace tarn::index
