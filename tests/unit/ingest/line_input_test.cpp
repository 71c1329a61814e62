#include <gmock/gmock.h>

#include "support/errors.h"
#include "test_lake.h"

namespace tarn::testing {
namespace {

using ::testing::HasSubstr;

TEST(LineInput, EveryWayToSaveLinesGivesTheSameRows) {
  const Json first = {{"ts", "2026-01-01 00:00:00.000000Z"}, {"n", 1}, {"text", "a b"}};
  const Json second = {{"ts", "2026-01-01 00:00:01.000000Z"}};
  for (const char* bytes : {
           "1767225600 1 \"a b\"\n1767225601 - -\n",
           "\xef\xbb\xbft n free-text\r\n1767225600  1 \"a b\" \r\n\r\n# note\r\n1767225601 - -",
           "t n free-text\r1767225600 1 \"a b\"\r1767225601 - -\r",
           "t\tn\tfree-text \n1767225600\t1\ta b \n1767225601\t-\t- \n",
           "FREE_TEXT\tN\tT\na b\t1\t1767225600\n\t\t1767225601\n",
           "t,n,free-text,,\n2026-01-01 00:00:00,1,a b,,\n,,,,\n2026-01-01T00:00:01Z,,,,\n",
           "\"t\";\"n\";\"free-text\"\n\"1767225600\";\"1.0\";\"a b\"\n\"1767225601\";\"-\";\"\"\n",
           "${n} ${t} ${free-text}\n1 1767225600 \"a b\"\nt\n1767225601\n",
           "{\"t\": 1767225600, \"n\": 1, \"free_text\": \"a b\"}\n{\"t\": 1767225601, \"other\": \"-\"}\n",
       }) {
    TestLake lake(kLineSource);
    EXPECT_EQ(lake.Take(bytes).quarantined, 0) << bytes;
    EXPECT_THAT(lake.Rows(), ::testing::ElementsAre(first, second)) << bytes;
  }
}

TEST(LineInput, ALineThatDoesNotFitItsFormatIsNeverGuessedAt) {
  TestLake lake(kLineSource);
  lake.Take(
      "A title\n1767225600 1\n1767225600 1 a b\n1767225600 1 \"open\nt n\n1767225600 1 a\n01/02/2026 1\nn "
      "free-text\n1 a\n");
  EXPECT_THAT(lake.Rows(), ::testing::IsEmpty());
  std::vector<std::string> reasons;
  for (const Json& row : lake.Quarantine()) reasons.push_back(row["reason"]);
  EXPECT_THAT(reasons, ::testing::ElementsAre(HasSubstr("no format"), HasSubstr("has 2 fields"),
                                              HasSubstr("has 4 fields"), HasSubstr("quote"),
                                              HasSubstr("header names 2"), HasSubstr("year first"),
                                              HasSubstr("no time field (t)")));
}

TEST(LineInput, AStrayLineIsNoHeader) {
  TestLake lake(kLineSource);
  EXPECT_EQ(lake.Take(LineEvents(0, 1) + "n five\n" + LineEvents(1, 2)).quarantined, 1);
  EXPECT_EQ(lake.Numbers(), Range(0, 2));
}

TEST(LineInput, AFieldThatEndsInABackslashShiftsNothing) {
  TestLake lake(kLineSource);
  lake.Take(R"(t free-text n last
1767225600 "curl\" 0 "x y"
1767225600 "a \"b\" c" 1 "x")");
  EXPECT_EQ(lake.Numbers(), Range(0, 2));
  EXPECT_EQ(lake.Rows().at(0)["text"], "curl\\");
}

TEST(LineInput, MoreLinesThanOneChunkFramesAreAllTaken) {
  TestLake lake(kLineSource);
  EXPECT_EQ(lake.Take(LineEvents(0, 70'000)).stored, 70'000);
}

TEST(LineInput, ARecordThatEscapingTakesPastTheLimitIsQuarantinedWhole) {
  TestLake lake(kLineSource);
  const std::string line = "1767225600 0 " + std::string(3 * kMiB, '\x01');
  EXPECT_EQ(lake.Take(line + "\n" + LineEvents(1, 2)).stored, 1);
  EXPECT_TRUE(lake.Quarantine().at(0)["original"] == line);
}

TEST(LineInput, UnknownAndRepeatedFieldsAreKept) {
  TestLake lake(kLineSource);
  lake.Take("t n new n\n1767225600 1 x\\y 2\n");
  EXPECT_EQ(lake.Rows().at(0)["unmapped"], R"({"new":"x\\y","n":"2"})");
}

TEST(LineInput, AFileThatWasAllRefusedIsTakenAgainWithItsFields) {
  TestLake lake(kLineSource);
  const std::string file = lake.Write("custom", "1 1767225600\n2 1767225600\n");
  EXPECT_EQ(lake.Ingest({file}).quarantined, 2);
  EXPECT_EQ(lake.Ingest({file}).skipped_files, 1);
  lake.Write("custom", "1 1767225600\n2 1767225600\n3 1767225600\n");
  EXPECT_EQ(lake.Ingest({file}).quarantined, 1);
  lake.request.fields = "${n} ${t}";
  EXPECT_EQ(lake.Ingest({file}).stored, 3);
  EXPECT_EQ(lake.Ingest({file}).skipped_files, 1);
  lake.request.fields = "";
  EXPECT_EQ(lake.Ingest({file}).skipped_files, 1);
  lake.request.fields = "colour size";
  EXPECT_THAT([&] { lake.Ingest({file}); }, Fails(ErrorCode::kUsage, "--fields"));
}

TEST(LineInput, ALineOverTheLimitCostsOnlyItself) {
  TestLake lake(kLineSource);
  lake.options.memory = kMiB;
  lake.options.limits.record_size = 10 * kKiB;
  lake.Take(LineEvents(0, 2) + std::string(kMiB, 'x') + "\n" + LineEvents(2, 4) + "bad\n");
  EXPECT_EQ(lake.Numbers(), Range(0, 4));
  const std::vector<Json> quarantine = lake.Quarantine();
  ASSERT_EQ(quarantine.size(), 2);
  EXPECT_THAT(quarantine[0]["reason"].get<std::string>(), HasSubstr("limits.record_size"));
  EXPECT_EQ(quarantine[1]["line"], 6);
}

}  // namespace
}  // namespace tarn::testing
