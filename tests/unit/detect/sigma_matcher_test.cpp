#include <gmock/gmock.h>
#include <re2/re2.h>

#include <algorithm>
#include <functional>
#include <random>

#include "base/text.h"
#include "detect/sigma/literal_set.h"
#include "unit/detect/sigma_events.h"

namespace tarn::detect::sigma {
namespace {

using Texts = std::vector<std::string>;
using Predicate = std::function<bool(const TestEvent&)>;

/// The characters of random texts: few, so that values overlap and often match. Each has its small form.
const std::map<std::string, std::string> kLetters{
    {"a", "a"}, {"A", "a"}, {"b", "b"},   {"B", "b"},   {"c", "c"}, {"é", "é"}, {"É", "é"},
    {"-", "-"}, {"/", "/"}, {"\\", "\\"}, {"\n", "\n"}, {"*", "*"}, {"1", "1"}, {"—", "—"}};

Texts Characters(std::string_view text) {
  Texts characters;
  for (const char byte : text) {
    if ((byte & 0xC0) != 0x80) characters.emplace_back();
    characters.back() += byte;
  }
  return characters;
}

/// The definition of a wildcard pattern. Its symbols are characters, or "any", "one" and "dash".
bool Glob(std::span<const std::string> pattern, std::span<const std::string> text, bool cased) {
  if (pattern.empty()) return text.empty();
  if (pattern[0] == "any") {
    return Glob(pattern.subspan(1), text, cased) || (!text.empty() && Glob(pattern, text.subspan(1), cased));
  }
  if (text.empty()) return false;
  bool same = pattern[0] == "one" || pattern[0] == text[0];
  if (pattern[0] == "dash") same = text[0] == "-" || text[0] == "/" || text[0] == "—";
  if (!same && !cased && kLetters.contains(pattern[0]))
    same = kLetters.at(pattern[0]) == kLetters.at(text[0]);
  return same && Glob(pattern.subspan(1), text.subspan(1), cased);
}

Texts TextsOf(const TestEvent& event, const std::string& field) {
  Texts all;
  for (const auto& [name, texts] : event) {
    if (field.empty() || name == field) all.insert(all.end(), texts.begin(), texts.end());
  }
  return all;
}

Predicate Joined(bool all, const std::vector<Predicate>& parts) {
  return [=](const TestEvent& event) {
    const auto holds = [&](const Predicate& part) { return part(event); };
    return all ? std::ranges::all_of(parts, holds) : std::ranges::any_of(parts, holds);
  };
}

/// Makes each part of a rule twice: as Sigma, and as a function that says plainly what it means.
class Generator {
 public:
  explicit Generator(unsigned seed) : random_(seed) {}

  std::size_t Below(std::size_t count) { return random_() % count; }

  TestEvent Event() {
    TestEvent event;
    for (const char* field : {"f", "g", "h", "rare"}) {
      if (Below(6) == 0) continue;
      event[field].resize(Below(4) == 0 ? Below(4) : 1);
      for (std::string& text : event[field]) {
        for (std::size_t n = Below(2) == 0 ? Below(3) : Below(12); n > 0; --n) text += Letter();
      }
    }
    return event;
  }

  std::pair<Condition, Predicate> Rule() {
    YAML::Node detection;
    std::vector<Predicate> searches;
    for (std::size_t n = 1 + Below(4); n > 0; --n) {
      std::vector<Predicate> maps;
      for (std::size_t m = 1 + (Below(4) / 3); m > 0; --m) {
        YAML::Node map;
        std::map<std::string, Predicate> items;
        for (std::size_t i = 1 + Below(2); i > 0; --i) AddItem(map, items);
        std::vector<Predicate> parts;
        parts.reserve(items.size());
        for (const auto& [key, item] : items) parts.push_back(item);
        maps.push_back(Joined(true, parts));
        detection["s" + std::to_string(searches.size())].push_back(map);
      }
      searches.push_back(Joined(false, maps));
    }
    const auto [text, predicate] = Expression(searches, 3);
    detection["condition"] = text;
    return {ParseDetection(detection, {}), predicate};
  }

 private:
  const std::string& Pick(const Texts& texts) { return texts[Below(texts.size())]; }
  std::string Letter() {
    return Below(2) == 0 ? Pick({"a", "b"})
                         : std::next(kLetters.begin(), static_cast<int>(Below(kLetters.size())))->first;
  }

  std::pair<std::string, Predicate> Expression(const std::vector<Predicate>& searches, int depth) {
    const std::size_t kind = depth == 0 ? 0 : Below(8);
    if (kind <= 1) {
      const std::size_t search = Below(searches.size());
      return {"s" + std::to_string(search), searches[search]};
    }
    const bool all = Below(2) == 0;
    if (kind == 2) return {all ? "all of s*" : "1 of them", Joined(all, searches)};
    const auto left = Expression(searches, depth - 1);
    if (kind == 3) return {"not " + left.first, std::not_fn(left.second)};
    const auto right = Expression(searches, depth - 1);
    return {"(" + left.first + (all ? " and " : " or ") + right.first + ")",
            Joined(all, {left.second, right.second})};
  }

