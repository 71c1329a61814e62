#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <vector>

#include "cli/commands.h"
#include "ingest/definition/source_library.h"
#include "ingest/draft/draft.h"

// The verbs of `tarn source`, and `tarn sources`.
namespace tarn::cli {

struct SourceArguments {
  /// Its name is that of every verb's source.
  ingest::DraftRequest draft;
  std::vector<std::string> samples;
  bool force = false;
  bool print = false;
  std::size_t rows = 3;
  std::string fields;
  std::string save;
};

/// A lake's definitions and settings, and the files that the user names. Creates no lake.
struct SourceBench {
  /// Throws kUsage with --server or --as: definitions are files of the lake's owner.
  explicit SourceBench(const CommonArguments& common);

  /// Throws kNotFound unless every path names something.
  std::vector<ingest::InputFile> Find(const std::vector<std::string>& paths) const;

  ingest::SourceLibrary library;
  ingest::Options options;
  std::shared_ptr<storage::ObjectStore> store;
};

/// "tarn", with --lake unless the next command would find the same lake without it.
std::string TarnCommand(const CommonArguments& common);

ExitStatus RunSources(const CommonArguments& common, Output& out);
ExitStatus RunSourceNew(const CommonArguments& common, const SourceArguments& arguments, Output& out);
ExitStatus RunSourceTest(const CommonArguments& common, const SourceArguments& arguments, Output& out);
ExitStatus RunSourceShow(const CommonArguments& common, const SourceArguments& arguments, Output& out);
ExitStatus RunSourceList(const CommonArguments& common, const SourceArguments& arguments, Output& out);

}  // namespace tarn::cli
