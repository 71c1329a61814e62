#include "detect/sigma/modifiers.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <iterator>

#include "base/text.h"
#include "detect/sigma/checks.h"
#include "detect/sigma/node.h"
#include "detect/sigma/spelling.h"

namespace tarn::detect::sigma {
namespace {

/// What the values are taken for.
enum class Type : std::uint8_t { kText, kRegex, kNetwork, kNumber, kReference, kExistence };

template <typename Meaning>
struct Named {
  std::string_view name;
  Meaning meaning;
};

constexpr auto kTypes = std::to_array<Named<Type>>({{"re", Type::kRegex},
                                                    {"cidr", Type::kNetwork},
                                                    {"fieldref", Type::kReference},
                                                    {"exists", Type::kExistence}});
constexpr auto kRespellings = std::to_array<Named<Respelling>>({
    {"contains", Respelling::kContains},
    {"startswith", Respelling::kStartsWith},
    {"endswith", Respelling::kEndsWith},
    {"windash", Respelling::kWindash},
    {"base64", Respelling::kBase64},
    {"base64offset", Respelling::kBase64Offset},
    {"utf16", Respelling::kUtf16},
    {"utf16le", Respelling::kUtf16Le},
    {"wide", Respelling::kUtf16Le},
    {"utf16be", Respelling::kUtf16Be},
});
constexpr auto kRelations = std::to_array<Named<Relation>>({{"lt", Relation::kLess},
                                                            {"lte", Relation::kAtMost},
                                                            {"gt", Relation::kGreater},
                                                            {"gte", Relation::kAtLeast}});
constexpr auto kTimeParts = std::to_array<Named<TimePart>>({
    {"minute", TimePart::kMinute},
    {"hour", TimePart::kHour},
    {"day", TimePart::kDay},
    {"week", TimePart::kWeek},
    {"month", TimePart::kMonth},
    {"year", TimePart::kYear},
});
/// In the order of TimePart.
constexpr auto kTimeRanges =
    std::to_array<std::pair<int, int>>({{0, 59}, {0, 23}, {1, 31}, {1, 53}, {1, 12}, {0, 9999}});
constexpr auto kRegexFlags = std::to_array<Named<char>>(
    {{"i", 'i'}, {"ignorecase", 'i'}, {"m", 'm'}, {"multiline", 'm'}, {"s", 's'}, {"dotall", 's'}});
constexpr std::size_t kMostModifiers = 16;

template <typename Meaning, std::size_t kSize>
std::optional<Meaning> Find(const std::array<Named<Meaning>, kSize>& table, std::string_view name) {
  const auto* found = std::ranges::find(table, name, &Named<Meaning>::name);
  return found == table.end() ? std::nullopt : std::optional(found->meaning);
}

[[noreturn]] void Refuse(const std::string& message, const std::string& hint = "") {
  throw Error(ErrorCode::kInvalidConfig, message, Hint{hint});
}

std::string Quoted(std::string_view text) { return "'" + std::string(text.substr(0, 80)) + "'"; }

std::string_view Trimmed(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(' '), text.size()));
  return text.substr(0, text.find_last_not_of(' ') + 1);
}

bool IsPosition(Respelling step) { return step <= Respelling::kEndsWith; }

/// A field's name and its modifiers.
struct Key {
  explicit Key(std::string_view key) {
    if (static_cast<std::size_t>(std::ranges::count(key, '|')) > kMostModifiers) {
      Refuse("it has more than 16 modifiers");
    }
    std::size_t bar = key.find('|');
    field = Trimmed(key.substr(0, bar));
    while (bar != std::string_view::npos) {
      key.remove_prefix(bar + 1);
      bar = key.find('|');
      Add(ToLower(Trimmed(key.substr(0, bar))));
    }
    if (type != Type::kRegex && !flags.empty()) Refuse("the modifiers i, m and s go only with 're'");
    if (!field.empty()) return;
    if (type == Type::kExistence || type == Type::kReference) Refuse(Quoted(decisive) + " needs a field");
    if (type == Type::kText && std::ranges::none_of(steps, IsPosition))
      steps.push_back(Respelling::kContains);
  }

