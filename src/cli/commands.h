#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

#include "cli/formats.h"
#include "ingest/options.h"

// Each command prints its results to `out`, and throws Error if it fails.
namespace tarn::cli {

enum class ExitStatus : std::uint8_t { kDone = 0, kFailed = 1, kUsage = 2, kSomeInputRejected = 3 };

struct CommonArguments {
  std::string lake;
  std::optional<Format> format;
};

struct IngestArguments {
  ingest::Request request;
  std::optional<std::size_t> threads;
};

struct SqlArguments {
  std::optional<std::string> sql;
  std::optional<std::string> file;
  std::optional<std::string> output;
  bool stats = false;
};

ExitStatus RunIngest(const CommonArguments& common, const IngestArguments& arguments, Output& out);
void RunSources(const CommonArguments& common, Output& out);
void RunMetadataLocation(const CommonArguments& common, const std::string& table, Output& out);
void RunRegister(const CommonArguments& common, const std::string& table, const std::string& metadata_file,
                 bool adopt);
void RunSql(const CommonArguments& common, const SqlArguments& arguments, Output& out);

/// Writes the line of `--stats` to standard error.
void PrintStats(const query::Stats& stats);

}  // namespace tarn::cli
