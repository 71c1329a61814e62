#pragma once

#include <optional>
#include <string>
#include <vector>

#include "catalog/external/table.h"
#include "ingest/crawl/text_file.h"

namespace tarn::ingest {

/// What an external table's properties say about reading its text files.
struct TextFormat {
  enum class CsvColumns : std::uint8_t { kByPosition, kByHeader, kExact };

  /// Throws kUsage for a property that is wrong.
  explicit TextFormat(const catalog::external::Table& table);

  /// Empty unless a line's fields are taken for the columns in turn, however many it has.
  std::optional<CsvDialect> PositionalDialect() const;

  catalog::external::FileFormat kind;
  Framing framing;
  bool skip_malformed = false;
  /// A value that does not suit its column's type is NULL, and no error.
  bool null_invalid = false;
  /// Outside quotes, it stands for NULL.
  std::optional<std::string> null_text;

  /// Of delimited text: between fields, then between the parts of each deeper level.
  std::string delimiters;
  std::optional<char> escape;
  bool last_takes_rest = false;

  CsvColumns csv_columns = CsvColumns::kByPosition;
  std::string regex;
  bool ignore_case = false;  ///< Of JSON keys, or of the regular expression.
  bool dots_in_keys = false;
  /// The JSON key of a column or field, by its name in lower case.
  catalog::external::Properties keys;
};

}  // namespace tarn::ingest