  static Texts Placed(Texts pattern, const std::string& position) {
    if (position == "|contains" || position == "|endswith") pattern.insert(pattern.begin(), "any");
    if (position == "|contains" || position == "|startswith") pattern.emplace_back("any");
    return pattern;
  }

  /// Returns its text, and appends its symbols.
  std::string Pattern(bool windash, Texts& symbols) {
    std::string text;
    for (std::size_t n = windash ? Below(4) : 0; n > 0; --n) {
      text += Pick({"-a*", "/a*"});
      symbols.insert(symbols.end(), {"dash", "a", "any"});
    }
    for (std::size_t n = windash ? 0 : Below(4); n > 0; --n) {
      const std::string& symbol = symbols.emplace_back(Below(6) == 0 ? Pick({"any", "one"}) : Letter());
      if (symbol == "*" || symbol == "\\") text += '\\';
      text += symbol == "any" ? "*" : (symbol == "one" ? "?" : symbol);
    }
    return text;
  }

  std::string Regex(int depth) {
    switch (depth == 0 ? 0 : Below(6)) {
      case 0:
        return Pick({"a", "ab", "B", "é", ".", "[ab]", "[^a]", "^", "\\d", "-", "c"});
      case 1:
        return "(" + Regex(depth - 1) + "|" + Regex(depth - 1) + ")";
      case 2:
        return "(" + Regex(depth - 1) + ")" + Pick({"*", "+", "?", "{2}"});
      default:
        return Regex(depth - 1) + Regex(depth - 1);
    }
  }

  void AddItem(YAML::Node& map, std::map<std::string, Predicate>& items) {
    const std::size_t kind = Below(16);
    const std::string field = Pick({"f", "f", "f", "g", "g", "h", kind < 4 ? "rare" : ""});
    const std::string position = Pick({"", "|contains", "|contains", "|startswith", "|endswith"});
    const bool cased = Below(5) == 0;
    const std::string casing = cased ? "|cased" : "";
    const auto any_text = [field](const std::function<bool(const std::string&)>& test) -> Predicate {
      return [=](const TestEvent& event) { return std::ranges::any_of(TextsOf(event, field), test); };
    };
    std::string key;
    YAML::Node values;
    std::vector<Predicate> tests;
    for (std::size_t n = 1 + Below(3); n > 0; --n) {
      if (kind == 0) {
        values.push_back(YAML::Node(YAML::NodeType::Null));
        tests.emplace_back([=](const TestEvent& event) { return TextsOf(event, field).empty(); });
      } else if (kind == 1) {
        key = "|exists";
        values.push_back("true");
        tests.emplace_back([=](const TestEvent& event) { return event.contains(field); });
      } else if (kind == 2) {
        key = std::string("|fieldref").append(position).append(casing);
        const std::string other = Pick({"g", "rare"});
        values.push_back(other);
        tests.emplace_back([=](const TestEvent& event) {
          return std::ranges::any_of(TextsOf(event, other), [&](const std::string& sought) {
            return any_text([&](const std::string& text) {
              return Glob(Placed(Characters(sought), position), Characters(text), cased);
            })(event);
          });
        });
      } else if (kind <= 5) {
        key = cased ? "|re" : "|re|i";
        const std::string regex = Regex(3);
        values.push_back(regex);
        const auto compiled = std::make_shared<RE2>((cased ? "" : "(?i)") + regex);
        tests.push_back(
            any_text([=](const std::string& text) { return RE2::PartialMatch(text, *compiled); }));
      } else {
        key = std::string(kind == 6 ? "|windash" : "").append(position).append(casing);
        Texts symbols;
        YAML::Node value(Pattern(kind == 6, symbols));
        value.SetTag("!");
        values.push_back(value);
        symbols = Placed(symbols, field.empty() && position.empty() ? "|contains" : position);
        tests.push_back(
            any_text([=](const std::string& text) { return Glob(symbols, Characters(text), cased); }));
      }
    }
    const bool all = Below(4) == 0;
    const bool negated = Below(12) == 0;
    key = field + key + (all ? "|all" : "") + (negated ? "|neq" : "");
    map[key] = values;
    items[key] = negated ? Predicate(std::not_fn(Joined(all, tests))) : Joined(all, tests);
  }