  void Add(const std::string& name) {
    if (const auto step = Find(kRespellings, name)) {
      if (!IsPosition(*step)) Become(Type::kText, name);
      if (IsPosition(*step)) position = name;
      steps.push_back(*step);
    } else if (const auto named = Find(kTypes, name)) {
      Become(*named, name);
    } else if (const auto relation = Find(kRelations, name)) {
      if (comparison.relation != Relation::kEqual) Clash(name, decisive);
      Become(Type::kNumber, name);
      comparison.relation = *relation;
    } else if (const auto part = Find(kTimeParts, name)) {
      if (comparison.part) Clash(name, decisive);
      Become(Type::kNumber, name);
      comparison.part = part;
    } else if (const auto flag = Find(kRegexFlags, name)) {
      flags += *flag;
    } else if (name == "all") {
      all = true;
    } else if (name == "neq") {
      negated = true;
    } else if (name == "cased") {
      cased = true;
    } else if (name == "expand") {
      if (std::ranges::any_of(steps, [](Respelling done) { return done > Respelling::kWindash; })) {
        Refuse("'expand' must come before the modifiers that encode the value");
      }
      expand = true;
    } else {
      Refuse(
          "there is no modifier " + Quoted(name),
          "Sigma has contains, startswith, endswith, all, exists, cased, neq, windash, re, i, m, s, base64, "
          "base64offset, utf16, utf16le, utf16be, wide, lt, lte, gt, gte, minute, hour, day, week, month, "
          "year, cidr, expand and fieldref");
    }
    const bool positioned = type == Type::kText || type == Type::kRegex || type == Type::kReference;
    if (!positioned && !position.empty()) Clash(position, decisive);
  }

  void Become(Type wanted, const std::string& name) {
    if (!decisive.empty() && type != wanted) Clash(name, decisive);
    type = wanted;
    decisive = name;
  }

  [[noreturn]] static void Clash(std::string_view one, std::string_view other) {
    Refuse("the modifier " + Quoted(one) + " does not go with " + Quoted(other),
           "to test a field in two ways, give each an entry of its own");
  }

  /// Whether something may stand before the value (kEndsWith), or after it (kStartsWith).
  bool Frees(Respelling side) const {
    return std::ranges::any_of(
        steps, [&](Respelling step) { return step == side || step == Respelling::kContains; });
  }

  std::string field;
  Type type = Type::kText;
  /// The modifiers that set the type, and the value's position in the field.
  std::string decisive;
  std::string position;
  std::vector<Respelling> steps;
  Comparison comparison;
  std::string flags;
  bool all = false;
  bool negated = false;
  bool cased = false;
  bool expand = false;
};

/// How else an event may spell an unquoted number. YAML's versions disagree on 010, so that is only text.
std::vector<std::string> OtherSpellings(std::string_view text) {
  const std::string_view digits = text.substr(text.starts_with('-') || text.starts_with('+') ? 1 : 0);
  if (digits.size() > 1 && digits[0] == '0' && digits[1] >= '0' && digits[1] <= '9') return {};
  const auto number = ParseNumber(text);
  if (!number) return {};
  const bool whole = *number == std::floor(*number) && std::fabs(*number) < 0x1p64L;
  if (whole) {
    const std::string integer =
        (*number < 0 ? "-" : "") + std::to_string(static_cast<std::uint64_t>(std::fabs(*number)));
    return {integer, integer + ".0"};
  }
  std::array<char, 32> shortest{};
  return {std::string(shortest.data(),
                      std::to_chars(shortest.begin(), shortest.end(), static_cast<double>(*number)).ptr)};
}

class ItemParser {
 public:
  ItemParser(const Key& key, const std::map<std::string, std::vector<std::string>>& placeholders,
             Budget& budget)
      : key_(key), placeholders_(placeholders), budget_(budget) {}

  /// Holds if any of the values does.
  Condition Parse(std::span<const Value> values) {
    for (const Value& value : values) {
      if (value.style == Value::Style::kNull) {
        AddNull();
      } else if (key_.expand) {
        for (const auto& text : Expanded(value.text, key_.type == Type::kRegex, placeholders_, budget_))
          Add(text);
      } else {
        Add(value.text);
        if (value.style == Value::Style::kUnquoted && key_.type == Type::kText && key_.steps.empty()) {
          for (const std::string& text : OtherSpellings(value.text)) {
            if (text != value.text) Add(text);
          }
        }
      }
    }
    if (!patterns_.empty()) AddTest(Patterns{std::move(patterns_), key_.cased});
    if (!networks_.empty()) AddTest(Networks(std::move(networks_)));
    return AnyOf(std::move(choices_));
  }

