#include "iceberg/deleted_rows.h"

#include <gmock/gmock.h>

#include "iceberg/data_file_writer.h"
#include "support/errors.h"
#include "support/temp_dir.h"

namespace tarn::iceberg {
namespace {

class DeletedRowsTest : public ::testing::Test {
 protected:
  /// A file of one column, with two values in each row group.
  template <typename Number>
  DataFile Write(int field_id, const std::vector<std::optional<Number>>& numbers) {
    const Type type{.id = sizeof(Number) == 4 ? TypeId::kInt : TypeId::kLong};
    const DataFileFormat format(table_, {.fields = {{.id = field_id, .name = "n", .type = type}}});
    DataFileWriter writer(*store_, format, {});
    for (std::size_t row = 0; row < numbers.size(); ++row) {
      const std::int16_t level = numbers[row] ? 1 : 0;
      const Number value = numbers[row].value_or(0);
      writer.Write(0, {1, &level, nullptr, &value});
      if (row % 2 == 1) writer.EndRowGroup();
    }
    writer.Finish();
    return writer.Commit();
  }

  std::vector<bool> Deleted(const DataFile& data, DataFile deletes, FileContent content,
                            std::vector<int> equality_ids) {
    deletes.content = content;
    deletes.equality_ids = std::move(equality_ids);
    return DeletedRows(*store_, table_)
        .Of({.file = data, .deletes = {std::make_shared<DeleteFile>(deletes)}});
  }

 private:
  testing::TempDir folder_;
  TableMetadata table_{.location = folder_.path(), .schemas = {{}}, .specs = {{}}};
  std::shared_ptr<storage::ObjectStore> store_ = storage::OpenObjectStore();
};

TEST_F(DeletedRowsTest, EqualityMatchesNullsAndValuesOfAWidenedColumn) {
  const DataFile data = Write<std::int32_t>(1, {1, std::nullopt, 0, -3, 1});
  const DataFile deletes = Write<std::int64_t>(1, {-3, std::nullopt, 1});
  EXPECT_EQ(Deleted(data, deletes, FileContent::kEqualityDeletes, {1}),
            (std::vector{true, true, false, true, true}));
}

TEST_F(DeletedRowsTest, AColumnThatAnOlderFileLacksIsNullThere) {
  const DataFile data = Write<std::int64_t>(1, {7});
  EXPECT_EQ(Deleted(data, Write<std::int64_t>(2, {7}), FileContent::kEqualityDeletes, {2}),
            std::vector{false});
  EXPECT_EQ(Deleted(data, Write<std::int64_t>(2, {std::nullopt}), FileContent::kEqualityDeletes, {2}),
            std::vector{true});
}

TEST_F(DeletedRowsTest, ADeleteFileWithoutItsColumnsIsRefusedRatherThanGuessedAt) {
  const DataFile file = Write<std::int64_t>(1, {std::nullopt});
  const auto refused = testing::Fails(ErrorCode::kCorrupt, file.location);
  EXPECT_THAT([&] { Deleted(file, file, FileContent::kPositionDeletes, {}); }, refused);
  EXPECT_THAT([&] { Deleted(file, file, FileContent::kEqualityDeletes, {}); }, refused);
  EXPECT_THAT([&] { Deleted(file, file, FileContent::kEqualityDeletes, {2}); }, refused);
}

}  // namespace
}  // namespace tarn::iceberg
