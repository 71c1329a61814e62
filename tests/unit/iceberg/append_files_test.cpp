#include <gmock/gmock.h>

#include <cmath>
#include <thread>

#include "iceberg/manifest_list.h"
#include "iceberg/manifest_merge.h"
#include "iceberg/manifest_reader.h"
#include "support/errors.h"
#include "support/test_table.h"

namespace tarn::iceberg {
namespace {

using namespace std::string_literals;
using ::testing::ElementsAre;
using testing::Fails;
using testing::HourFile;
using ::testing::IsSupersetOf;
using testing::PlannedFiles;
using testing::TestTable;

std::vector<ManifestFile> Manifests(const TestTable& table) {
  return ReadManifestList(*table.store, table.version.metadata, table.snapshot());
}

std::vector<ManifestEntry> Entries(const TestTable& table,
                                   const MetricsChoice& metrics = MetricsChoice::All()) {
  std::vector<ManifestEntry> entries;
  for (const ManifestFile& manifest : Manifests(table)) {
    ReadManifest(*table.store, table.version.metadata, manifest, metrics,
                 [&](ManifestEntry& entry) { entries.push_back(entry); });
  }
  return entries;
}

TEST(AppendFilesTest, SnapshotsChainAndKeepTotals) {
  TestTable table;
  table.Append({HourFile("a", 1), HourFile("b", 2)});
  const Snapshot first = table.snapshot();
  table.Append({HourFile("c", 3)});
  EXPECT_EQ(table.snapshot().parent_id, first.id);
  EXPECT_GT(table.snapshot().timestamp_ms, first.timestamp_ms);
  EXPECT_THAT(table.snapshot().summary, IsSupersetOf(Properties{{"operation", "append"},
                                                                {"added-records", "10"},
                                                                {"total-records", "30"},
                                                                {"total-data-files", "3"},
                                                                {"total-files-size", "300"}}));
  std::vector<std::int64_t> sequence_numbers;
  for (const ScanTask& task : table.Plan().tasks) sequence_numbers.push_back(task.sequence_number);
  EXPECT_THAT(sequence_numbers, ElementsAre(1, 1, 2));
  EXPECT_EQ(PlanScan(*table.store, table.version.metadata, first, {}).tasks.size(), 2);
}

TEST(AppendFilesTest, PartitionValuesOfEveryTypeSurvive) {
  const std::vector<std::pair<std::string, Literal>> values = {
      {"boolean", true},    {"int", -5L},      {"long", 1L << 40},
      {"float", 1.5},       {"double", -0.25}, {"decimal(20,2)", Int128{-129}},
      {"date", 3L},         {"time", 4L},      {"timestamp", -5L},
      {"timestamptz", 6L},  {"string", "é"s},  {"uuid", std::string(16, '\xf0')},
      {"fixed[2]", "\0a"s}, {"binary", ""s}};
  Schema schema;
  PartitionSpec spec;
  DataFile file{.location = "full", .record_count = 1};
  for (const auto& [type, value] : values) {
    const int id = static_cast<int>(schema.fields.size()) + 1;
    schema.fields.push_back({id, "1 " + type, ParsePrimitiveType(type)});
    spec.fields.push_back({id, 999 + id, "1 " + type});
    file.partition.push_back(value);
  }
  TestTable table({}, spec, schema);
  const std::vector<Literal> nulls(values.size());
  table.Append({file, {.location = "nulls", .partition = nulls, .record_count = 1}});
  EXPECT_EQ(Entries(table).at(0).file.partition, nulls);
  EXPECT_EQ(Entries(table).at(1).file.partition, file.partition);
}

TEST(AppendFilesTest, DecodesOnlyTheMetricsAskedFor) {
  TestTable table;
  DataFile file = HourFile("a", 1);
  file.metrics.push_back({2, 7, 10, 3, 1, {}, {}});
  file.metrics.push_back({5, 9, 10, 0, {}, "", "z"});
  file.split_offsets = {4, 50};
  table.Append({file});
  EXPECT_EQ(Entries(table).at(0).file.metrics.at(2).lower_bound, "");
  const DataFile read = Entries(table, {.field_ids = {2}}).at(0).file;
  EXPECT_THAT(read.metrics, ElementsAre(::testing::FieldsAre(2, 7, 10, 3, 1, std::nullopt, std::nullopt)));
  EXPECT_EQ(read.split_offsets, file.split_offsets);
}

TEST(AppendFilesTest, ThreadsFillManifestsThatRollByCount) {
  TestTable table;
  AppendFiles append(*table.store, table.version.metadata);
  {
    std::vector<std::jthread> threads(4);
    for (std::size_t t = 0; t < threads.size(); ++t) {
      threads[t] = std::jthread([&, t] {
        for (int i = 0; i < 300; ++i) append.Add(HourFile(std::to_string((t * 300) + i), i));
      });
    }
  }
  table.version = append.Prepare(table.version);
  EXPECT_EQ(table.Plan().tasks.size(), 1200);
  EXPECT_EQ(table.Plan().manifests_total, 3);
}

TEST(AppendFilesTest, ScatteredFilesEndUpInNarrowManifests) {
  TestTable table;
  std::vector<DataFile> files(2000);
  for (int i = 0; i < 2000; ++i) files[i] = HourFile(std::to_string(i), i * 777 % 2000);
  table.Append(files);
  const ScanPlan plan = table.Plan({Predicate::Op::kEqual, 1, {1000 * kMicrosPerHour}});
  EXPECT_EQ(plan.tasks.size(), 1);
  EXPECT_EQ(plan.manifests_read, 1);
}

TEST(AppendFilesTest, WritesManifestsBeforeEntriesPileUp) {
  TestTable table;
  AppendFiles append(*table.store, table.version.metadata);
  for (int hour = 0; hour < 40; ++hour) {
    DataFile file = HourFile(std::to_string(hour), hour);
    file.metrics.push_back({.field_id = 5, .lower_bound = std::string(1 << 20, 'a')});
    append.Add(file);
  }
  EXPECT_GT(table.CountFiles(".avro"), 0);
  table.version = append.Prepare(table.version);
  EXPECT_EQ(table.Plan().tasks.size(), 40);
}

TEST(AppendFilesTest, ManifestsRollBySizeToo) {
  TestTable table(Properties{{"commit.manifest.target-size-bytes", "1"}});
  table.Append({HourFile("a", 1), HourFile("b", 2)});
  EXPECT_EQ(table.Plan().manifests_total, 2);
}

TEST(AppendFilesTest, ALostAttemptLeavesNothingAndIsRebased) {
  TestTable table;
  AppendFiles loser(*table.store, table.version.metadata);
  loser.Add(HourFile("late", 1));
  const TableVersion lost = loser.Prepare(table.version);
  table.Append({HourFile("early", 1)});
  loser.Settle(CommitOutcome::kLost);
  EXPECT_FALSE(table.store->Stat(lost.metadata_location));
  table.version = loser.Prepare(table.version);
  loser.Settle(CommitOutcome::kCommitted);
  EXPECT_EQ(table.Plan().tasks.at(1).file.location, "late");
  EXPECT_EQ(table.Plan().tasks.at(1).sequence_number, 2);
  EXPECT_EQ(table.CountFiles(".avro"), 4);
}

TEST(AppendFilesTest, AbandonedItRemovesItsDataFiles) {
  for (const bool lose_first : {false, true}) {
    TestTable table;
    {
      AppendFiles append(*table.store, table.version.metadata);
      for (int i = 0; i < 3; ++i) append.Add(HourFile(table.dir.Write("data/" + std::to_string(i), "x"), i));
      if (lose_first) {
        append.Prepare(table.version);
        append.Settle(CommitOutcome::kLost);
      }
    }
    EXPECT_EQ(table.CountFiles(), 1);
  }
}

TEST(AppendFilesTest, AfterAnUnknownOutcomeNothingIsRemovedOrRepeated) {
  TestTable table;
  const std::string data = table.dir.Write("data/a", "x");
  {
    AppendFiles append(*table.store, table.version.metadata);
    append.Add(HourFile(data, 1));
    table.version = append.Prepare(table.version);
    EXPECT_THAT([&] { append.Prepare(table.version); }, Fails(ErrorCode::kCommitUnknown));
    append.Settle(CommitOutcome::kLost);
  }
  EXPECT_THAT(PlannedFiles(*table.store, table.version.metadata), ElementsAre(data));
  EXPECT_TRUE(table.store->Stat(data));
}

TEST(AppendFilesTest, RefusesAnotherTableAndAFormatItCannotWrite) {
  TestTable table;
  {
    AppendFiles append(*table.store, table.version.metadata);
    append.Add(HourFile(table.dir.Write("data/a", "x"), 1));
    EXPECT_THAT([&] { append.Prepare(TestTable().version); }, Fails(ErrorCode::kCommitConflict, "replaced"));
    table.version.metadata.format_version = 1;
    EXPECT_THAT([&] { append.Prepare(table.version); }, Fails(ErrorCode::kUnsupported, "version 1"));
  }
  EXPECT_EQ(table.CountFiles(), 1);
}

TEST(FrequentCommitsTest, MergingKeepsEachFilesHistoryAndMetrics) {
  TestTable table(Properties{{"commit.manifest.min-count-to-merge", "4"}});
  std::vector<std::int64_t> snapshot_ids;
  for (int hour = 0; hour < 20; ++hour) {
    table.Append({HourFile(std::to_string(hour), hour)});
    snapshot_ids.push_back(table.snapshot().id);
  }
  EXPECT_LE(Manifests(table).size(), 5);
  EXPECT_EQ(Manifests(table).back().min_sequence_number, 1);
  ASSERT_EQ(Entries(table).size(), 20);
  for (const ManifestEntry& entry : Entries(table)) {
    const int hour = std::stoi(entry.file.location);
    EXPECT_EQ(entry.sequence_number, hour + 1);
    EXPECT_EQ(entry.file_sequence_number, hour + 1);
    EXPECT_EQ(entry.snapshot_id, snapshot_ids.at(hour));
    EXPECT_EQ(entry.file.metrics.at(0).upper_bound, HourFile("", hour).metrics[0].upper_bound);
  }
}

TEST(FrequentCommitsTest, MergingCanBeTurnedOff) {
  TestTable table({{"commit.manifest.min-count-to-merge", "2"}, {"commit.manifest-merge.enabled", "false"}});
  for (int hour = 0; hour < 6; ++hour) table.Append({HourFile("f", hour)});
  EXPECT_EQ(Manifests(table).size(), 6);
}

TEST(FrequentCommitsTest, MergeWorkIsNearLinear) {
  constexpr int kCommits = 5000;
  for (const int min_count : {2, 10, 100}) {
    const TableMetadata table{
        .properties = {{"commit.manifest.min-count-to-merge", std::to_string(min_count)}}};
    std::vector<ManifestFile> list;
    std::int64_t rewritten = 0;
    for (int commit = 0; commit < kCommits; ++commit) {
      for (const auto& group : PlanMerges(table, list, 1)) {
        std::int64_t entries = 0;
        for (const std::size_t i : group) entries += std::exchange(list[i].files, {}).live();
        ASSERT_LE(entries, 512);
        list[group.front()].files.existing = entries;
        rewritten += entries;
      }
      std::erase_if(list, [](const ManifestFile& manifest) { return manifest.files.live() == 0; });
      list.insert(list.begin(), {.files = {.added = 1}});
    }
    EXPECT_LE(rewritten, kCommits * std::log2(512)) << min_count;
    EXPECT_LE(list.size(), (kCommits / 256) + std::max(min_count, 10)) << min_count;
  }
}

TEST(FrequentCommitsTest, OldMetadataFilesGoOnlyIfAsked) {
  for (const bool remove : {false, true}) {
    TestTable table({{"write.metadata.previous-versions-max", "2"},
                     {"write.metadata.delete-after-commit.enabled", remove ? "true" : "false"}});
    const std::string foreign = table.dir.Write("elsewhere/old.json", "");
    table.version.metadata.metadata_log.push_back({0, foreign});
    for (int hour = 0; hour < 6; ++hour) table.Append({HourFile("f", hour)});
    EXPECT_EQ(table.CountFiles(".metadata.json"), remove ? 3 : 7);
    EXPECT_TRUE(table.store->Stat(table.version.metadata.metadata_log.at(0).location));
    EXPECT_TRUE(table.store->Stat(foreign));
  }
}

TEST(FrequentCommitsTest, TheSnapshotCapSparesWhatARefNames) {
  TestTable table(Properties{{"tarn.snapshots.max", "2"}});
  table.Append({HourFile("f", 0)});
  table.version.metadata.refs["hold"] = {table.snapshot().id, "tag"};
  for (int hour = 1; hour < 6; ++hour) table.Append({HourFile("f", hour)});
  const TableMetadata& metadata = table.version.metadata;
  std::vector<std::int64_t> kept;
  kept.reserve(metadata.snapshots.size());
  for (const Snapshot& snapshot : metadata.snapshots) kept.push_back(snapshot.sequence_number);
  EXPECT_THAT(kept, ElementsAre(1, 5, 6));
  EXPECT_EQ(metadata.snapshot_log.size(), 2);
  EXPECT_EQ(table.Plan().tasks.size(), 6);
  EXPECT_EQ(table.CountFiles(".avro"), 12);
}

}  // namespace
}  // namespace tarn::iceberg
