#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "ingest/decode/arena.h"

namespace tarn::ingest {

struct CsvDialect {
  char separator = ',';  ///< A run of spaces is one separator.
  std::optional<char> quote = '"';
  /// Inside quotes, it makes a quote or itself plain text. A doubled quote always is.
  std::optional<char> escape;
};

struct CsvField {
  std::string_view text;
  bool quoted = false;
};

/// Where the line that includes `from` ends: at a CR, an LF or the end of the padded text.
std::size_t EndOfLine(std::string_view text, std::size_t from = 0);

struct CsvEnd {
  enum class Kind : std::uint8_t { kSound, kOpenQuote, kStrayQuote };

  std::size_t size = 0;  ///< Of a sound record, without its line break.
  Kind kind = Kind::kSound;
};

/// Finds the end of the record that the padded `text` starts with.
CsvEnd FindCsvEnd(std::string_view text, const CsvDialect& dialect);

/// Cuts records into fields, which stay valid until the next call.
class CsvSplitter {
 public:
  /// What follows this many fields is left out, so that memory stays small for any line.
  static constexpr std::size_t kMostFields = 16'384;

  const std::vector<CsvField>& Split(std::string_view record, const CsvDialect& dialect);

 private:
  std::vector<CsvField> fields_;
  Arena arena_;
};

}  // namespace tarn::ingest
