#pragma once

#include <algorithm>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "detect/rule_set.h"

namespace tarn::detect {

/// How long sources may go without an event. 0 is for ever.
struct SilenceOptions {
  /// For those that are not named. Without it, the defaults hold.
  std::optional<Micros> after;
  std::map<std::string, Micros> sources;
  Level level = Level::kMedium;

  /// Whether it is reason enough to run detection.
  bool asked_for() const {
    return after > 0 || std::ranges::any_of(sources, [](const auto& source) { return source.second > 0; });
  }
};

/// The `detect` section of tarn.yml.
struct Options {
  /// By default the lake's folder `rules`, which need not exist.
  std::vector<std::filesystem::path> rules;
  /// Whether tarn.yml names them, so that they must exist.
  bool rules_named = false;
  Placeholders placeholders;
  SilenceOptions silence;
  /// A pass takes whole commits until it has this many rows.
  std::int64_t batch_rows = 1'000'000;
  /// For that many rows. A larger commit gets more in proportion.
  Micros pass_timeout = 300 * kMicrosPerSecond;
  /// About how much each correlation may keep of its events.
  std::size_t correlation_memory = 1024 * kMiB;
  /// How long VACUUM spares the commits that a detector has not seen.
  Micros keep_history = 5 * kMicrosPerDay;
  /// How long alerts keep their matches. Without it, as long as the matches' tables keep their events.
  std::optional<Micros> keep_evidence;
};

}  // namespace tarn::detect
