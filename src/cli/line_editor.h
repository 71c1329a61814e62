#pragma once

#include <histedit.h>

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace tarn::cli {

/// Reads lines from the terminal, with editing, history and completion. It draws on standard error.
class LineEditor {
 public:
  /// Gets the whole line and the word before the cursor, and returns what could replace the word.
  using Completer = std::function<std::vector<std::string>(std::string_view line, std::string_view word)>;
  enum class Outcome : std::uint8_t { kLine, kInterrupted, kEndOfInput };

  /// With an empty `history_file`, history lasts only as long as the editor.
  LineEditor(std::filesystem::path history_file, Completer completer);
  LineEditor(const LineEditor&) = delete;
  LineEditor& operator=(const LineEditor&) = delete;

  /// Appends a line, with its end, to `text`.
  Outcome Read(const std::string& prompt, std::string& text);
  void Remember(const std::string& entry);

 private:
  static LineEditor& Of(EditLine* editor);
  unsigned char CompleteWord();

  std::filesystem::path history_file_;
  Completer completer_;
  std::string prompt_;
  std::unique_ptr<History, decltype(&history_end)> history_;
  std::unique_ptr<EditLine, decltype(&el_end)> editor_;
};

}  // namespace tarn::cli
