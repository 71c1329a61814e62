#include "iceberg/data_file_writer.h"

#include <arrow/array.h>
#include <arrow/array/builder_binary.h>
#include <arrow/io/interfaces.h>
#include <arrow/table.h>
#include <gtest/gtest.h>
#include <parquet/arrow/reader.h>
#include <rapidcheck.h>

#include <algorithm>
#include <random>

#include "iceberg/parquet_metrics.h"
#include "support/temp_dir.h"

namespace tarn::iceberg {
namespace {

using Texts = std::vector<std::optional<std::string>>;

class DataFileWriterTest : public ::testing::Test {
 protected:
  /// Writes a column of texts and one of their lengths, in batches of 1,000 and row groups of 50,000.
  DataFile Write(const Texts& texts) {
    const Schema schema{
        .fields = {{.id = 1, .name = "text"}, {.id = 2, .name = "size", .type = {.id = TypeId::kInt}}}};
    const DataFileFormat format({.location = folder_.path(), .schemas = {schema}, .specs = {{}}}, schema);
    DataFileWriter writer(*store_, format, {});
    for (std::size_t start = 0; start < texts.size(); start += 1000) {
      std::vector<std::int16_t> levels;
      std::vector<parquet::ByteArray> values;
      std::vector<std::int32_t> sizes;
      for (const auto& text :
           std::span(texts).subspan(start, std::min<std::size_t>(1000, texts.size() - start))) {
        levels.push_back(text ? 1 : 0);
        if (!text) continue;
        values.emplace_back(*text);
        sizes.push_back(static_cast<std::int32_t>(text->size()));
      }
      writer.Write(0, {std::ssize(levels), levels.data(), nullptr, values.data()});
      writer.Write(1, {std::ssize(levels), levels.data(), nullptr, sizes.data()});
      if (start % 50'000 == 49'000) writer.EndRowGroup();
    }
    writer.Finish();
    return writer.Commit();
  }

  Texts Read(const DataFile& file) {
    const auto reader =
        parquet::arrow::OpenFile(store_->Open(file.location, file.size), arrow::default_memory_pool())
            .ValueOrDie();
    const auto table = reader->ReadTable().ValueOrDie()->CombineChunks().ValueOrDie();
    const auto& column = static_cast<const arrow::StringArray&>(*table->column(0)->chunk(0));
    const auto& sizes = static_cast<const arrow::Int32Array&>(*table->column(1)->chunk(0));
    Texts texts(column.length());
    for (std::int64_t row = 0; row < column.length(); ++row) {
      if (column.IsValid(row) && sizes.IsValid(row) && sizes.Value(row) == column.value_length(row))
        texts[row] = column.GetString(row);
    }
    return texts;
  }

 private:
  testing::TempDir folder_;
  std::shared_ptr<storage::ObjectStore> store_ = storage::OpenObjectStore();
};

TEST_F(DataFileWriterTest, ArrowReadsBackColumnsOfAnyNumberOfDistinctValues) {
  std::mt19937 random(1);  // NOLINT(*-random-generator-seed, cert-msc*): must repeat
  for (const unsigned distinct : {1U, 2U, 256U, 257U, 20'000U, 1'000'000U}) {
    for (const bool with_nulls : {false, true}) {
      // A constant start, so that each chunk changes its form on the way.
      Texts texts(70'000, "v0");
      for (std::size_t row = 3000; row < texts.size(); ++row) {
        texts[row] = with_nulls && random() % 4 == 0
                         ? std::nullopt
                         : std::optional("v" + std::to_string(random() % distinct));
      }
      const DataFile file = Write(texts);
      EXPECT_TRUE(Read(file) == texts) << distinct;
      EXPECT_EQ(file.record_count, 70'000);
      EXPECT_EQ(file.split_offsets.size(), 2);
      EXPECT_EQ(file.metrics[0].null_count, std::count(texts.begin(), texts.end(), std::nullopt));
      EXPECT_EQ(file.metrics[0].lower_bound, "v0");
      EXPECT_EQ(file.metrics[0].upper_bound, std::ranges::max(texts));
    }
  }
}

TEST_F(DataFileWriterTest, ANullColumnHasCountsAndNoBounds) {
  const DataFile file = Write(Texts(300));
  EXPECT_EQ(Read(file), Texts(300));
  EXPECT_EQ(file.metrics[0].null_count, 300);
  EXPECT_EQ(file.metrics[0].lower_bound, std::nullopt);
}

TEST_F(DataFileWriterTest, AValueTooLongForStatisticsLeavesNoWrongBound) {
  Texts texts(60'000, "m");
  texts.back() = std::string(5000, 'z');
  EXPECT_EQ(Write(texts).metrics[0].upper_bound, std::nullopt);
}

TEST(ShortBounds, StillBoundTheValueAndStayText) {
  const std::vector<std::string> characters = {"a",        "\x7f",         "\xc3\xbf",
                                               "\xc3\xa9", "\xed\x9f\xbf", "\xf4\x8f\xbf\xbf"};
  EXPECT_TRUE(rc::check([&] {
    std::string value;
    for (int count = *rc::gen::inRange(14, 20); count > 0; --count) value += *rc::gen::elementOf(characters);
    const std::optional<std::string> upper = ShortUpperBound(value, true);
    RC_ASSERT(ShortLowerBound(value, true) <= value && upper.value_or(value) >= value);
    arrow::StringBuilder builder;
    RC_ASSERT(builder.AppendValues({ShortLowerBound(value, true), upper.value_or("")}).ok());
    RC_ASSERT(builder.Finish().ValueOrDie()->ValidateFull().ok());
  }));
  EXPECT_EQ(ShortUpperBound(std::string(20, 'a'), true), std::string(15, 'a') + "b");
  EXPECT_EQ(ShortUpperBound(std::string(20, '\xff'), false), std::nullopt);
}

}  // namespace
}  // namespace tarn::iceberg
