#include "storage/sorted_records.h"

#include <gtest/gtest.h>

#include "support/temp_dir.h"

namespace tarn::storage {
namespace {

TEST(SortedRecords, MergesWhatItSpilled) {
  const testing::TempDir scratch;
  SortedRecords records(scratch.path());
  constexpr std::int64_t kCount = 2000;
  // Some are longer than a block, and together they fill several runs.
  const auto record = [](std::int64_t n) {
    return SortKey(n - (kCount / 2)) + std::string(static_cast<std::size_t>(n % 50) * 1000, 'x');
  };
  for (std::int64_t n = 0; n < kCount; ++n) records.Add(record(n * 7 % kCount));
  std::int64_t next = 0;
  records.Drain([&](std::string_view found) { EXPECT_TRUE(found == record(next++)); });
  EXPECT_EQ(next, kCount);
}

}  // namespace
}  // namespace tarn::storage
