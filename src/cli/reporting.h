#pragma once

#include <functional>
#include <string_view>

#include "cli/commands.h"

// What the commands share in printing their reports.
namespace tarn::cli {

inline bool ForPeople(const CommonArguments& common) {
  return common.format.value_or(Format::kTable) == Format::kTable;
}

/// In which JSON is one object, not an array of one.
inline Format ForOneRow(const CommonArguments& common) {
  return common.format == Format::kJson ? Format::kJsonLines : common.format.value_or(Format::kTable);
}

/// A file's text: printable on a terminal, and elsewhere just as it is.
void WriteText(std::string_view text, Output& out);

/// Prints and flushes, for a command whose exit status must tell of a failure even if nobody reads its
/// output.
void PrintUnlessReaderIsGone(Output& out, const std::function<void()>& print);

}  // namespace tarn::cli
