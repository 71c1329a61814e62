#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "iceberg/schema.h"
#include "ingest/crawl/text_file.h"

namespace tarn::ingest {

/// How one CSV file is laid out.
struct CsvLayout {
  CsvDialect dialect;
  std::size_t width = 0;
  /// Unique in any letter case. Empty without a header.
  std::vector<std::string> names;
  /// The line on which the header ends; 0 without one.
  std::int64_t header_line = 0;
  std::string header_text;
  /// Every column is text, so nothing but its look tells the header from a row.
  bool doubtful = false;
  /// Rows other than comments are above the header.
  bool titled = false;
  /// The header has spaces after its separators, so those around values mean nothing.
  bool spaced = false;

  Framing framing() const { return {.dialect = dialect, .header_lines = header_line}; }
  /// Whether the row is empty, a comment or the header again.
  bool IsFiller(std::string_view record, const std::vector<CsvField>& fields) const;
  /// Empty unless the row's fields cannot be matched with the columns.
  std::string FaultOf(std::string_view record, const std::vector<CsvField>& fields) const;
};

/// Finds the separator, and the header unless `header` says whether there is one.
CsvLayout GuessCsvLayout(const TextFile& file, std::optional<bool> header);

/// Finds the header that names these columns, under any separator. Empty if there is none.
std::optional<CsvLayout> FindCsvHeader(const TextFile& file, const CsvDialect& usual,
                                       const std::vector<iceberg::Field>& columns);

/// For columns that are read by position. Throws kInvalidInput if the file's start shows that they would get
/// the wrong values: it has another separator, or a header with their names in another order.
void CheckPositions(const TextFile& file, const CsvDialect& dialect, std::int64_t header_lines,
                    const std::vector<iceberg::Field>& columns);

/// Whether text stands for NULL in a column that is not text.
inline bool IsAbsent(std::string_view trimmed) { return trimmed.empty() || trimmed == "-"; }

/// Boolean, long, double or string. Digits that a number would lose, as of 007, make a string.
iceberg::TypeId TypeOfText(std::string_view trimmed);

}  // namespace tarn::ingest
