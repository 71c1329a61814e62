#include <fmt/format.h>
#include <gmock/gmock.h>

#include "test_lake.h"

namespace tarn::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

std::vector<Json> RowsOf(const std::string& bytes) {
  TestLake lake;
  const ingest::Summary summary = lake.Take(bytes);
  EXPECT_EQ(summary.quarantined + summary.failed_files, 0) << bytes;
  return lake.Rows();
}

TEST(JsonInput, EveryWayToSaveRecordsGivesTheSameRows) {
  const std::string a = R"({"t":1767225600,"n":1,"extra":{"list":[1,{"k":"v w"}]}})";
  const std::string b = JsonEvent(2);
  const auto indented = [](const std::string& json, int indent) {
    return nlohmann::ordered_json::parse(json).dump(indent);
  };
  const std::string wrapped = R"({"Records":[)" + a + "," + b + "]}";
  const std::vector<Json> expected = RowsOf(a + "\n" + b + "\n");
  ASSERT_EQ(expected.size(), 2);
  EXPECT_EQ(expected[0]["unmapped"], R"({"extra":{"list":[1,{"k":"v w"}]}})");

  const std::vector<std::string> forms = {
      wrapped,
      "[" + a + "," + b + "]",
      a + b,
      a + "\r\n\r\n" + b,
      "\xef\xbb\xbf" + wrapped + "\n",
      indented(a, 2) + "\n" + indented(b, 2),
      indented(wrapped, 4),
      indented(wrapped, 0),
      R"({"Records":[)" + a + R"(]}{"Records":[]}{"records": [)" + b + "]}",
      Gzip(wrapped),
      Zstd(wrapped),
      Gzip(a + "\n") + Gzip("") + Gzip(b) + std::string(100, '\0'),
      Zstd(a) + Zstd(b),
      Gzip(Gzip(wrapped))};
  for (const std::string& bytes : forms) EXPECT_EQ(RowsOf(bytes), expected) << bytes;
}

TEST(JsonInput, ABadLineCostsOnlyItself) {
  for (const std::string bad : {R"({"t":1767225600,"n":)",
                                R"({"t":1767225600,"text":"open)",
                                R"({"t":1767225600,"n":5)",
                                R"({"t":1767225600,)",
                                R"({"t":1767225600,"x":[)",
                                R"({"t":1767225600,"x":tru})",
                                R"({"t":1767225600,"x":[1 2]})",
                                R"({"t":1767225600,"x":{"a" 1}})",
                                R"({"t":1767225600,"x":01})",
                                R"({"t":1767225600,"x":"\q"})",
                                R"({"t":1767225600,"x":[1,]})",
                                R"({"t":1767225600,"x":{"a":1]})",
                                R"({"t":1767225600,"x":,"y":1})",
                                R"({"t":1767225600,"n":1"x":2})",
                                R"({"t":1767225600,"x":"a"b})",
                                R"({"n":5})",
                                R"({"t":"last week"})",
                                "{}",
                                "not json",
                                "[INFO] started",
                                "42",
                                "}"}) {
    TestLake lake;
    const std::string before = JsonEvents(0, 2);
    const ingest::Summary summary = lake.Take(
        fmt::format("{0}{1}\n{2}{1}\nalso bad\n{3}", before, bad, JsonEvents(2, 4), JsonEvents(4, 5)));
    EXPECT_EQ(summary.records, 8) << bad;
    EXPECT_EQ(lake.Numbers(), Range(0, 5)) << bad;
    const std::vector<Json> quarantine = lake.Quarantine();
    ASSERT_EQ(quarantine.size(), 3) << bad;
    EXPECT_EQ(quarantine[0]["original"], bad);
    EXPECT_EQ(quarantine[0]["position"], before.size());
    EXPECT_EQ(quarantine[0]["line"], 3);
    EXPECT_EQ(quarantine[2]["line"], 7);
  }
}

TEST(JsonInput, ABadElementCostsOnlyItself) {
  TestLake compact;
  compact.Take(R"({"Records":[)" + JsonEvent(0) + R"(,null,"a,]b",{"t":bad},[1],)" + JsonEvent(1) +
               R"(],"next":"x","more":[{"t":1}]})");
  EXPECT_EQ(compact.Numbers(), Range(0, 2));
  EXPECT_EQ(compact.Quarantine().size(), 5);

  TestLake indented;
  indented.Take("[\n  {\n    \"t\": \"open,\n    \"n\": 7\n  },\n  " + JsonEvent(1) + "\n]\n");
  EXPECT_EQ(indented.Numbers(), Range(1, 2));
  EXPECT_EQ(indented.Quarantine().size(), 1);
}