  std::mt19937 random_;
};

TEST(SigmaMatcher, AgreesWithAPlainEvaluatorOnRandomRulesAndEvents) {
  std::size_t hits = 0;
  std::size_t pairs = 0;
  for (unsigned seed = 1; seed <= 40; ++seed) {
    Generator generator(seed);
    const std::vector guards{generator.Rule(), generator.Rule(), generator.Rule()};
    std::vector<Condition> conditions;
    std::vector<Predicate> predicates;
    // Some sets have more rules behind one guard than a word has bits.
    for (std::size_t n = 1 + generator.Below(seed % 13 == 0 ? 400 : 12); n > 0; --n) {
      const auto [rule, meaning] = generator.Rule();
      std::vector<Condition> ways;
      std::vector<Predicate> meanings;
      for (const auto& [guard, guard_meaning] : guards) {
        if (generator.Below(3) != 0) continue;
        ways.push_back(AllOf({guard, Renamed(rule, std::identity())}));
        meanings.push_back(Joined(true, {guard_meaning, meaning}));
      }
      conditions.push_back(ways.empty() ? rule : AnyOf(ways));
      predicates.push_back(ways.empty() ? meaning : Joined(false, meanings));
    }
    Matcher matcher(conditions);
    for (int round = 0; round < 2; ++round) {
      std::vector<TestEvent> events(40);
      std::ranges::generate(events, [&] { return generator.Event(); });
      std::vector<std::pair<std::size_t, std::size_t>> expected;
      for (std::size_t row = 0; row < events.size(); ++row) {
        for (std::size_t rule = 0; rule < predicates.size(); ++rule, ++pairs) {
          if (predicates[rule](events[row])) expected.emplace_back(row, rule);
        }
      }
      TestBatch batch(matcher, events);
      std::vector<std::pair<std::size_t, std::size_t>> found;
      for (const Hit& hit : matcher.Run(batch)) found.emplace_back(hit.row, hit.condition);
      ASSERT_EQ(found, expected) << "seed " << seed;
      hits += found.size();
    }
  }
  EXPECT_GT(hits, pairs / 10);
  EXPECT_LT(hits, pairs * 9 / 10);
}

TEST(SigmaMatcher, AsksOnceAndOnlyForTheFieldsOfAnEventsOwnRules) {
  const Condition launch = Search("id: 1");
  Matcher matcher({AllOf({launch, Search("image|endswith: a.exe")}), AllOf({launch, Search("image|re: b")}),
                   AllOf({Search("id: 2"), Search("[evil]")})});
  const std::vector<TestEvent> events{{{"id", {"1"}}, {"image", {"b"}}},
                                      {{"id", {"3"}}, {"image", {"evil"}}}};
  TestBatch batch(matcher, events);
  EXPECT_EQ(matcher.Run(batch).size(), 1);
  using ::testing::Pair;
  EXPECT_THAT(batch.asked, ::testing::ElementsAre(Pair(0, "id"), Pair(0, "image"), Pair(1, "id")));
}

TEST(SigmaMatcher, EvaluatesASharedConditionOnce) {
  Condition condition = Search("f|re: '^[a-z]'");
  for (int i = 0; i < 100; ++i) condition = AllOf({AnyOf({condition, Search("g: 1")}), condition});
  EXPECT_TRUE(Meets(Renamed(condition, std::identity()), {{"f", {"a"}}}));
  EXPECT_FALSE(CanHoldWithout(condition, {"f"}));
}

TEST(SigmaMatcher, AllOfNothingHoldsAndAnyOfNothingDoesNot) {
  EXPECT_TRUE(Meets(AllOf({}), {}));
  EXPECT_FALSE(Meets(AnyOf({}), {}));
}

TEST(SigmaMatcher, FindsLongKeywordsAtEveryPositionAndInAnyCase) {
  for (std::size_t length = 6; length <= 10; ++length) {
    const std::string keyword = std::string("Sk::tH_q9z").substr(0, length);
    Matcher matcher({Search("['" + keyword + "', 'other keyword']")});
    std::vector<TestEvent> events;
    for (std::size_t before = 0; before < 12; ++before) {
      for (std::size_t after = 0; after < 7; ++after) {
        for (const std::string& text :
             {keyword, keyword.substr(1), ToLower(keyword), std::string("OTHER \u212aEYWORD")}) {
          events.push_back({{"f", {std::string(before, 'x') + text + std::string(after, 'x')}}});
        }
      }
    }
    TestBatch batch(matcher, events);
    const std::vector<Hit> hits = matcher.Run(batch);
    EXPECT_EQ(hits.size(), events.size() / 4 * 3) << keyword;
    for (const Hit& hit : hits) EXPECT_NE(hit.row % 4, 1) << keyword;
  }
}

TEST(LiteralSet, FindsEachLiteralOnceAcrossLanesAndWhenItsTableOverflows) {
  std::mt19937 random(1);  // NOLINT(*-random-generator-seed): a failure must repeat
  std::set<std::string> distinct;
  while (distinct.size() < 3000) {
    std::string literal(1 + (random() % 40), ' ');
    std::ranges::generate(literal, [&] { return "ab\0\xFF"[random() % 4]; });
    distinct.insert(literal);
  }
  const Texts literals(distinct.begin(), distinct.end());
  LiteralSet set(literals);
  for (int round = 0; round < 200; ++round) {
    std::string text;
    for (int i = round % 100 == 0 ? 1500 : round % 9; i > 0; --i) {
      text += literals[random() % literals.size()].substr(random() % 2);
    }
    std::vector<std::uint32_t> expected;
    for (std::uint32_t i = 0; i < literals.size(); ++i) {
      if (text.find(literals[i]) != std::string::npos) expected.push_back(i);
    }
    std::vector<std::uint32_t> found;
    set.Find(text, found);
    std::ranges::sort(found);
    ASSERT_EQ(found, expected);
  }
}

}  // namespace
}  // namespace tarn::detect::sigma
