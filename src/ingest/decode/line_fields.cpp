#include "ingest/decode/line_fields.h"

#include <bit>
#include <utility>

#include "ingest/decode/wide_block.h"

namespace tarn::ingest {
namespace {

constexpr std::size_t kNone = std::string_view::npos;

bool IsCsv(char separator) { return separator == ',' || separator == ';'; }

/// In an access log, a quote closes a field if a separator follows and no backslash escapes it.
std::size_t ClosingQuote(std::string_view line, char separator) {
  std::size_t escaped = kNone;
  for (std::size_t at = line.find('"', 1); at != kNone; at = line.find('"', at + 1)) {
    if (at + 1 < line.size() && line[at + 1] != separator) {
      // The next field opens, so the quote that seemed escaped did close this one.
      if (escaped != kNone && line[at - 1] == separator) break;
      continue;
    }
    if ((at - 1 - line.find_last_not_of('\\', at - 1)) % 2 == 0) return at;
    escaped = at;
  }
  // A writer that escapes nothing may end a field with a backslash.
  return escaped;
}

/// In CSV a doubled quote stands for one.
std::size_t ReadCsvField(std::string_view line, Arena& arena, std::string_view& field) {
  std::size_t close = line.find('"', 1);
  while (close != kNone && line.substr(close).starts_with("\"\"")) close = line.find('"', close + 2);
  if (close == kNone) return kNone;
  char* text = arena.Allocate(close);
  std::size_t size = 0;
  for (std::size_t at = 1; at < close; at += line[at] == '"' ? 2 : 1) text[size++] = line[at];
  field = {text, size};
  return close;
}

}  // namespace

bool LineFields::Split(std::string_view line, char separator, bool quoted, Arena& arena) {
  while (line.ends_with(' ')) line.remove_suffix(1);
  const bool has_quotes = (quoted || IsCsv(separator)) && line.find('"') != kNone;
  if (!has_quotes && SplitShort(line, separator)) return true;
  short_line_ = nullptr;
  if (has_quotes) return SplitQuoted(line, separator, arena);
  SplitPlain(line, separator);
  return true;
}

/// For a line with no empty field, which most are. Noting only where fields end takes few steps and fewer
/// branches.
bool LineFields::SplitShort(std::string_view line, char separator) {
  if (line.empty() || line.size() > kLongestShort || line.back() == separator) return false;
  return WithWidestBlock([this, line, separator]<typename Block>() {
    constexpr int kAtOnce = 4;
    std::uint32_t* start = &starts_[1];
    std::uint64_t after_separator = 1;
    std::uint64_t doubled = 0;
    for (std::uint32_t block = 0; block < line.size(); block += ByteBlock::kSize) {
      std::uint64_t bits =
          Block(line.data() + block).Equal(separator) & ByteBlock::First(line.size() - block);
      doubled |= bits & ((bits << 1U) | after_separator);
      after_separator = bits >> 63U;
      std::uint32_t* next = std::exchange(start, start + std::popcount(bits));
      for (int round = 0; round < 3 || bits != 0; ++round) {
        for (int each = 0; each < kAtOnce; ++each, bits &= bits - 1)
          *next++ = block + 1 + std::countr_zero(bits);
      }
    }
    *start = static_cast<std::uint32_t>(line.size() + 1);
    size_ = start - starts_.data();
    short_line_ = line.data();
    return doubled == 0;
  });
}

void LineFields::SplitPlain(std::string_view line, char separator) {
  const bool keep_empty = separator != ' ';
  std::string_view* field = fields_.data();
  const char* begin = line.data();
  for (std::size_t block = 0; block < line.size() && field < fields_.data() + kMostFields;
       block += ByteBlock::kSize) {
    const char* bytes = line.data() + block;
    for (std::uint64_t bits = ByteBlock(bytes).Equal(separator) & ByteBlock::First(line.size() - block);
         bits != 0; bits &= bits - 1) {
      const char* end = bytes + std::countr_zero(bits);
      *field = {begin, end};
      field += keep_empty || end != begin ? 1 : 0;
      begin = end + 1;
    }
  }
  *field = {begin, line.data() + line.size()};
  size_ = field - fields_.data() + (keep_empty || !field->empty() ? 1 : 0);
}

bool LineFields::SplitQuoted(std::string_view line, char separator, Arena& arena) {
  for (size_ = 0;; ++size_) {
    if (separator == ' ') {
      line.remove_prefix(std::min(line.find_first_not_of(' '), line.size()));
      if (line.empty()) return true;
    }
    std::string_view& field = fields_[size_];
    std::size_t end = 0;
    if (size_ == kMostFields || !line.starts_with('"')) {
      end = size_ == kMostFields ? line.size() : std::min(line.find(separator), line.size());
      field = line.substr(0, end);
    } else if (IsCsv(separator)) {
      end = ReadCsvField(line, arena, field) + 1;
      if (end == 0 || (end < line.size() && line[end] != separator)) return false;
    } else {
      end = ClosingQuote(line, separator) + 1;
      if (end == 0) return false;
      field = line.substr(1, end - 2);
      // "h2","http/1.1" is a list of quoted texts, not one.
      if (field.find("\",\"") != kNone && field.find('\\') == kNone) field = line.substr(0, end);
    }
    if (end == line.size()) {
      ++size_;
      return true;
    }
    line.remove_prefix(end + 1);
  }
}

}  // namespace tarn::ingest
