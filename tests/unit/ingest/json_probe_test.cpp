#include <fmt/format.h>
#include <gtest/gtest.h>

#include <random>
#include <string>
#include <vector>

#include "ingest/decode/json_decoder.h"
#include "ingest/decode/json_skim.h"
#include "ingest/decode/key_cache.h"

namespace tarn::ingest {
namespace {

std::string Shown(Value value) {
  return value.null() ? "NULL" : fmt::format("{} {}", static_cast<int>(value.kind()), value.text());
}

TEST(JsonSkim, FindsWhatTheParserDoes) {
  const std::vector<std::string> keys = {"time", "TIME",         "tame",    "at",
                                         "",     R"(t\u0069me)", R"(a\"b)", std::string(70, 'k')};
  const std::vector<std::string> values = {"1",
                                           "-2.5e3",
                                           "null",
                                           "true",
                                           R"("")",
                                           R"("-")",
                                           R"("x")",
                                           R"("a\\")",
                                           R"("\",\"time\":\"")",
                                           R"("}")",
                                           "{}",
                                           R"({"time":"inner","at":[{"}":"\"]"}]})",
                                           R"([1,"time"])",
                                           '"' + std::string(130, 'v') + '"'};
  FieldTree fields(true);
  const std::array slots = {fields.Add("time"), fields.Add("at")};
  fields.MarkProbed();
  fields.Freeze();
  const JsonSkim skim(fields, "-");
  JsonDecoder probe({.absent = "-", .probe = true});
  JsonDecoder parser({.absent = "-"});
  Batch skimmed(fields);
  Batch parsed(fields);
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): the same records each time
  int spared = 0;
  for (int round = 0; round < 20'000; ++round) {
    std::string text = "{";
    for (std::size_t left = random() % 6; left > 0; --left)
      text += fmt::format(R"("{}":{}{})", keys[random() % keys.size()], values[random() % values.size()],
                          left > 1 ? "," : "");
    for (Batch* batch : {&skimmed, &parsed}) {
      batch->Clear();
      batch->BeginRow();
    }
    const std::string_view json = parsed.arena().Copy(text += '}');
    ASSERT_EQ(parser.DecodeObject(json, parsed), JsonFault::kNone) << text;
    if (skim.Read(json, skimmed)) {
      ++spared;
    } else {
      ASSERT_EQ(probe.DecodeObject(json, skimmed), JsonFault::kNone) << text;
    }
    for (const Slot slot : slots) ASSERT_EQ(Shown(skimmed.At(slot, 0)), Shown(parsed.At(slot, 0))) << text;
    skimmed.KeepRow();
    parsed.KeepRow();
  }
  EXPECT_GT(spared, 2000);
}

TEST(KeyCache, AnswersAsItsTreeDoes) {
  FieldTree fields(true);
  std::vector<std::string> keys;
  for (std::size_t size = 1; size < 40; ++size) {
    const std::string name(size, 'a');
    fields.Add(size % 2 == 0 ? name : "aaa." + name);
    for (const char last : {'a', 'A', 'b', '\0'}) keys.push_back(name.substr(1) + last);
    keys.push_back("aaa." + name);
  }
  fields.Freeze();
  KeyCache cache;
  cache.Use(fields);
  Arena arena;
  for (int round = 0; round < 2; ++round) {
    for (const std::string& key : keys) {
      for (const Slot parent : {Slot{0}, fields.Find(0, "aaa")}) {
        const FieldTree::Match match = cache.Resolve(parent, arena.Copy(key));
        EXPECT_EQ(match.slot, fields.Resolve(parent, key).slot) << key;
        EXPECT_EQ(match.exact, fields.Resolve(parent, key).exact) << key;
      }
    }
  }
}

}  // namespace
}  // namespace tarn::ingest
