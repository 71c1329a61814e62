#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

#include "cli/formats.h"
#include "lake/lake.h"

// Each command prints its results to `out`, and throws Error if it fails.
namespace tarn::cli {

enum class ExitStatus : std::uint8_t { kDone = 0, kFailed = 1, kUsage = 2, kSomeInputRejected = 3 };

struct CommonArguments {
  std::string lake;
  std::optional<Format> format;
  std::optional<std::string> principal;
  /// The URL of a server to ask, in place of opening `lake`.
  std::optional<std::string> server;
};

/// Throws kUsage with --server.
Lake OpenLake(const CommonArguments& common, const LakeOverrides& overrides = {});

/// Of a file, or of standard input for "-". Stops soon after `limit`, which is enough for it to be refused.
std::string ReadScript(const std::string& file, std::size_t limit);

/// Writes the line of `--stats` to standard error.
void PrintStats(const query::Stats& stats);

}  // namespace tarn::cli