 private:
  void AddTest(Test test) { choices_.push_back(Testing({key_.field}, std::move(test))); }

  void AddNull() {
    if (key_.field.empty() || key_.type != Type::kText || !key_.steps.empty()) {
      Refuse("a value is null or left out, which only a field without such modifiers can be",
             "put quotes around a value such as null or ~, and around one that starts with # or &");
    }
    AddTest(Null{});
  }

  void Add(const std::string& text) {
    switch (key_.type) {
      case Type::kText:
        std::ranges::move(PatternsOf(text, key_.steps, key_.cased, budget_), std::back_inserter(patterns_));
        return;
      case Type::kRegex:
        return AddRegex(text);
      case Type::kNetwork:
        return AddNetwork(text);
      case Type::kNumber:
        return AddComparison(text);
      case Type::kReference:
        return AddReference(text);
      case Type::kExistence:
        return AddExistence(text);
    }
  }

  void AddRegex(const std::string& text) {
    Regex regex(text, key_.flags);
    const bool at_start = !key_.steps.empty() && !key_.Frees(Respelling::kEndsWith);
    const bool at_end = !key_.steps.empty() && !key_.Frees(Respelling::kStartsWith);
    if (at_start) regex = Regex("\\A(?:" + text + ")", key_.flags);
    if (at_end) regex = Regex("(?:" + text + ")\\z", key_.flags);
    budget_.Spend(regex.size());
    AddTest(std::move(regex));
  }

  void AddNetwork(const std::string& text) {
    const auto network = query::athena::Network::Parse(Trimmed(text));
    if (!network)
      Refuse(Quoted(text) + " is not a block of addresses", "write it as 10.0.0.0/8 or 2001:db8::/32");
    networks_.push_back(*network);
  }

  void AddComparison(const std::string& text) {
    const auto bound = ParseNumber(text);
    if (!bound) Refuse(Quoted(key_.decisive) + " needs a number, and " + Quoted(text) + " is none");
    Comparison comparison = key_.comparison;
    comparison.bound = *bound;
    if (comparison.part && comparison.relation == Relation::kEqual) {
      const auto [least, most] = kTimeRanges.at(static_cast<std::size_t>(*comparison.part));
      if (*bound < least || *bound > most || *bound != std::floor(*bound)) {
        Refuse(Quoted(key_.decisive) + " needs a whole number from " + std::to_string(least) + " to " +
               std::to_string(most));
      }
    }
    AddTest(comparison);
  }

  void AddReference(const std::string& text) {
    if (text.empty() || text.find_first_of("*?") != std::string::npos) {
      Refuse("'fieldref' needs the name of a field, without wildcards");
    }
    choices_.push_back(Testing({key_.field, text}, Reference{.at_start = !key_.Frees(Respelling::kEndsWith),
                                                             .at_end = !key_.Frees(Respelling::kStartsWith),
                                                             .cased = key_.cased}));
  }

  void AddExistence(const std::string& text) {
    const std::string word = ToLower(text);
    const bool wanted = word == "true" || word == "yes";
    if (!wanted && word != "false" && word != "no") Refuse("'exists' needs true or false");
    AddTest(Exists{});
    if (!wanted) choices_.back() = Not(choices_.back());
  }

  const Key& key_;
  const std::map<std::string, std::vector<std::string>>& placeholders_;
  Budget& budget_;
  std::vector<std::string> patterns_;
  std::vector<query::athena::Network> networks_;
  std::vector<Condition> choices_;
};

}  // namespace

Condition ParseItem(std::string_view key, const std::vector<Value>& values,
                    const std::map<std::string, std::vector<std::string>>& placeholders, Budget& budget) {
  const Key parsed(key);
  if (values.empty()) {
    if (key != parsed.field) Refuse("its list of values is empty", "write null for a field that is absent");
    // The specification is silent, and pySigma reads it so.
    return ParseItem(key, {Value{}}, placeholders, budget);
  }
  const std::size_t together = parsed.all ? 1 : values.size();
  std::vector<Condition> parts;
  for (std::size_t i = 0; i < values.size(); i += together) {
    parts.push_back(ItemParser(parsed, placeholders, budget).Parse(std::span(values).subspan(i, together)));
  }
  Condition condition = Conjunction(std::move(parts));
  return parsed.negated ? Not(std::move(condition)) : condition;
}

}  // namespace tarn::detect::sigma
