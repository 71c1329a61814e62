#include "detect/sigma/regex.h"

#include <re2/filtered_re2.h>
#include <re2/re2.h>

#include <algorithm>

#include "base/error.h"
#include "detect/sigma/unicode.h"

namespace tarn::detect::sigma {
namespace {

/// Choosing among atoms takes time by the square of their number.
constexpr std::size_t kMostAtomsToChooseFrom = 256;

/// Respells what RE2 would read otherwise than PCRE or Python does. Their `$` also matches before a last
/// line break, so without this one added line break would hide an event from a rule.
std::string Translated(std::string_view pcre, std::string_view flags) {
  static const RE2 sets_multiline(R"(\(\?[a-zA-Z]*m)");
  static const RE2 token(R"((?s)(\\Q.*?(?:\\E|$)|\\u[[:xdigit:]]{4}|\\.|\[\^?\]|\[:\^?[a-z]+:\]|\C))");
  const bool multiline = flags.find('m') != std::string_view::npos || RE2::PartialMatch(pcre, sets_multiline);
  std::string out = flags.empty() ? "" : "(?" + std::string(flags) + ")";
  bool in_class = false;
  for (std::string_view next; RE2::Consume(&pcre, token, &next);) {
    if (next.size() == 6 && next.starts_with("\\u")) {
      out.append("\\x{").append(next.substr(2)).append("}");
    } else if (!in_class && (next == "\\Z" || (next == "$" && !multiline))) {
      out += "(?:\\n?\\z)";
    } else {
      out += next;
      if (next.starts_with('[') && !next.starts_with("[:")) {
        in_class = !in_class || !next.ends_with(']');
      } else if (next == "]") {
        in_class = false;
      }
    }
  }
  return out;
}

[[noreturn]] void Refuse(const RE2& failed) {
  const std::string& at = failed.error_arg();
  const auto needs_backtracking = [](const std::string& what) {
    return Error(ErrorCode::kInvalidConfig,
                 "the regular expression has " + what +
                     ", which Sigma does not support and which cannot be "
                     "matched in linear time",
                 Hint{"say it with several searches, joined by 'and' or 'and not'"});
  };
  for (const char* opening : {"(?=", "(?!", "(?<=", "(?<!"}) {
    if (at.starts_with(opening)) throw needs_backtracking("a look-around");
  }
  if (RE2::PartialMatch(at, R"(^(\\[1-9gk]|\(\?P=))")) throw needs_backtracking("a back-reference");
  throw Error(ErrorCode::kInvalidConfig,
              "the regular expression is not valid: " + failed.error().substr(0, 200),
              Hint{"write a plain backslash as \\\\, and see https://github.com/google/re2/wiki/Syntax"});
}

/// Supposes ever more atoms to be in a text, the shortest first, as long as that rules a match out. A text
/// that matches must then have one of the others.
std::vector<std::string> CluesAmong(const std::vector<std::string>& atoms, const re2::FilteredRE2& filter) {
  std::vector<int> supposed;
  const auto may_match = [&] {
    std::vector<int> regexes;
    filter.AllPotentials(supposed, &regexes);
    return !regexes.empty();
  };
  // Beyond ASCII, RE2 may fold case otherwise than we do.
  std::vector<int> order;
  for (std::size_t i = 0; i < atoms.size(); ++i) {
    (IsAscii(atoms[i]) ? order : supposed).push_back(static_cast<int>(i));
  }
  if (may_match()) return {};
  std::ranges::stable_sort(order, {}, [&](int atom) { return atoms[atom].size(); });
  std::vector<std::string> clues;
  for (const int atom : order) {
    supposed.push_back(atom);
    if (order.size() <= kMostAtomsToChooseFrom && !may_match()) continue;
    supposed.pop_back();
    clues.push_back(atoms[atom]);
  }
  return clues;
}

}  // namespace

Regex::Regex(std::string_view pcre, std::string_view flags) {
  const std::string expression = Translated(pcre, flags);
  const RE2::Options options(RE2::Quiet);
  auto filter = std::make_shared<re2::FilteredRE2>(1);
  int id = 0;
  if (filter->Add(expression, options, &id) != RE2::NoError) Refuse(RE2(expression, options));
  std::vector<std::string> atoms;
  filter->Compile(&atoms);
  clues_ = CluesAmong(atoms, *filter);
  compiled_ = std::move(filter);
}

bool Regex::FoundIn(std::string_view text) const { return RE2::PartialMatch(text, compiled_->GetRE2(0)); }

std::size_t Regex::size() const {
  constexpr std::size_t kFixed = 2048;
  constexpr std::size_t kPerInstruction = 16;
  return kFixed + (kPerInstruction * compiled_->GetRE2(0).ProgramSize());
}

}  // namespace tarn::detect::sigma
