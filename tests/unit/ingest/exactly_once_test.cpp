#include <fmt/format.h>
#include <gmock/gmock.h>

#include <filesystem>
#include <thread>

#include "support/errors.h"
#include "test_lake.h"

namespace tarn::testing {
namespace {

using ::testing::HasSubstr;

/// With this much memory, a few thousand events make many chunks and row groups.
constexpr std::size_t kLittleMemory = 256 * kKiB;

TEST(ExactlyOnce, TheSameContentIsSkippedWhateverItsNameOrCompression) {
  TestLake lake;
  const std::string content = JsonEvents(0, 50) + "bad\n";
  lake.Write("a", content);
  lake.Write("b.gz", Gzip(content));
  lake.Write("c", Zstd(content + "\n\n"));
  lake.Write("empty", "");
  const ingest::Summary first = lake.Ingest({lake.inputs()});
  EXPECT_EQ(first.files, 4);
  EXPECT_EQ(first.skipped_files, 3);
  EXPECT_EQ(lake.Ingest({lake.inputs()}).skipped_files, 4);
  EXPECT_EQ(lake.Numbers(), Range(0, 50));
  EXPECT_EQ(lake.Quarantine().size(), 1);
}

TEST(ExactlyOnce, AFileCutAtAnyByteAndLaterWholeIsStoredOnce) {
  const std::string array = R"({"Records":[)" + JsonEvent(0) + "," + JsonEvent(1) + "]}";
  for (const std::string& whole : {JsonEvents(0, 2), array}) {
    TestLake lake;
    for (std::size_t size = 0; size <= whole.size(); size += 3) {
      const std::string file = lake.Write("growing", whole.substr(0, size));
      lake.Ingest({file});
      EXPECT_EQ(lake.Ingest({file}).records, 0) << size;
    }
    lake.Take(whole);
    EXPECT_EQ(lake.Numbers(), Range(0, 2));
  }
}

TEST(ExactlyOnce, AGrownArrayAddsOnlyItsNewRecords) {
  TestLake lake;
  lake.Take("[" + JsonEvent(0) + "]");
  EXPECT_EQ(lake.Take("[" + JsonEvent(0) + "," + JsonEvent(1) + "]").records, 1);
  EXPECT_EQ(lake.Numbers(), Range(0, 2));
}

TEST(ExactlyOnce, AGrownFileKeepsItsHeaderAndLineNumbers) {
  TestLake lake(kLineSource);
  const std::string start = "n t\n0 1767225600\n1";
  EXPECT_EQ(lake.Take(start).quarantined, 1);
  const ingest::Summary grown = lake.Take(start + " 1767225600\nbad\n");
  EXPECT_EQ(grown.stored, 1);
  EXPECT_EQ(lake.Numbers(), Range(0, 2));
  EXPECT_EQ(lake.Quarantine().back()["line"], 4);
}

TEST(ExactlyOnce, ALineThatGrowsAfterItWasStoredIsNeitherDoubledNorLost) {
  TestLake lake(kLineSource);
  const std::string start = LineEvents(0, 1) + "1767225600 1 wo";
  lake.Take(start);
  lake.Take(start + "r");
  lake.Take(start + "rd\n" + LineEvents(2, 3));
  EXPECT_EQ(lake.Numbers(), Range(0, 3));
  EXPECT_THAT(lake.Quarantine(),
              ::testing::Contains(::testing::ResultOf(
                  [](const Json& row) { return row["original"].get<std::string>(); }, "1767225600 1 word")));
}

TEST(ExactlyOnce, AnOnlyLineThatGrowsIsNotDoubled) {
  TestLake lake(kLineSource);
  lake.Take("1767225600 0 w");
  lake.Take("1767225600 7 other");
  lake.Take("1767225600 0 wo");
  lake.Take("1767225600 0 word\n" + LineEvents(1, 7));
  EXPECT_EQ(lake.Numbers(), Range(0, 8));
}

TEST(ExactlyOnce, RaisingTheLimitTakesJustTheRecordsThatItRefused) {
  for (const std::size_t size : {2 * kKiB, 2 * kMiB}) {
    for (std::int64_t large = 0; large < 3; ++large) {
      TestLake lake;
      lake.options.memory = kLittleMemory;
      const std::string record =
          fmt::format(R"({{"t":{},"n":{},"text":"{}"}})", kStart, large, std::string(size, 'x'));
      const std::string file =
          lake.Write("a", fmt::format("{}{}\n{}", JsonEvents(0, large), record, JsonEvents(large + 1, 3)));
      const auto records_with = [&](std::size_t limit) {
        lake.options.limits.record_size = limit;
        return lake.Ingest({file}).records;
      };
      EXPECT_EQ(records_with(kKiB), 3);
      EXPECT_EQ(records_with(size - 1), 0);
      EXPECT_EQ(records_with(2 * size), 1);
      EXPECT_EQ(records_with(kKiB) + records_with(2 * size), 0);
      EXPECT_EQ(lake.Numbers(), Range(0, 3));
    }
  }
}

TEST(ExactlyOnce, AnOlderShorterCopyIsSkipped) {
  TestLake lake;
  lake.options.memory = kLittleMemory;
  lake.Take(JsonEvents(0, 3000));
  EXPECT_EQ(lake.Take(JsonEvents(0, 2000)).skipped_files, 1);
  EXPECT_EQ(lake.Numbers(), Range(0, 3000));
}

TEST(ExactlyOnce, AFileThatOnlyStartsLikeAnotherLosesNothing) {
  TestLake lake;
  lake.options.memory = kLittleMemory;
  lake.Take(JsonEvents(0, 1000));
  lake.Take(JsonEvents(0, 3000));
  const ingest::Summary fork = lake.Take(JsonEvents(0, 1000) + JsonEvents(3000, 6000));
  EXPECT_EQ(lake.Numbers(), Range(0, 6000));
  EXPECT_EQ(fork.warnings.size(), 1);
}

TEST(ExactlyOnce, ADamagedFileStoresNothingUntilItArrivesWhole) {
  for (const std::int64_t events : {10, 5000}) {
    for (const auto compress : {Gzip, Zstd}) {
      TestLake lake;
      lake.options.memory = kLittleMemory;
      const std::string first = compress(JsonEvents(1, events));
      const std::string second = compress(JsonEvents(events, 2 * events));
      lake.Write("0", JsonEvents(0, 1));
      lake.Write("1", first.substr(0, first.size() - 2));
      lake.Write("2", second + "trailing");
      const ingest::Summary summary = lake.Ingest({lake.inputs()});
      EXPECT_EQ(summary.records, 1);
      ASSERT_EQ(summary.failed_files, 2);
      EXPECT_THAT(summary.failures[0].text, HasSubstr("truncated"));
      EXPECT_EQ(lake.FilesOnDisk(), 1);

      lake.Write("1", first);
      lake.Write("2", second);
      EXPECT_EQ(lake.Ingest({lake.inputs()}).failed_files, 0);
      EXPECT_EQ(lake.Numbers(), Range(0, 2 * events));
    }
  }
}

TEST(ExactlyOnce, AWrongChecksumFailsTheFile) {
  TestLake lake;
  std::string packed = Gzip(JsonEvents(0, 10));
  packed[packed.size() - 6] ^= 1;
  EXPECT_THAT(lake.Take(packed).failures.at(0).text, HasSubstr("damaged"));
  EXPECT_THAT(lake.Rows(), ::testing::IsEmpty());
}

TEST(ExactlyOnce, RacingRunsShareTheInputsOut) {
  TestLake lake;
  lake.options.commit_every = 1;
  for (std::int64_t file = 0; file < 12; ++file)
    lake.Write(fmt::format("{:02}", file), JsonEvents(file * 10, (file + 1) * 10) + "bad\n");
  std::atomic<std::int64_t> stored = 0;
  {
    std::vector<std::jthread> runs;
    runs.reserve(4);
    for (int run = 0; run < 4; ++run)
      runs.emplace_back([&] { stored += lake.Ingest({lake.inputs()}).stored; });
  }
  EXPECT_EQ(stored, 120);
  EXPECT_EQ(lake.Numbers(), Range(0, 120));
  EXPECT_EQ(lake.Quarantine().size(), 12);
  EXPECT_EQ(lake.FilesOnDisk(), lake.Files().size() + lake.Files({"system", "quarantine"}).size());
}

TEST(ExactlyOnce, ACancelledRunLeavesNothing) {
  TestLake lake;
  CancelToken cancel;
  cancel.Cancel();
  lake.request.cancel = &cancel;
  const std::string file = lake.Write("a", JsonEvents(0, 10));
  EXPECT_THAT([&] { lake.Ingest({file}); }, Fails(ErrorCode::kCancelled));
  EXPECT_EQ(lake.FilesOnDisk(), 0);
  cancel.Reset();
  EXPECT_EQ(lake.Ingest({file}).stored, 10);
}

}  // namespace
}  // namespace tarn::testing
