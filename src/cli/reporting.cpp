#include "cli/reporting.h"

#include <algorithm>

#include "cli/terminal.h"

namespace tarn::cli {

void WriteText(std::string_view text, Output& out) {
  if (!TerminalWidth(out.descriptor())) return out.Write(text);
  for (std::size_t end = 0; !text.empty(); text.remove_prefix(std::min(end + 1, text.size()))) {
    end = std::min(text.find('\n'), text.size());
    out.Write(Printable(text.substr(0, end)) + "\n");
  }
}

void PrintUnlessReaderIsGone(Output& out, const std::function<void()>& print) {
  try {
    if (out.reader_gone()) return;
    print();
    out.Flush();
  } catch (const Error&) {
    if (!out.reader_gone()) throw;
    out.Discard();
  }
}

}  // namespace tarn::cli
