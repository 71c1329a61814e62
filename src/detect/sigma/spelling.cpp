#include "detect/sigma/spelling.h"

#include <arrow/util/base64.h>

#include <algorithm>
#include <array>

#include "base/text.h"
#include "detect/sigma/pattern.h"
#include "detect/sigma/unicode.h"

namespace tarn::detect::sigma {
namespace {

/// Bytes, and then a wildcard or 0. The bytes may be any, so the marks cannot stand among them yet.
struct Piece {
  std::string bytes;
  char wildcard = 0;
};

/// Its last piece, and no other, has no wildcard.
using Spelling = std::vector<Piece>;

constexpr std::array<std::string_view, 5> kDashes{"-", "/", "\u2013", "\u2014", "\u2015"};
/// Up to here each way to write the dashes is a literal of its own. More are left to a regular expression.
constexpr std::ptrdiff_t kMostSpeltDashes = 2;
/// Of a pattern that takes a regular expression to check.
constexpr std::size_t kLongestChecked = 4096;

Spelling Read(std::string_view value) {
  Spelling spelling(1);
  spelling.back().bytes.reserve(value.size());
  for (std::size_t i = 0; i < value.size(); ++i) {
    if (value[i] == '*' || value[i] == '?') {
      spelling.back().wildcard = value[i] == '*' ? kAnyText : kAnyCharacter;
      spelling.emplace_back();
      continue;
    }
    const char next = i + 1 < value.size() ? value[i + 1] : '\0';
    if (value[i] == '\\' && (next == '\\' || next == '*' || next == '?')) ++i;
    spelling.back().bytes += value[i];
  }
  return spelling;
}

void Spend(const Spelling& spelling, Budget& budget) {
  for (const Piece& piece : spelling) budget.Spend(piece.bytes.size());
}

std::size_t DashLength(std::string_view text) {
  const auto* dash =
      std::ranges::find_if(kDashes, [&](std::string_view one) { return text.starts_with(one); });
  return dash == kDashes.end() ? 0 : dash->size();
}

Spelling WithAnyDashes(const Spelling& spelling) {
  Spelling out;
  for (const Piece& piece : spelling) {
    out.emplace_back();
    for (std::string_view rest = piece.bytes; !rest.empty();) {
      const std::size_t dash = DashLength(rest);
      if (dash > 0) {
        out.back().wildcard = kAnyDash;
        out.emplace_back();
      } else {
        out.back().bytes += rest.front();
      }
      rest.remove_prefix(std::max<std::size_t>(dash, 1));
    }
    out.back().wildcard = piece.wildcard;
  }
  return out;
}

std::ptrdiff_t CountDashes(const Spelling& spelling) {
  return std::ranges::count(spelling, kAnyDash, &Piece::wildcard);
}

/// Each way to write its dashes.
std::vector<Spelling> SpeltOut(Spelling spelling, Budget& budget) {
  std::vector<Spelling> ways;
  ways.push_back(std::move(spelling));
  while (CountDashes(ways.front()) > 0) {
    std::vector<Spelling> more;
    for (const Spelling& way : ways) {
      const auto at = std::ranges::find(way, kAnyDash, &Piece::wildcard) - way.begin();
      for (const std::string_view dash : kDashes) {
        Spend(way, budget);
        Spelling& copy = more.emplace_back(way);
        copy[at + 1].bytes.insert(0, copy[at].bytes.append(dash));
        copy.erase(copy.begin() + at);
      }
    }
    ways = std::move(more);
  }
  return ways;
}

Spelling InUtf16(const Spelling& spelling, Respelling step) {
  Spelling out;
  for (const Piece& piece : spelling) {
    out.push_back({ToUtf16(piece.bytes, step == Respelling::kUtf16Be), piece.wildcard});
    if (piece.wildcard == kAnyCharacter) out.push_back({"", kAnyCharacter});
  }
  if (step == Respelling::kUtf16) {
    const bool after_wildcard = out.front().bytes.empty() && out.front().wildcard == kAnyText;
    out[after_wildcard ? 1 : 0].bytes.insert(0, "\xFF\xFE");
  }
  return out;
}

void AppendBase64(const Spelling& spelling, Respelling step, std::vector<Spelling>& out) {
  if (spelling.size() > 1) {
    throw Error(ErrorCode::kInvalidConfig, "a value with wildcards cannot be encoded in Base64",
                Hint{"put contains, startswith or endswith last, and write a plain * or ? as \\* or \\?"});
  }
  const std::string& bytes = spelling.front().bytes;
  if (step == Respelling::kBase64) {
    out.push_back({{arrow::util::base64_encode(bytes)}});
    return;
  }
  if (bytes.size() < 2) {
    throw Error(ErrorCode::kInvalidConfig, "base64offset needs a value of two bytes or more");
  }
  for (std::size_t shift = 0; shift < 3; ++shift) {
    // Only the digits whose six bits all come from the value.
    const std::size_t first = ((shift * 8) + 5) / 6;
    const std::size_t end = (shift + bytes.size()) * 8 / 6;
    out.push_back({{arrow::util::base64_encode(std::string(shift, ' ') + bytes).substr(first, end - first)}});
  }
}

void Apply(Respelling step, Spelling spelling, Budget& budget, std::vector<Spelling>& out) {
  switch (step) {
    case Respelling::kContains:
    case Respelling::kStartsWith:
    case Respelling::kEndsWith:
      if (step != Respelling::kStartsWith) spelling.insert(spelling.begin(), {"", kAnyText});
      if (step != Respelling::kEndsWith) {
        spelling.back().wildcard = kAnyText;
        spelling.emplace_back();
      }
      out.push_back(std::move(spelling));
      return;
    case Respelling::kWindash:
      out.push_back(WithAnyDashes(spelling));
      return;
    default:
      break;
  }
  for (const Spelling& way : SpeltOut(std::move(spelling), budget)) {
    if (step == Respelling::kBase64 || step == Respelling::kBase64Offset) {
      AppendBase64(way, step, out);
    } else {
      out.push_back(InUtf16(way, step));
    }
    Spend(out.back(), budget);
  }
}

/// With no marks at its ends yet.
std::string Joined(const Spelling& spelling, bool cased) {
  std::string pattern;
  for (const Piece& piece : spelling) {
    AppendComparable(piece.bytes, cased, pattern);
    const bool repeated = piece.wildcard == kAnyText && pattern.ends_with(kAnyText);
    if (piece.wildcard != 0 && !repeated) pattern += piece.wildcard;
  }
  return pattern;
}

std::string PatternOf(const Spelling& spelling, bool cased) {
  std::string pattern = Joined(spelling, cased);
  if (pattern.size() == 1 && pattern.front() == kAnyText) return {kStart};
  if (pattern.starts_with(kAnyText)) {
    pattern.erase(0, 1);
  } else {
    pattern.insert(0, 1, kStart);
  }
  if (pattern.ends_with(kAnyText)) {
    pattern.pop_back();
  } else {
    pattern += kEnd;
  }
  if (pattern.size() > kLongestChecked && (cased || LongestLiteral(pattern).size() < pattern.size())) {
    throw Error(ErrorCode::kInvalidConfig, "a value that is cased or has wildcards is longer than 4 KiB",
                Hint{"split it into several, under the modifiers contains|all"});
  }
  return pattern;
}

/// So that a backslash at its end escapes nothing that is put after it.
std::string Closed(std::string text) {
  const std::size_t backslashes = text.size() - (text.find_last_not_of('\\') + 1);
  if (backslashes % 2 == 1) text += '\\';
  return text;
}

const std::vector<std::string>& ValuesOf(
    std::string_view name, const std::map<std::string, std::vector<std::string>>& placeholders) {
  auto found = placeholders.find(std::string(name));
  if (found == placeholders.end()) {
    found = std::ranges::find_if(placeholders,
                                 [&](const auto& one) { return EqualsIgnoreCase(one.first, name); });
  }
  if (found == placeholders.end() || found->second.empty()) {
    throw Error(ErrorCode::kUnsupported, "the placeholder %" + std::string(name) + "% has no values",
                Hint{"list them in tarn.yml under detect.placeholders, or write a plain % as \\%"});
  }
  return found->second;
}

}  // namespace

std::vector<std::string> PatternsOf(std::string_view value, const std::vector<Respelling>& steps, bool cased,
                                    Budget& budget) {
  std::vector<Spelling> spellings;
  spellings.push_back(Read(value));
  for (const Respelling step : steps) {
    std::vector<Spelling> next;
    for (Spelling& spelling : spellings) Apply(step, std::move(spelling), budget, next);
    spellings = std::move(next);
  }
  std::vector<std::string> patterns;
  for (Spelling& spelling : spellings) {
    if (CountDashes(spelling) > kMostSpeltDashes) {
      patterns.push_back(PatternOf(spelling, cased));
      continue;
    }
    for (const Spelling& way : SpeltOut(std::move(spelling), budget))
      patterns.push_back(PatternOf(way, cased));
  }
  return patterns;
}

std::vector<std::string> Expanded(std::string_view value, bool is_regex,
                                  const std::map<std::string, std::vector<std::string>>& placeholders,
                                  Budget& budget) {
  std::vector<std::string> values(1);
  std::string plain;
  for (std::size_t i = 0; i < value.size(); ++i) {
    const std::size_t close = value[i] == '%' ? value.find('%', i + 1) : std::string_view::npos;
    if (close == std::string_view::npos || close == i + 1) {
      if (value[i] == '\\' && i + 1 < value.size()) {
        ++i;
        if (value[i] != '%') plain += '\\';
      }
      plain += value[i];
      continue;
    }
    const std::vector<std::string>& choices = ValuesOf(value.substr(i + 1, close - i - 1), placeholders);
    std::vector<std::string> longer;
    for (const std::string& before : values) {
      for (const std::string& choice : choices) {
        longer.push_back(before + plain +
                         (is_regex ? "(?:" + RegexOf(Joined(Read(choice), true)) + ")" : Closed(choice)));
        budget.Spend(longer.back().size());
      }
    }
    values = std::move(longer);
    plain.clear();
    i = close;
  }
  for (std::string& one : values) {
    budget.Spend(plain.size());
    one += plain;
  }
  return values;
}

}  // namespace tarn::detect::sigma
