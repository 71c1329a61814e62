// Tables that Spark and the Java library wrote.
#include <gmock/gmock.h>

#include <filesystem>

#include "iceberg/manifest_list.h"
#include "iceberg/manifest_reader.h"
#include "iceberg/metadata_file.h"
#include "iceberg/scan.h"

namespace tarn::iceberg {
namespace {

namespace fs = std::filesystem;
using namespace std::string_literals;
using Op = Predicate::Op;

class ForeignTablesTest : public ::testing::Test {
 protected:
  void SetUp() override {
    const fs::path corpus = fs::path(TARN_SOURCE_DIR).parent_path() / "shared/corpus/iceberg";
    if (!fs::exists(corpus)) GTEST_SKIP() << "the corpus is not at ../shared/corpus";
    fs::current_path(corpus);  // The paths inside these tables are relative to it.
  }
  void TearDown() override { fs::current_path(start_); }

  /// The metadata file whose name starts with `version`.
  TableMetadata Load(const std::string& table, const std::string& version) const {
    for (const auto& file : store_->List("data/" + table + "/metadata")) {
      if (fs::path(file.location).filename().string().starts_with(version) &&
          file.location.ends_with(".json")) {
        return ReadTableVersion(*store_, file.location).metadata;
      }
    }
    throw std::runtime_error("no version " + version + " of " + table);
  }

  std::int64_t Rows(const TableMetadata& table, const Predicate& filter = {}) const {
    std::int64_t rows = 0;
    for (const auto& task : PlanScan(*store_, table, *table.current_snapshot(), filter).tasks)
      rows += task.file.record_count;
    return rows;
  }

  fs::path start_ = fs::current_path();
  std::shared_ptr<storage::ObjectStore> store_ = storage::OpenObjectStore();
};

TEST_F(ForeignTablesTest, PlansHoldThePublishedNumberOfRows) {
  EXPECT_EQ(Rows(Load("persistent/hive_partitioned_table", "v4")), 6);
  EXPECT_EQ(Rows(Load("persistent/iceberg_v1_deprecated/default/legacy_v1", "v2")), 3);
  EXPECT_EQ(Rows(Load("persistent/is_null_is_not_null", "00001")), 8);
  EXPECT_EQ(Rows(Load("persistent/name_mapping/warehouse_1/mydb/t1", "v7")), 10000);
  EXPECT_EQ(Rows(Load("persistent/partition_integer", "v2")), 2);
  EXPECT_EQ(Rows(Load("persistent/uuid", "00001")), 10);
}

TEST_F(ForeignTablesTest, PrunesByTheirPartitions) {
  const TableMetadata integers = Load("persistent/partition_integer", "v2");
  const int column = integers.schema().FindByPath("partition_col")->id;
  EXPECT_EQ(Rows(integers, {Op::kEqual, column, {42L}}), 1);
  EXPECT_EQ(Rows(integers, {Op::kGreater, column, {1337L}}), 0);
  const TableMetadata evolved = Load("persistent/hive_partitioned_table", "v4");
  const std::int64_t january_4 = 19726;
  EXPECT_EQ(Rows(evolved, {Op::kEqual, evolved.schema().FindByPath("event_date")->id, {january_4}}), 2);
}

TEST_F(ForeignTablesTest, EveryDeleteFileIsRead) {
  for (const auto& table : {Load("iceberg/generated_spec2_0_001/pyspark_iceberg_table", "v9"),
                            Load("persistent/equality_deletes/warehouse/mydb/mytable", "v7")}) {
    int delete_files = 0;
    for (const ManifestFile& manifest : ReadManifestList(*store_, table, *table.current_snapshot())) {
      ReadManifest(*store_, table, manifest, MetricsChoice::All(), [&](const ManifestEntry& entry) {
        if (entry.status != EntryStatus::kDeleted && entry.file.content != FileContent::kData) ++delete_files;
      });
    }
    EXPECT_EQ(std::to_string(delete_files), table.current_snapshot()->summary.at("total-delete-files"));
  }
}

}  // namespace
}  // namespace tarn::iceberg
