#pragma once

#include <filesystem>
#include <vector>

#include "detect/rule_set.h"

namespace tarn::detect {

/// The `detect` section of tarn.yml.
struct Options {
  /// By default the lake's folder `rules`, which need not exist.
  std::vector<std::filesystem::path> rules;
  Placeholders placeholders;
};

}  // namespace tarn::detect
