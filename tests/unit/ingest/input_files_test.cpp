#include <gmock/gmock.h>
#include <sys/stat.h>

#include <thread>

#include "support/errors.h"
#include "test_lake.h"

namespace tarn::testing {
namespace {

using ::testing::HasSubstr;

TEST(InputFiles, PatternsMatchAsInAShell) {
  const auto taken = [](const std::string& pattern) {
    TestLake lake;
    lake.Write("a.log", JsonEvent(0));
    lake.Write("b.txt", JsonEvent(1));
    lake.Write("day1/c.log", JsonEvent(2));
    lake.Write("day2/deep/d.log", JsonEvent(3));
    lake.Write("odd [1].txt", JsonEvent(4));
    lake.Ingest({lake.inputs() + pattern});
    return lake.Numbers();
  };
  EXPECT_EQ(taken("/"), Range(0, 5));
  EXPECT_EQ(taken("/*.log"), Range(0, 1));
  EXPECT_EQ(taken("/day?"), Range(2, 4));
  EXPECT_THAT(taken("/**/*.log"), ::testing::ElementsAre(0, 2, 3));
  EXPECT_EQ(taken("/odd [1].txt"), Range(4, 5));
}

TEST(InputFiles, AMissingPathIsNamedAndTheRestGoOn) {
  TestLake lake;
  const ingest::Summary summary = lake.Ingest({lake.inputs() + "/absent", lake.Write("a", JsonEvent(0))});
  EXPECT_EQ(summary.files, 2);
  EXPECT_EQ(summary.stored, 1);
  EXPECT_THAT(summary.failures.at(0).file, HasSubstr("absent"));
  EXPECT_THAT([&] { lake.Ingest({lake.inputs() + "/*.none"}); }, Fails(ErrorCode::kNotFound, "*.none"));
}

TEST(InputFiles, AFolderGivesNeitherHiddenFilesNorALakesOwn) {
  TestLake lake;
  lake.Write("a", JsonEvent(0));
  lake.Write(".a.partial", JsonEvent(1));
  for (const char* name : {"lake/catalog.db", "lake/tarn.yml", "lake/warehouse/x"})
    lake.Write(name, JsonEvent(2));
  const ingest::Summary summary = lake.Ingest({lake.inputs()});
  EXPECT_EQ(lake.Numbers(), Range(0, 1));
  EXPECT_EQ(summary.skipped_files, 1);
  EXPECT_THAT(summary.warnings.at(0).file, HasSubstr(".a.partial"));
}

TEST(InputFiles, APipeIsReadLikeAFile) {
  TestLake lake;
  const std::string pipe = lake.folder.path() / "pipe";
  ASSERT_EQ(mkfifo(pipe.c_str(), 0600), 0);
  const std::jthread writer([&] { std::ofstream(pipe) << Gzip(JsonEvents(0, 3)); });
  EXPECT_EQ(lake.Ingest({pipe}).stored, 3);
  EXPECT_EQ(lake.Take(JsonEvents(0, 3)).skipped_files, 1);
}

TEST(InputFiles, OtherFormatsAreRefusedByName) {
  TestLake lake;
  for (const auto& [bytes, name] :
       std::vector<std::pair<std::string, std::string>>{{"PK\x03\x04....", "zip"},
                                                        {Gzip("BZh91AY"), "bzip2"},
                                                        {"\xff\xfe{", "UTF-16"},
                                                        {"PAR1 and no more", "Parquet"}}) {
    const ingest::Summary summary = lake.Take(bytes);
    EXPECT_THAT(summary.failures.at(0).text, HasSubstr(name));
    EXPECT_EQ(summary.records, 0);
  }
}

}  // namespace
}  // namespace tarn::testing
