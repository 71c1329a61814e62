#include "cli/progress_bar.h"

#include <fmt/format.h>
#include <unistd.h>

#include <cstdint>
#include <indicators/progress_bar.hpp>
#include <iostream>
#include <sstream>

#include "base/text.h"
#include "cli/terminal.h"

namespace tarn::cli {
namespace {

constexpr const char* kEraseRestOfLine = "\x1B[K";

/// Drawn aside, because the library pads to the width of standard output, and ends the line at 100%.
std::string DrawBar(std::int64_t done, std::int64_t total) {
  namespace option = indicators::option;
  std::ostringstream stream;
  indicators::ProgressBar bar(option::BarWidth{20}, option::ShowPercentage{true}, option::Stream{stream});
  bar.set_progress(static_cast<std::size_t>(100 * std::min(done, total) / total));
  const std::string drawing = stream.str();
  return drawing.substr(1, drawing.find('%')) + "  ";
}

}  // namespace

ProgressBar::~ProgressBar() {
  if (shown_) std::cerr << '\r' << kEraseRestOfLine;
}

void ProgressBar::Show(const ingest::Progress& progress) {
  const std::optional<std::size_t> width = TerminalWidth(STDERR_FILENO);
  if (!width) return;
  // Standard input has no size.
  std::string line = progress.bytes_total > 0 ? DrawBar(progress.bytes_done, progress.bytes_total) : "";
  line += fmt::format("{}/{} files, {} read, {} written", FormatCount(progress.files_done),
                      FormatCount(progress.files_total), FormatCount(progress.records_read),
                      FormatCount(progress.records_written));
  std::cerr << '\r' + line.substr(0, *width - 1) + kEraseRestOfLine;
  shown_ = true;
}

}  // namespace tarn::cli
