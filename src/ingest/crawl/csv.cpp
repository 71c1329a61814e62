#include "ingest/crawl/csv.h"

#include <algorithm>

namespace tarn::ingest {
namespace {

constexpr std::size_t kNone = std::string_view::npos;

bool IsBreak(char c) { return c == '\n' || c == '\r'; }

bool StartsEscape(std::string_view text, std::size_t at, const CsvDialect& dialect) {
  if (at + 1 >= text.size()) return false;
  const char next = text[at + 1];
  return text[at] == dialect.escape ? next == dialect.quote || next == dialect.escape
                                    : text[at] == dialect.quote && next == dialect.quote;
}

std::size_t SkipSpaces(std::string_view text, std::size_t at) {
  return std::min(text.find_first_not_of(' ', at), text.size());
}

/// Calls `take(text, quoted)` for each field. Quoted text still has its escapes.
template <typename Take>
CsvEnd Scan(std::string_view text, const CsvDialect& dialect, Take take) {
  const auto ends_field = [&](std::size_t at) {
    return at == text.size() || text[at] == dialect.separator || IsBreak(text[at]);
  };
  for (std::size_t at = 0;; ++at) {
    const std::size_t first = SkipSpaces(text, at);
    if (dialect.separator == ' ') at = first;
    if (first < text.size() && text[first] == dialect.quote) {
      for (at = first + 1; at < text.size(); ++at) {
        if (StartsEscape(text, at, dialect)) {
          ++at;
        } else if (text[at] == dialect.quote) {
          break;
        }
      }
      if (at == text.size()) return {kNone, CsvEnd::Kind::kOpenQuote};
      take(text.substr(first + 1, at - first - 1), true);
      at = dialect.separator == ' ' ? at + 1 : SkipSpaces(text, at + 1);
      if (!ends_field(at)) return {kNone, CsvEnd::Kind::kStrayQuote};
    } else {
      const std::size_t start = at;
      while (!ends_field(at)) ++at;
      take(text.substr(start, at - start), false);
    }
    if (at == text.size() || IsBreak(text[at])) return {at};
  }
}

}  // namespace

std::size_t EndOfLine(std::string_view text, std::size_t from) {
  for (; from < text.size(); from += ByteBlock::kSize) {
    const ByteBlock block(text.data() + from);
    if (const std::uint64_t breaks = block.Equal('\n') | block.Equal('\r'))
      return std::min(from + __builtin_ctzll(breaks), text.size());
  }
  return text.size();
}

CsvEnd FindCsvEnd(std::string_view text, const CsvDialect& dialect) {
  const std::size_t line = EndOfLine(text);
  if (!dialect.quote || text.substr(0, line).find(*dialect.quote) == kNone) return {line};
  return Scan(text, dialect, [](std::string_view /*field*/, bool /*quoted*/) {});
}

const std::vector<CsvField>& CsvSplitter::Split(std::string_view record, const CsvDialect& dialect) {
  fields_.clear();
  arena_.Clear();
  Scan(record, dialect, [&](std::string_view text, bool quoted) {
    if (fields_.size() == kMostFields) return;
    if (quoted &&
        std::ranges::any_of(text, [&](char c) { return c == dialect.quote || c == dialect.escape; })) {
      char* plain = arena_.Allocate(text.size());
      std::size_t size = 0;
      for (std::size_t at = 0; at < text.size(); ++at)
        plain[size++] = text[StartsEscape(text, at, dialect) ? ++at : at];
      text = {plain, size};
    }
    fields_.push_back({text, quoted});
  });
  return fields_;
}

}  // namespace tarn::ingest
