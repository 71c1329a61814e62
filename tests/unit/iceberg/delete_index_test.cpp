#include "iceberg/delete_index.h"

#include <gmock/gmock.h>

#include <cmath>

namespace tarn::iceberg {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;

class DeleteIndexTest : public ::testing::Test {
 protected:
  static constexpr int kUnpartitioned = 0;
  static constexpr int kByNumber = 1;
  static constexpr int kByAnotherNumber = 2;

  static DataFile File(const std::string& location, int spec_id, std::int64_t partition) {
    DataFile file{.location = location, .spec_id = spec_id};
    if (spec_id != kUnpartitioned) file.partition = {partition};
    return file;
  }

  void Add(DataFile file, FileContent content, std::int64_t sequence_number) {
    file.content = content;
    index_.Add(std::move(file), sequence_number);
  }

  std::vector<std::string> For(const DataFile& file, std::int64_t sequence_number) const {
    std::vector<std::string> locations;
    for (const auto& deletes : index_.For(file, sequence_number)) locations.push_back(deletes->file.location);
    return locations;
  }

 private:
  TableMetadata table_{.specs = {{.id = kUnpartitioned},
                                 {.id = kByNumber, .fields = {{.source_id = 1}}},
                                 {.id = kByAnotherNumber, .fields = {{.source_id = 2}}}}};
  DeleteIndex index_{table_};
};

TEST_F(DeleteIndexTest, OnlyPositionDeletesReachTheRowsOfTheirOwnCommit) {
  Add(File("positions", kByNumber, 1), FileContent::kPositionDeletes, 5);
  Add(File("values", kByNumber, 1), FileContent::kEqualityDeletes, 5);
  EXPECT_THAT(For(File("data", kByNumber, 1), 4), ElementsAre("positions", "values"));
  EXPECT_THAT(For(File("data", kByNumber, 1), 5), ElementsAre("positions"));
  EXPECT_THAT(For(File("data", kByNumber, 1), 6), IsEmpty());
}

TEST_F(DeleteIndexTest, OnlyUnpartitionedEqualityDeletesReachOtherPartitions) {
  Add(File("own", kByNumber, 1), FileContent::kEqualityDeletes, 5);
  Add(File("positions", kUnpartitioned, 0), FileContent::kPositionDeletes, 5);
  Add(File("global", kUnpartitioned, 0), FileContent::kEqualityDeletes, 5);
  EXPECT_THAT(For(File("data", kByNumber, 2), 1), ElementsAre("global"));
  EXPECT_THAT(For(File("data", kByAnotherNumber, 1), 1), ElementsAre("global"));
  EXPECT_THAT(For(File("data", kUnpartitioned, 0), 1), ElementsAre("global", "positions"));
}

TEST_F(DeleteIndexTest, PositionDeletesAreScopedByTheBoundsOfTheirPaths) {
  for (const auto& [name, lower, upper] : {std::tuple("one", "b", "b"), std::tuple("several", "b", "d")}) {
    DataFile deletes = File(name, kByNumber, 1);
    deletes.metrics = {{.field_id = kDeletedPathId, .lower_bound = lower, .upper_bound = upper}};
    Add(deletes, FileContent::kPositionDeletes, 5);
  }
  EXPECT_THAT(For(File("a", kByNumber, 1), 1), IsEmpty());
  EXPECT_THAT(For(File("b", kByNumber, 1), 1), ElementsAre("one", "several"));
  EXPECT_THAT(For(File("d", kByNumber, 1), 1), ElementsAre("several"));
  EXPECT_THAT(For(File("e", kByNumber, 1), 1), IsEmpty());
}

TEST(KeyOf, TellsValuesApartWhereverTheyDivide) {
  using Row = std::vector<Literal>;
  const Literal null;
  EXPECT_NE(KeyOf(Row{"ab", "c"}), KeyOf(Row{"a", "bc"}));
  EXPECT_NE(KeyOf(Row{null, ""}), KeyOf(Row{"", null}));
  EXPECT_EQ(KeyOf(Row{null, std::nan("1")}), KeyOf(Row{null, -std::nan("2")}));
}

}  // namespace
}  // namespace tarn::iceberg
