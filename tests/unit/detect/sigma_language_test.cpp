#include <gtest/gtest.h>

#include "base/limits.h"
#include "support/errors.h"
#include "unit/detect/sigma_events.h"

namespace tarn::detect::sigma {
namespace {

using namespace std::string_literals;  // NOLINT(google-build-using-namespace)
using testing::Fails;
using Texts = std::vector<std::string>;

Condition Detection(const std::string& yaml) {
  return ParseDetection(YAML::Load(yaml), {{"Admins", {"root", "adm_*"}},
                                           {"folders", {"C:\\", "D:\\x"}},
                                           {"inside", {"10.0.0.0/8", "fd00::/8"}},
                                           {"many", Texts(1000, "x")},
                                           {"none", {}}});
}

/// The search must match a field `f` with any text of `yes`, and with none of `no`.
void Expect(const std::string& search, const Texts& yes, const Texts& no) {
  const Condition condition = Detection("s:\n  " + search + "\ncondition: s");
  for (const auto& text : yes) EXPECT_TRUE(Meets(condition, {{"f", {text}}})) << search << " on " << text;
  for (const auto& text : no) EXPECT_FALSE(Meets(condition, {{"f", {text}}})) << search << " on " << text;
}

void ExpectRefused(const std::string& search, const std::string& cause) {
  EXPECT_THAT([&] { Detection("s:\n  " + search + "\ncondition: s"); },
              Fails(ErrorCode::kInvalidConfig, cause))
      << search.substr(0, 200);
}

std::string Repeated(const std::string& text, std::size_t count) {
  std::string out = text;
  while (out.size() < text.size() * count) out += out;
  return out.substr(0, text.size() * count);
}

TEST(SigmaValues, AreWholeAndIgnoreCase) {
  Expect("f: Abc", {"abc", "ABC"}, {"abcd", " abc", "abc\n", ""});
  Expect("f: [a, b]", {"a", "B"}, {"ab"});
  Expect("f: '@AZ[`az{-long-enough'", {"@az[`AZ{-LONG-ENOUGH"},
         {"`az[`az{-long-enough", "@az{`az{-long-enough"});
  Expect("f: 'Ärger ΟΔΟΣ Привет'", {"äRGER οδος пРИВЕТ", "ÄRGER οδοσ привет"}, {"arger οδος привет"});
  Expect("f: task", {"ta\u017f\u212a"}, {});
  Expect("f|cased: Abc", {"Abc"}, {"abc"});
  Expect("f|contains|cased: Ä?c", {"xÄbcx"}, {"xäbcx", "xÄbCx"});
}

TEST(SigmaValues, PercentAndUnderscoreAreLiteral) {
  Expect("f: 'a%b'", {"a%b"}, {"axb", "ab"});
  Expect("f|contains: 'a_b'", {"xa_bx"}, {"xa-bx"});
  Expect("f: '%Admins%'", {"%admins%"}, {"root"});
  Expect("f: 'a.c*(d)[e]$'", {"a.c(d)[e]$"}, {"abc(d)[e]$"});
}

TEST(SigmaValues, WildcardsAndEscapes) {
  Expect("f: 'prog?.exe'", {"progA.exe", "prog€.exe", "prog\n.exe", "prog\xFF.exe"},
         {"prog.exe", "progAB.exe"});
  Expect("f: 'a*b*a'", {"aba", "a\nb\xFF\xFE\0a"s}, {"ab", "aba\n", "baba"});
  Expect("f: 'ab*ba'", {"abba"}, {"aba"});
  Expect("f: '*'", {"", "x"}, {});
  Expect("f: '*?*'", {"x"}, {""});
  Expect(R"(f: 'a\b')", {R"(a\b)"}, {"ab"});
  Expect(R"(f: 'a\\b')", {R"(a\b)"}, {R"(a\\b)"});
  Expect(R"(f: 'a\*\?')", {"a*?"}, {"abc", R"(a\b\c)"});
  Expect(R"(f: 'a\\*')", {R"(a\)", R"(a\bc)"}, {"a*"});
  Expect(R"(f: 'a\\\*')", {R"(a\*)"}, {R"(a\b)"});
  Expect(R"(f: ['a\\\b', 'c\\\\d'])", {R"(a\\b)", R"(c\\d)"}, {R"(a\b)", R"(c\d)"});
  Expect(R"(f|startswith: 'C:\')", {R"(c:\x)"}, {"c:*"});
}

TEST(SigmaValues, NullIsAbsentOrNullButNotTheWord) {
  for (const char* search : {"f: null", "f: ~", "f:"}) {
    EXPECT_TRUE(Meets(Search(search), {}));
    EXPECT_TRUE(Meets(Search(search), {{"f", {}}}));
    Expect(search, {}, {"null", "~", ""});
  }
  Expect("f: 'null'", {"NULL"}, {""});
  Expect("f: ''", {""}, {" "});
  for (const char* search : {"f: 'null'", "f: ''", "f: '*'", "f|re: '.*'", "f|lt: 1"}) {
    EXPECT_FALSE(Meets(Search(search), {{"f", {}}})) << search;
  }
  EXPECT_TRUE(Meets(Search("f: ['', null]"), {}));
}

TEST(SigmaValues, UnquotedNumbersMatchAsWrittenAndByValue) {
  Expect("f: 4688", {"4688", "4688.0"}, {"46880", "04688"});
  Expect("f: '4688'", {"4688"}, {"4688.0"});
  Expect("f: 0x17", {"0x17", "23"}, {"17"});
  Expect("f: '0x17'", {"0x17"}, {"23"});
  Expect("f: !!str 0x17", {"0x17"}, {"23"});
  Expect("f: 010", {"010"}, {"8", "10"});
  Expect("f: 1e3", {"1e3", "1000"}, {});
  Expect("f: -1.50", {"-1.50", "-1.5"}, {"1.5"});
  Expect("f: 0xFFFFFFFFFFFFFFFF", {"18446744073709551615"}, {});
  Expect("f|contains: 00000429", {"x00000429"}, {"429"});
  Expect("f: true", {"true", "True"}, {"1", "false"});
  Expect("f: no", {"No"}, {"false"});
}

TEST(SigmaModifiers, Positions) {
  Expect("f|contains: b", {"abc", "b"}, {"ac"});
  Expect("f|startswith: b", {"bc"}, {"ab", "a\nb"});
  Expect("f|endswith: b", {"ab"}, {"bc", "b\n"});
  Expect("f|contains|all: [a, b]", {"ba"}, {"a", "b"});
  EXPECT_TRUE(Meets(Search("f|all: [a, b]"), {{"f", {"b", "c", "a"}}}));
  EXPECT_FALSE(Meets(Search("f|contains: ab"), {{"f", {"a", "b"}}}));
}

TEST(SigmaModifiers, ExistsAndNeq) {
  EXPECT_TRUE(Meets(Search("f|exists: true"), {{"f", {}}}));
  EXPECT_FALSE(Meets(Search("f|exists: true"), {}));
  EXPECT_TRUE(Meets(Search("f|exists: false"), {}));
  Expect("f|exists: false", {}, {""});
  Expect("f|neq: [a, 1]", {"b"}, {"A", "1"});
  Expect("f|contains|all|neq: [a, b]", {"a"}, {"ab"});
  EXPECT_TRUE(Meets(Search("f|neq: a"), {}));
}

TEST(SigmaModifiers, Windash) {
  Expect("f|contains|windash: ' -s'", {"x -s", "x /s", "x –s", "x —s", "x ―s"}, {"x +s", "x s"});
  Expect("f|windash: '/no-logo a/b'", {"-no-logo a/b", "-no/logo a–b"}, {"/no logo a/b", "/nologo a/b"});
  Expect("f|windash: 'a -'", {"a /"}, {"a "});
  Expect("f|windash: '–a'", {"/a"}, {});
  Expect("f|windash|contains|all: [' -a', ' -b']", {" /b —a"}, {" /a -a"});
  Expect("f|windash: '" + Repeated("-a ", 40) + "'", {Repeated("/A ―a ", 20)}, {Repeated("/a +a ", 20)});
  Expect("f|windash|base64: '-a'", {"LWE=", "L2E="}, {"-a"});
  ExpectRefused("f|windash|base64: '" + Repeated("-a ", 40) + "'", "larger than 32 MiB");
}

TEST(SigmaModifiers, EncodingsApplyInWrittenOrder) {
  Expect("f|base64: cmd1", {"Y21kMQ=="}, {"cmd1"});
  Expect("f|base64|cased: cmd", {"Y21k"}, {"y21k"});
  Expect("f|base64offset: /bin/sh", {"L2Jpbi9za", "9iaW4vc2", "vYmluL3No"}, {"L2Jpbi9zaA=="});
  Expect("f|base64offset: é", {"w6", "Op", "Dq"}, {});
  Expect("f|wide|base64offset: ping", {"cABpAG4AZw", "AAaQBuAGcA", "wAGkAbgBnA"}, {});
  // "ping x", " ping " and "a ping ", in UTF-16LE.
  Expect("f|wide|base64offset|contains: ping",
         {"cABpAG4AZwAgAHgA", "IABwAGkAbgBnACAA", "YQAgAHAAaQBuAGcAIAA="}, {"cGluZyB4", "ping"});
  Expect("f|utf16le|base64: cmd", {"YwBtAGQA"}, {});
  Expect("f|utf16be|base64: cmd", {"AGMAbQBk"}, {});
  Expect("f|utf16|base64: cmd", {"//5jAG0AZAA="}, {});
  Expect("f|wide|base64: 'é😀'", {"6QA92ADe"}, {});
  Expect("f|base64|wide: cmd", {"Y\0002\0001\0k\0"s}, {"YwBtAGQA"});
  Expect("f|contains|wide: 'c?d'", {"xc\0m\0d\0x"s}, {"cmd"});
  ExpectRefused("f|contains|base64: cmd", "wildcards cannot be encoded");
  ExpectRefused("f|base64offset|contains: a", "two bytes");
}

TEST(SigmaModifiers, RegularExpressions) {
  Expect("f|re: 'Ab+c'", {"xAbbcx"}, {"abc"});
  Expect("f|re|i: 'Äb+sk'", {"äBBSK", "äb\u017f\u212a"}, {"absk"});
  Expect("f|re: '(?i)task'", {"TA\u017f\u212a"}, {});
  Expect("f|re: '^b$'", {"b", "b\n"}, {"a\nb", "b\n\n"});
  Expect("f|re|m: '^b$'", {"a\nb\nc"}, {"ab"});
  Expect("f|re: 'a.b'", {"a€b", "a\xFF"s + "b"}, {"a\nb"});
  Expect("f|re|s: 'a.b'", {"a\nb"}, {"ab"});
  Expect(R"(f|re: '^[]$[:digit:]]\$\Q$\E\u20ac$')", {"$$$€", "]$$€\n", "1$$€"}, {"?$$€"});
  Expect("f|re: 'abc|[0-9]'", {"7", "abc"}, {"ab"});
  Expect("f|re: '(abc)?$'", {""}, {});
  Expect("f|re|startswith: 'a|b'", {"bx"}, {"xb"});
  Expect("f|re|endswith: 'a|b'", {"xa"}, {"ax"});
  Expect("f|re|contains: 'a|b'", {"xax"}, {"x"});
  for (const char* around : {"a(?=b)", "a(?!b)", "(?<=a)b", "(?<!a)b"}) {
    ExpectRefused("f|re: '"s + around + "'", "look-around");
  }
  ExpectRefused(R"(f|re: '(a)\1')", "back-reference");
  ExpectRefused("f|re: '(a'", "search 's': field 'f|re': the regular expression is not valid: missing )");
}

TEST(SigmaModifiers, Comparisons) {
  Expect("f|lt: 10", {"9", "-11", "9.5", "0x9"}, {"10", "100", "", "nine", "-inf", "nan", "1x", "--1"});
  Expect("f|lte: 10", {"10", "1e1"}, {"10.5"});
  Expect("f|gt: '0.1'", {"0.11"}, {"0.1"});
  Expect("f|gte: 9007199254740993", {"9007199254740993"}, {"9007199254740992"});
}

TEST(SigmaModifiers, TimeParts) {
  const std::string time = "2027-01-02T03:04:05Z";
  for (const char* part : {"minute: 4", "hour: 3", "day: 2", "week: 53", "month: 1", "year: 2027"}) {
    Expect("f|"s + part, {time, "2027-01-02 05:04:05.5+02:00", "1798859045"},
           {"2026-02-03T04:05:06Z", "4", "x"});
  }
  Expect("f|week: 1", {"2027-01-04", "2025-12-29T00:00:00Z"}, {"2027-01-03"});
  Expect("f|hour|gte: 22", {"2026-01-01T22:00:00Z"}, {"2026-01-01T21:59:59Z"});
  Expect("f|hour: [22, 3]", {time}, {});
  ExpectRefused("f|hour: 24", "from 0 to 23");
}

TEST(SigmaModifiers, Cidr) {
  Expect("f|cidr: [10.0.0.0/8, 10.1.0.0/16, 192.0.2.64/26]", {"10.255.0.1", "192.0.2.127", "::ffff:10.2.0.1"},
         {"11.0.0.0", "192.0.2.128", "10.0.0", "10.0.0.1.example.com", "a00::1"});
  Expect("f|cidr: ['fe80::/10', '::1']", {"FE80::1%eth0", "0:0:0:0:0:0:0:1"}, {"fec0::1"});
  Expect("f|cidr: ['::/0', 10.0.0.0/8]", {"2001:db8::1", "10.0.0.1"}, {"192.0.2.1"});
  ExpectRefused("f|cidr: 10.0.0.0/33", "not a block of addresses");
}

TEST(SigmaModifiers, Placeholders) {
  Expect("f|expand: '%Admins%'", {"root", "ADM_x"}, {"%admins%"});
  Expect(R"(f|expand: '\%plain%admins%')", {"%plainroot"}, {});
  Expect(R"(f|expand: 'Users\\%Admins%')", {R"(Users\root)"}, {});
  Expect("f|expand: '%folders%*'", {R"(c:\a)", R"(d:\xy)"}, {"c:*"});
  Expect("f|contains|all|expand: ['%Admins%', '100%']", {"root 100%"}, {"root adm_"});
  Expect("f|re|expand: '^%Admins%[0-9]$'", {"root1", "adm_x1"}, {"root"});
  Expect("f|expand|cidr: '%inside%'", {"10.0.0.1", "fd00::1"}, {"192.0.2.1"});
  for (const char* name : {"%none%", "%other%"}) {
    EXPECT_THAT([&] { Detection("{s: {f|expand: '"s + name + "'}, condition: s}"); },
                Fails(ErrorCode::kUnsupported, name));
  }
  ExpectRefused("f|expand: '%many%%many%%many%'", "larger than 32 MiB");
}

TEST(SigmaModifiers, FieldReferences) {
  const auto meets = [](const std::string& modifiers, const Texts& f, const Texts& g) {
    return Meets(Search("f|" + modifiers + ": g"), {{"f", f}, {"g", g}});
  };
  EXPECT_TRUE(meets("fieldref", {"Ab"}, {"aB"}));
  EXPECT_FALSE(meets("fieldref|cased", {"Ab"}, {"aB"}));
  EXPECT_FALSE(meets("fieldref", {"ab"}, {"a*"}));
  EXPECT_FALSE(meets("fieldref", {}, {}));
  EXPECT_TRUE(meets("fieldref|neq", {"a"}, {"b"}));
  EXPECT_TRUE(meets("fieldref|contains", {"abc"}, {"b"}));
  EXPECT_TRUE(meets("fieldref|contains", {"abc"}, {""}));
  EXPECT_TRUE(meets("fieldref|startswith", {"abc"}, {"a"}));
  EXPECT_FALSE(meets("fieldref|startswith", {"abc"}, {"c"}));
  EXPECT_TRUE(meets("endswith|fieldref", {"abc"}, {"c"}));
  Texts left;
  Texts right;
  for (int i = 0; i < 50'000; ++i) {
    left.push_back("<" + std::to_string(2 * i) + ">x");
    right.push_back("<" + std::to_string((2 * i) + 1) + ">");
  }
  EXPECT_FALSE(meets("fieldref|contains", left, right));
  right.emplace_back("<99998>");
  EXPECT_TRUE(meets("fieldref|contains", left, right));
  EXPECT_FALSE(meets("fieldref", left, right));
}

TEST(SigmaSearches, KeywordsAreSoughtInEveryValue) {
  const TestEvent event{{"a", {"run Evil now"}}, {"b", {"10.0.0.1", "4688"}}};
  for (const char* search : {"[x, evil]", "evil", "[468]", "['run*now']", "'|all': [evil, 4688]",
                             "'|startswith': run", "'|re': 'E.il'", "'|cidr': 10.0.0.0/8", "[{a: x}, now]"}) {
    EXPECT_TRUE(Meets(Search(search), event)) << search;
  }
  for (const char* search :
       {"[b]", "'|all': [evil, x]", "'|startswith': evil", "'|cased': evil", "['now*10']"}) {
    EXPECT_FALSE(Meets(Search(search), event)) << search;
  }
}

TEST(SigmaSearches, MapsNeedAllAndListsNeedOne) {
  EXPECT_TRUE(Meets(Search("[{a: 1, b: 2}, {c: 3}]"), {{"a", {"1"}}, {"b", {"2"}}}));
  EXPECT_FALSE(Meets(Search("[{a: 1, b: 2}, {c: 3}]"), {{"a", {"1"}}, {"c", {"2"}}}));
  const Condition merged = Detection("{base: &b {a: 1, b: 1}, s: {<<: *b, b: 2}, condition: s}");
  EXPECT_TRUE(Meets(merged, {{"a", {"1"}}, {"b", {"2"}}}));
  EXPECT_FALSE(Meets(merged, {{"b", {"2"}}}));
}

TEST(SigmaSearches, MistakesAreNamed) {
  ExpectRefused("f|contain: a", "search 's': field 'f|contain': there is no modifier 'contain'");
  ExpectRefused("{f: a, f: b}", "'f' stands twice");
  ExpectRefused("f|contains: []", "list of values is empty");
  ExpectRefused("f|contains:", "null or left out");
  ExpectRefused("f: {a: b}", "a value is a map or a list");
  ExpectRefused("f: !important", "as a tag");
  ExpectRefused("{}", "it is empty");
  ExpectRefused("[a, null]", "keywords: a value is null");
  ExpectRefused("f|re|base64: a", "'base64' does not go with 're'");
  ExpectRefused("f|contains|cidr: 10.0.0.0/8", "'contains' does not go with 'cidr'");
  ExpectRefused("f|gt|lt: 1", "'lt' does not go with 'gt'");
  ExpectRefused("f|i: a", "only with 're'");
  ExpectRefused("f|gt: many", "needs a number");
  ExpectRefused("f|exists: 2", "true or false");
  ExpectRefused("'|exists': true", "needs a field");
  ExpectRefused("f|fieldref: 'g*'", "without wildcards");
  ExpectRefused("f: 'a" + Repeated("?", 5000) + "'", "longer than 4 KiB");
  Expect("f: 'a" + Repeated("?", 4090) + "'", {Repeated("a", 4091)}, {"a"});
}

TEST(SigmaSearches, WhatWouldGrowWithoutBoundIsRefused) {
  ExpectRefused("&self [{f: a}, *self]", "nested more than 8 deep");
  ExpectRefused("&self {<<: *self}", "nested more than 8 deep");
  ExpectRefused("f" + Repeated("|wide", 40) + ": a", "more than 16 modifiers");
  std::string bomb = "- &a0 [{f: " + Repeated("x", 2000) + "}]";
  for (int i = 1; i < 7; ++i) {
    bomb += "\n  - &a" + std::to_string(i) + " [" + Repeated("*a" + std::to_string(i - 1) + " , ", 50) + "x]";
  }
  ExpectRefused(bomb, "larger than 32 MiB");
}

/// Of the searches, each named after its field, those in `met` hold.
bool Holds(const std::string& condition, const Texts& met) {
  TestEvent event;
  for (const std::string& name : met) event[name] = {"1"};
  return Meets(Detection("{a: {a: 1}, b1: {b1: 1}, b2: {b2: 1}, _c: {_c: 1}, condition: " + condition + "}"),
               event);
}

TEST(SigmaConditions, AMissingFieldIsFalseAndItsNegationTrue) {
  EXPECT_TRUE(Holds("a and not b1", {"a"}));
  EXPECT_FALSE(Holds("a and not b1", {"a", "b1"}));
  EXPECT_TRUE(Holds("not a", {}));
}

TEST(SigmaConditions, PrecedenceAndQuantifiers) {
  EXPECT_TRUE(Holds("a or b1 and b2", {"a"}));
  EXPECT_FALSE(Holds("(a or b1)and b2", {"a"}));
  EXPECT_FALSE(Holds("not a and b1", {}));
  EXPECT_TRUE(Holds("NOT 1 of b* AND a", {"a"}));
  EXPECT_FALSE(Holds("all of b*", {"b1"}));
  EXPECT_TRUE(Holds("1 of *2", {"b2"}));
  EXPECT_TRUE(Holds("all of them", {"a", "b1", "b2"}));
  EXPECT_FALSE(Holds("1 of them", {"_c"}));
  EXPECT_TRUE(Holds("1 of _* and _c", {"_c"}));
  EXPECT_TRUE(Holds("[a, b2]", {"b2"}));
}

TEST(SigmaConditions, MistakesAreNamed) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"a | count() by x > 5", "obsolete"},
      {"a | near b1", "obsolete"},
      {"a, timeframe: 5m", "'timeframe' is obsolete"},
      {"z", "condition: there is no search 'z'"},
      {"1 of z*", "'z*' stands for no search"},
      {"1 of *c", "'*c' stands for no search"},
      {"2 of b*", "not '2 of'"},
      {"a b1", "expected 'and' or 'or', but found 'b1'"},
      {"a and", "but it ends"},
      {"(a", "expected ')'"},
      {"[]", "has no condition"},
      {Repeated("(not ", 10'000) + "a", "nested more than 64 deep"},
  };
  for (const auto& [condition, cause] : cases) {
    EXPECT_THAT([&] { Holds(condition, {}); }, Fails(ErrorCode::kInvalidConfig, cause));
  }
}

TEST(SigmaConditions, OnlyAFilterPassesOverItsRules) {
  const YAML::Node section = YAML::Load("{rules: [x], s: {f: 1}, condition: 1 of them}");
  EXPECT_EQ(FieldsOf(ParseFilter(section, {})), (std::set<std::string>{"f"}));
  EXPECT_EQ(FieldsOf(ParseDetection(section, {})), (std::set<std::string>{"f", kKeywords}));
}

TEST(SigmaConditions, SayWhatTheyNeed) {
  const Condition condition =
      Detection("{s: {a|fieldref: b}, t: {c: null}, u: {d: 1}, condition: s and not t and not u}");
  EXPECT_FALSE(CanHoldWithout(condition, {"b"}));
  EXPECT_FALSE(CanHoldWithout(condition, {"c"}));
  EXPECT_TRUE(CanHoldWithout(condition, {"d"}));
  EXPECT_EQ(FieldsOf(Renamed(condition, [](const std::string& name) { return "x." + name; })),
            (std::set<std::string>{"x.a", "x.b", "x.c", "x.d"}));
}

TEST(SigmaValues, AValueOfTheLargestSizeIsMatchedWithoutBacktracking) {
  const std::string text = Repeated("a", 16 * kMiB);
  const Condition condition =
      Search("[{f: '*a*a*a*a?b*a'}, {f|re: '(a+)+[b-z]'}, {f|contains: " + Repeated("a", 999) + "b}]");
  EXPECT_FALSE(Meets(condition, {{"f", {text}}}));
  EXPECT_TRUE(Meets(condition, {{"f", {text + "b"}}}));
}

}  // namespace
}  // namespace tarn::detect::sigma
