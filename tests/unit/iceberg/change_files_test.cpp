#include <gmock/gmock.h>

#include "iceberg/history.h"
#include "iceberg/manifest_list.h"
#include "iceberg/manifest_reader.h"
#include "support/errors.h"
#include "support/test_table.h"

namespace tarn::iceberg {
namespace {

using ::testing::ElementsAre;
using testing::Fails;
using testing::HourFile;
using ::testing::IsSupersetOf;
using testing::PlannedFiles;
using Change = std::unique_ptr<ChangeFiles>;

/// Each change reads the table when it is made, so that a race is staged by committing them in another order.
class ChangeFilesTest : public ::testing::Test {
 protected:
  ChangeFilesTest() { table.Append({HourFile("a", 1), HourFile("b", 1), HourFile("c", 2)}); }

  ScanTask Task(const std::string& location) const {
    const ScanPlan plan = table.Plan();
    return *std::ranges::find(plan.tasks, location, [](const ScanTask& task) { return task.file.location; });
  }

  Change Start(Operation operation) const {
    return std::make_unique<ChangeFiles>(*table.store, table.version.metadata, operation);
  }

  Change Compaction() const {
    Change change = Start(Operation::kReplace);
    change->Remove(Task("a"));
    change->Remove(Task("b"));
    change->Add(HourFile("ab", 1));
    return change;
  }

  Change DeleteFrom(const std::string& location, const std::string& name) const {
    const ScanTask task = Task(location);
    Change change = Start(Operation::kOverwrite);
    change->Add(
        {.content = FileContent::kPositionDeletes,
         .location = name,
         .partition = task.file.partition,
         .record_count = 2,
         .metrics = {{.field_id = kDeletedPathId, .lower_bound = location, .upper_bound = location}}});
    change->Keep(task);
    return change;
  }

  void Commit(const Change& change) {
    table.version = ReadTableVersion(*table.store, change->Prepare(table.version).metadata_location);
    change->Settle(CommitOutcome::kCommitted);
  }

  void ExpectConflict(const Change& change, const std::string& why) {
    EXPECT_THAT([&] { Commit(change); }, Fails(ErrorCode::kCommitConflict, why));
  }

  std::vector<std::string> Files() const { return PlannedFiles(*table.store, table.version.metadata); }

