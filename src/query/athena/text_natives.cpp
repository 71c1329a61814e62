#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <numeric>

#include "query/athena/native.h"

namespace tarn::query::athena {
namespace {

constexpr std::size_t kNone = std::string_view::npos;

bool StartsCharacter(char byte) { return (byte & 0xC0) != 0x80; }

std::int64_t Length(std::string_view text) { return std::ranges::count_if(text, StartsCharacter); }

/// In bytes, of the first `count` characters or of all there are.
std::size_t SizeOfFirst(std::string_view text, std::int64_t count) {
  return std::ranges::find_if(text, [&](char byte) { return StartsCharacter(byte) && count-- <= 0; }) -
         text.begin();
}

std::vector<std::string_view> Characters(std::string_view text) {
  std::vector<std::string_view> characters;
  for (; !text.empty(); text.remove_prefix(characters.back().size()))
    characters.push_back(text.substr(0, SizeOfFirst(text, 1)));
  return characters;
}

/// The last of `most` pieces holds the rest.
std::vector<std::string_view> Pieces(std::string_view text, std::string_view separator, std::uint64_t most) {
  std::vector<std::string_view> pieces;
  for (std::size_t at = 0; pieces.size() + 1 < most && (at = text.find(separator)) != kNone;) {
    pieces.push_back(text.substr(0, at));
    text.remove_prefix(at + separator.size());
  }
  pieces.push_back(text);
  return pieces;
}

Result Split(Arguments in) {
  if (in[1].text.empty() || in[2].integer < 1) Reject("it needs a separator and a limit of 1 or more");
  const auto pieces = Pieces(in[0].text, in[1].text, in[2].integer);
  return std::vector<std::string>(pieces.begin(), pieces.end());
}

Result SplitPart(Arguments in) {
  const std::int64_t index = in[2].integer;
  if (index == 0) Reject("fields count from 1");
  const std::uint64_t needed = index > 0 ? static_cast<std::uint64_t>(index) + 1 : UINT64_MAX;
  const auto pieces = in[1].text.empty() ? Characters(in[0].text) : Pieces(in[0].text, in[1].text, needed);
  const std::int64_t at = index > 0 ? index - 1 : std::ssize(pieces) + index;
  return at >= 0 && at < std::ssize(pieces) ? Result(std::string(pieces[at])) : Result();
}

Result Substring(Arguments in) {
  std::string_view text = in[0].text;
  const std::int64_t skipped = in[1].integer > 0 ? in[1].integer - 1 : Length(text) + in[1].integer;
  if (skipped < 0) return std::string();
  text.remove_prefix(SizeOfFirst(text, skipped));
  return std::string(in.size() > 2 ? text.substr(0, SizeOfFirst(text, in[2].integer)) : text);
}

/// Java's white space, which leaves out the spaces that do not break.
constexpr auto kSpaces = std::to_array<std::string_view>(
    {" ",      "\t",     "\n",     "\v",     "\f",     "\r",     "\x1C",   "\x1D",   "\x1E",
     "\x1F",   "\u1680", "\u2000", "\u2001", "\u2002", "\u2003", "\u2004", "\u2005", "\u2006",
     "\u2008", "\u2009", "\u200A", "\u2028", "\u2029", "\u205F", "\u3000"});

std::string_view TrimStart(std::string_view text) {
  while (!text.empty() && std::isgraph(static_cast<unsigned char>(text.front())) == 0) {
    const auto* space = std::ranges::find_if(kSpaces, [&](auto one) { return text.starts_with(one); });
    if (space == kSpaces.end()) break;
    text.remove_prefix(space->size());
  }
  return text;
}

std::string_view TrimEnd(std::string_view text) {
  while (!text.empty() && std::isgraph(static_cast<unsigned char>(text.back())) == 0) {
    const auto* space = std::ranges::find_if(kSpaces, [&](auto one) { return text.ends_with(one); });
    if (space == kSpaces.end()) break;
    text.remove_suffix(space->size());
  }
  return text;
}

Result Position(Arguments in) {
  const std::string_view text = in[0].text;
  const std::string_view part = in[1].text;
  std::int64_t left = in[2].integer;
  if (left == 0) Reject("occurrences count from 1, or from -1 at the end");
  if (part.empty()) return std::int64_t{1};
  std::size_t at = left > 0 ? text.find(part) : text.rfind(part);
  for (; at != kNone && left > 1; --left) at = text.find(part, at + 1);
  for (; at != kNone && left < -1; ++left) at = at == 0 ? kNone : text.rfind(part, at - 1);
  return at == kNone ? 0 : Length(text.substr(0, at)) + 1;
}

Result Levenshtein(Arguments in) {
  constexpr std::int64_t kMostSteps = 1'000'000;
  if (Length(in[0].text) * Length(in[1].text) > kMostSteps)
    Reject(fmt::format("the two lengths multiply to more than {}", kMostSteps));
  const auto columns = Characters(in[1].text);
  std::vector<std::int64_t> costs(columns.size() + 1);
  std::iota(costs.begin(), costs.end(), 0);
  for (const std::string_view character : Characters(in[0].text)) {
    std::int64_t diagonal = costs[0]++;
    for (std::size_t i = 0; i < columns.size(); ++i) {
      const std::int64_t replaced = diagonal + (character == columns[i] ? 0 : 1);
      diagonal = costs[i + 1];
      costs[i + 1] = std::min({replaced, costs[i] + 1, diagonal + 1});
    }
  }
  return costs.back();
}

Result Hamming(Arguments in) {
  const auto left = Characters(in[0].text);
  const auto right = Characters(in[1].text);
  if (left.size() != right.size()) Reject("the two texts must be equally long");
  return std::inner_product(left.begin(), left.end(), right.begin(), std::int64_t{0}, std::plus(),
                            std::not_equal_to());
}

int Radix(const Argument& argument) {
  if (argument.integer < 2 || argument.integer > 36) Reject("a radix is from 2 to 36");
  return static_cast<int>(argument.integer);
}

Result ToBase(Arguments in) {
  std::array<char, 65> digits{};
  return std::string(digits.data(),
                     std::to_chars(digits.begin(), digits.end(), in[0].integer, Radix(in[1])).ptr);
}

Result FromBase(Arguments in) {
  std::int64_t value = 0;
  const auto [end, failure] = std::from_chars(in[0].text.begin(), in[0].text.end(), value, Radix(in[1]));
  if (failure != std::errc() || end != in[0].text.end()) Reject("the text is not a bigint in that radix");
  return value;
}

Result PadBase64(Arguments in) {
  return std::string(in[0].text).append((4 - (in[0].text.size() % 4)) % 4, '=');
}

/// Java's (?<name>...) is RE2's (?P<name>...).
Result Pattern(Arguments in) {
  const std::string_view java = in[0].text;
  std::string pattern;
  for (std::size_t i = 0; i < java.size(); ++i) {
    pattern += java[i];
    if (java[i] == '\\' && i + 1 < java.size()) {
      pattern += java[++i];
    } else if (java.substr(i).starts_with("(?<") && i + 3 < java.size() &&
               std::isalpha(static_cast<unsigned char>(java[i + 3])) != 0) {
      pattern += "?P";
      ++i;
    }
  }
  return pattern;
}

/// Java's $1 is RE2's \1.
Result Replacement(Arguments in) {
  const std::string_view java = in[0].text;
  std::string replacement;
  for (std::size_t i = 0; i < java.size(); ++i) {
    if (java[i] != '$' && java[i] != '\\') {
      replacement += java[i];
      continue;
    }
    const bool digit = i + 1 < java.size() && java[i + 1] >= '0' && java[i + 1] <= '9';
    if (!digit && (java[i] == '$' || i + 1 == java.size()))
      Reject(R"($1 to $9 are groups, \$ is a dollar sign and \\ a backslash)");
    if (digit || java[i + 1] == '\\') replacement += '\\';
    replacement += java[++i];
  }
  return replacement;
}

constexpr auto kNatives = std::to_array<Native>({
    {"from_base", "varchar bigint bigint", FromBase},
    {"from_utf8", "varbinary varchar", [](Arguments in) -> Result { return ToUtf8(in[0].text); }},
    {"hamming_distance", "varchar varchar bigint", Hamming},
    {"levenshtein_distance", "varchar varchar bigint", Levenshtein},
    {"ltrim", "varchar varchar", [](Arguments in) -> Result { return std::string(TrimStart(in[0].text)); }},
    {"rtrim", "varchar varchar", [](Arguments in) -> Result { return std::string(TrimEnd(in[0].text)); }},
    {"split", "varchar varchar bigint varchar[]", Split},
    {"split_part", "varchar varchar bigint varchar", SplitPart},
    {"strpos", "varchar varchar bigint bigint", Position},
    {"substr", "varchar bigint varchar", Substring},
    {"substr", "varchar bigint bigint varchar", Substring},
    {"to_base", "bigint bigint varchar", ToBase},
    {"trim", "varchar varchar",
     [](Arguments in) -> Result { return std::string(TrimEnd(TrimStart(in[0].text))); }},
    {"_pad_base64", "varchar varchar", PadBase64},
    {"_pattern", "varchar varchar", Pattern},
    {"_replacement", "varchar varchar", Replacement},
});

}  // namespace

std::span<const Native> TextNatives() { return kNatives; }

}  // namespace tarn::query::athena