TEST(JsonInput, ACutLineInAnArrayCostsOnlyItself) {
  TestLake lake;
  lake.Take(fmt::format("{{\"Records\":[\n{},\n{{\"t\":1,\"x\":{{\"y\":1,\n{},\n{}\n]}}", JsonEvent(0),
                        JsonEvent(1), JsonEvent(2)));
  EXPECT_EQ(lake.Numbers(), Range(0, 3));
  EXPECT_EQ(lake.Quarantine().size(), 1);
}

TEST(JsonInput, AnElementThatHidesMoreThanQuarantineKeepsFailsTheFile) {
  for (const std::size_t memory : {kMiB, kGiB}) {
    for (const char* ending : {"]}", "]}\n"}) {
      TestLake lake;
      lake.options.memory = memory;
      lake.options.limits.record_size = kMiB;
      std::string array = R"({"Records":[{"t":1767225600},{"t":"a"b"})";
      while (array.size() < 3 * kMiB) array += R"(,{"t":1767225600})";
      const ingest::Summary summary = lake.Take(array + ending);
      EXPECT_THAT(summary.failures.at(0).text, HasSubstr("missing quote"));
      EXPECT_EQ(summary.records, 0);
    }
  }
}

TEST(JsonInput, RecordsThatAreNotEventsAreSkippedWithoutHidingOthers) {
  TestLake lake;
  const ingest::Summary digest = lake.Take(R"({"digest":"x"})");
  EXPECT_EQ(digest.skipped_files, 1);
  EXPECT_EQ(digest.records, 0);
  const ingest::Summary mixed =
      lake.Take(R"({"digest":"y"}{"t":1767225600,"n":0,"digest":"z"})" + JsonEvent(1));
  EXPECT_EQ(mixed.skipped_files, 0);
  EXPECT_EQ(lake.Take(R"({"t":"never","digest":"after the time"})").records, 0);
  EXPECT_EQ(lake.Numbers(), Range(0, 2));
}

TEST(JsonInput, TextThatIsNotUnicodeIsMendedAndTheOriginalKept) {
  TestLake lake;
  lake.Take(
      "{\"t\":1767225600,\"text\":\"a\xff\"}\n"
      R"({"t":1767225601,"x":"\ud800 \\ud800 \ud83d\ude00"})");
  const std::vector<Json> rows = lake.Rows();
  ASSERT_EQ(rows.size(), 2);
  EXPECT_EQ(rows[0]["text"], "a\xef\xbf\xbd");
  EXPECT_EQ(rows[0]["unmapped"], R"({"_original_base64":"eyJ0IjoxNzY3MjI1NjAwLCJ0ZXh0IjoiYf8ifQ=="})");
  const Json unmapped = Json::parse(rows[1]["unmapped"].get<std::string>());
  EXPECT_EQ(unmapped["x"], "\xef\xbf\xbd \\ud800 \xf0\x9f\x98\x80");
  EXPECT_TRUE(unmapped.contains("_original_base64"));
}

TEST(JsonInput, EscapedAndRepeatedKeysHideNothing) {
  EXPECT_THAT(RowsOf(R"({"t":1767225600,"\u0074ext":"first","text":"second","t":1})"),
              ElementsAre(Json{{"ts", "2026-01-01 00:00:00.000000Z"},
                               {"text", "first"},
                               {"unmapped", R"({"text":"second","t":1})"}}));
}

TEST(JsonInput, LimitsAreNamedAndTheRestGoesOn) {
  for (const char* separator : {"\n", ","}) {
    TestLake lake;
    lake.options.memory = kMiB;
    lake.options.limits = {.record_size = 100 * kKiB, .json_depth = 8};
    const auto with = [](int n, const std::string& value) {
      return fmt::format(R"({{"t":{},"n":{},"x":{}}})", kStart, n, value);
    };
    const auto nested = [](std::size_t depth) { return std::string(depth, '[') + std::string(depth, ']'); };
    const auto text = [](std::size_t size) { return '"' + std::string(size, '}') + '"'; };
    lake.Take("[" + with(0, nested(7)) + separator + with(9, nested(8)) + separator + with(9, text(kMiB)) +
              separator + with(1, text(99 * kKiB)) + separator + with(9, text(101 * kKiB)) + separator +
              JsonEvent(2) + "]");
    EXPECT_EQ(lake.Numbers(), Range(0, 3));
    const std::vector<Json> quarantine = lake.Quarantine();
    ASSERT_EQ(quarantine.size(), 3);
    EXPECT_THAT(quarantine[0]["reason"].get<std::string>(), HasSubstr("limits.json_depth (8)"));
    EXPECT_THAT(quarantine[1]["reason"].get<std::string>(), HasSubstr("limits.record_size (100 KiB)"));
    EXPECT_EQ(quarantine[1]["reason"], quarantine[2]["reason"]);
  }
}

}  // namespace
}  // namespace tarn::testing