  testing::TestTable table;
};

TEST_F(ChangeFilesTest, AnAppendThatRacesCompactionLandsOnce) {
  const Change compaction = Compaction();
  table.Append({HourFile("d", 1)});
  Commit(compaction);
  EXPECT_THAT(Files(), ElementsAre("ab", "c", "d"));
  EXPECT_THAT(table.snapshot().summary, IsSupersetOf(Properties{{"operation", "replace"},
                                                                {"deleted-data-files", "2"},
                                                                {"total-data-files", "3"},
                                                                {"total-files-size", "300"}}));
}

TEST_F(ChangeFilesTest, CompactionCannotBringBackRowsDeletedMeanwhile) {
  const Change compaction = Compaction();
  Commit(DeleteFrom("b", "b-deletes"));
  ExpectConflict(compaction, "changed rows");
}

TEST_F(ChangeFilesTest, ADeleteCannotMissRowsCompactedMeanwhile) {
  const Change deletion = DeleteFrom("b", "b-deletes");
  const Change second = Compaction();
  Commit(Compaction());
  ExpectConflict(deletion, "replaced or removed");
  ExpectConflict(second, "replaced or removed");
}

TEST_F(ChangeFilesTest, DeletesConflictOnlyOverOneFile) {
  const Change same = DeleteFrom("a", "second");
  const Change other = DeleteFrom("b", "other");
  Commit(DeleteFrom("a", "first"));
  ExpectConflict(same, "changed rows");
  Commit(other);
  Commit(DeleteFrom("a", "again"));
  ASSERT_EQ(Task("a").deletes.size(), 1);
  EXPECT_EQ(Task("a").deletes[0]->file.location, "again");
  Commit(Compaction());
  EXPECT_THAT(table.snapshot().summary,
              IsSupersetOf(Properties{{"total-delete-files", "0"}, {"total-position-deletes", "0"}}));
}

TEST_F(ChangeFilesTest, AnEqualityDeleteMeanwhileStopsCompactionAndGoesOnceIdle) {
  const Change early = Compaction();
  const Change deletion = Start(Operation::kDelete);
  deletion->Add({.content = FileContent::kEqualityDeletes,
                 .location = "keys",
                 .partition = {std::int64_t{1}},
                 .record_count = 1,
                 .equality_ids = {2}});
  Commit(deletion);
  ExpectConflict(early, "changed rows");

  const Change sweep = Start(Operation::kReplace);
  sweep->DropIdleDeletes();
  EXPECT_EQ(sweep->Prepare(table.version).metadata_location, table.version.metadata_location);
  const Change compaction = Compaction();
  compaction->DropIdleDeletes();
  Commit(compaction);
  EXPECT_EQ(table.snapshot().summary.at("total-delete-files"), "0");
}

TEST_F(ChangeFilesTest, NewRowsConflictByTheirOriginAndPlace) {
  const Predicate before_hour_3{.op = Predicate::Op::kLess, .field_id = 1, .values = {3 * kMicrosPerHour}};
  const auto reader = [&](Phantoms phantoms, const std::string& name) {
    Change change = Start(Operation::kOverwrite);
    change->Add(HourFile(name, 9));
    change->Forbid(phantoms, before_hour_3);
    return change;
  };
  const Change elsewhere = reader(Phantoms::kAll, "elsewhere");
  const Change strict = reader(Phantoms::kAll, "strict");
  const Change usual = reader(Phantoms::kUnlessAppended, "usual");
  const Change late = reader(Phantoms::kUnlessAppended, "late");
  const Change lax = reader(Phantoms::kIgnored, "lax");
  table.Append({HourFile("far", 7)});
  Commit(elsewhere);
  table.Append({HourFile("near", 2)});
  ExpectConflict(strict, "added rows");
  Commit(usual);

  const Change update = DeleteFrom("c", "c-deletes");
  update->Add(HourFile("updated", 2));
  Commit(update);
  ExpectConflict(late, "added rows");
  Commit(lax);
}

TEST_F(ChangeFilesTest, ARollbackMeanwhileConflicts) {
  const std::int64_t first = table.snapshot().id;
  table.Append({HourFile("d", 5)});
  const Change deletion = DeleteFrom("a", "a-deletes");
  deletion->Forbid(Phantoms::kIgnored, {});
  table.version.metadata.current_snapshot_id = first;
  ExpectConflict(deletion, "rolled back");
}

TEST_F(ChangeFilesTest, FilesOfASpecThatWasDroppedMeanwhileAreRefused) {
  const Change append = Start(Operation::kAppend);
  append->Add(HourFile("d", 5));
  table.version.metadata.specs[0].fields[0].transform.kind = TransformKind::kDay;
  ExpectConflict(append, "partitioning");
  table.version.metadata.specs.clear();
  ExpectConflict(append, "partitioning");
}

TEST_F(ChangeFilesTest, OnlyOneOfTwoSetsAProperty) {
  const Change second = Start(Operation::kOverwrite);
  second->SetProperty("state", "2");
  const Change first = Start(Operation::kOverwrite);
  first->SetProperty("state", "1");
  Commit(first);
  ExpectConflict(second, "same work");
  EXPECT_EQ(table.version.metadata.Property("state", ""), "1");
}

TEST_F(ChangeFilesTest, AppendedFilesAreKnownThroughCompactionButNotThroughADelete) {
  const std::int64_t first = table.snapshot().id;
  table.Append({HourFile("d", 1)});
  const Change compaction = Compaction();
  compaction->Remove(Task("d"));
  Commit(compaction);
  const auto appended =
      AppendedSince(*table.store, table.version.metadata, first).value_or(std::vector<ScanTask>());
  ASSERT_EQ(appended.size(), 1);
  EXPECT_EQ(appended[0].file.location, "d");
  Commit(DeleteFrom("c", "c-deletes"));
  EXPECT_FALSE(AppendedSince(*table.store, table.version.metadata, first));
}

}  // namespace
}  // namespace tarn::iceberg
