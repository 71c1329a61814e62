#include <fmt/format.h>
#include <gmock/gmock.h>

#include <map>
#include <random>

#include "test_lake.h"

namespace tarn::testing {
namespace {

TEST(FileLayout, AScatteredBackfillFarBeyondMemoryLeavesOneFileAnHour) {
  constexpr std::int64_t kHours = 200;
  TestLake lake;
  lake.options.memory = 512 * kKiB;
  std::string lines;
  for (std::int64_t n = 0; n < 20'000; ++n) lines += JsonEvent(n, n * 7919 % kHours) + "\n";
  lake.Take(lines);
  EXPECT_EQ(lake.Numbers(), Range(0, 20'000));
  std::map<std::int64_t, std::int64_t> rows_by_hour;
  for (const iceberg::DataFile& file : lake.Files())
    rows_by_hour[std::get<std::int64_t>(file.partition.at(0))] += file.record_count;
  EXPECT_EQ(lake.Files().size(), kHours);
  for (std::int64_t hour = 0; hour < kHours; ++hour) EXPECT_EQ(rows_by_hour[(kStart / 3600) + hour], 100);
}

TEST(FileLayout, ManyThreadsOnOneFileLoseNothing) {
  TestLake lake(kLineSource);
  lake.options.threads = 8;
  lake.options.memory = 512 * kMiB;
  const ingest::Summary summary = lake.Take(Gzip(LineEvents(0, 1'000'000)));
  std::int64_t rows = 0;
  for (const iceberg::DataFile& file : lake.Files()) rows += file.record_count;
  EXPECT_EQ(summary.stored, 1'000'000);
  EXPECT_EQ(rows, 1'000'000);
}

TEST(FileLayout, RowsOfAFileAreInTimeOrder) {
  TestLake lake;
  lake.Take(JsonEvent(3) + JsonEvent(1) + JsonEvent(2));
  std::vector<std::int64_t> order;
  for (const Json& row : lake.Rows()) order.push_back(row["n"]);
  EXPECT_EQ(order, Range(1, 4));
}

TEST(FileLayout, FilesRollNearTheTargetSize) {
  constexpr std::int64_t kTarget = 64 * kKiB;
  TestLake lake(kLineSource);
  lake.options.tables.target_file_size = kTarget;
  std::mt19937_64 random(1);  // NOLINT(*-random-generator-seed, cert-msc*): must repeat
  std::string lines;
  for (int n = 0; n < 30'000; ++n) lines += fmt::format("{} {} {:x}\n", kStart, n, random());
  lake.Take(lines);
  const std::vector<iceberg::DataFile> files = lake.Files();
  EXPECT_GT(files.size(), 3);
  EXPECT_LE(std::ranges::count_if(files, [](const auto& file) { return file.size < kTarget * 3 / 4; }), 1);
  for (const iceberg::DataFile& file : files) EXPECT_LT(file.size, kTarget * 3 / 2);
  EXPECT_EQ(lake.Numbers(), Range(0, 30'000));
}

TEST(FileLayout, TimesBefore1970HaveTheirOwnHour) {
  TestLake lake;
  lake.Take(R"({"t":"1969-12-31T23:59:59Z"}{"t":"1970-01-01T00:00:00Z"})");
  std::vector<std::int64_t> hours;
  for (const iceberg::DataFile& file : lake.Files())
    hours.push_back(std::get<std::int64_t>(file.partition.at(0)));
  EXPECT_THAT(hours, ::testing::UnorderedElementsAre(-1, 0));
}

}  // namespace
}  // namespace tarn::testing
