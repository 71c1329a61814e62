#include "storage/merged_reads.h"

#include <gmock/gmock.h>

#include <random>
#include <string>
#include <utility>

namespace tarn::storage {
namespace {

class MergedReadsTest : public ::testing::Test {
 protected:
  using Requests = std::vector<std::pair<std::int64_t, std::int64_t>>;

  MergedReadsTest() {
    for (int number = 0; file_.size() < 1000; ++number) file_ += std::to_string(number);
  }

  void Expect(ExpectedReads expected, std::int64_t longest) {
    const auto read = [this](std::int64_t offset, std::span<char> into) {
      requests_.emplace_back(offset, offset + std::ssize(into));
      file_.copy(into.data(), into.size(), offset);
    };
    read_ = MergeReads(read, std::move(expected), longest);
  }

  /// Gives the requests that it caused.
  Requests Read(std::int64_t begin, std::int64_t end) {
    std::string bytes(end - begin, '?');
    read_(begin, bytes);
    EXPECT_EQ(bytes, file_.substr(begin, end - begin));
    return std::exchange(requests_, {});
  }

 private:
  std::string file_;
  Requests requests_;
  RangeReader read_;
};

TEST_F(MergedReadsTest, NeighboursShareARequestInAnyOrder) {
  Expect({{{90, 110}, {10, 20}, {100, 111}, {150, 160}, {400, 900}}}, 100);
  EXPECT_EQ(Read(90, 99), (Requests{{10, 110}}));
  EXPECT_EQ(Read(150, 160), (Requests{{100, 160}}));
  EXPECT_EQ(Read(10, 20), Requests{});
  EXPECT_EQ(Read(400, 410), (Requests{{400, 410}}));
  EXPECT_EQ(Read(5, 20), (Requests{{5, 20}}));
}

TEST_F(MergedReadsTest, OnePartIsKeptAtATime) {
  Expect({{{10, 20}, {30, 40}}, {{40, 50}, {60, 70}}}, 100);
  EXPECT_EQ(Read(10, 20), (Requests{{10, 40}}));
  EXPECT_EQ(Read(60, 70), (Requests{{40, 70}}));
  EXPECT_EQ(Read(30, 40), (Requests{{10, 40}}));
}

TEST_F(MergedReadsTest, AnyReadIsRightAndTakesAtMostOneRequest) {
  std::seed_seq seed{1};
  std::mt19937_64 random(seed);
  const auto any_range = [&] {
    const auto begin = static_cast<std::int64_t>(random() % 900);
    return ByteRange{begin, begin + 1 + static_cast<std::int64_t>(random() % 99)};
  };
  for (int round = 0; round < 200; ++round) {
    ExpectedReads expected(3);
    for (int count = 0; count < 12; ++count) expected[random() % 3].push_back(any_range());
    Expect(expected, 300);
    for (int count = 0; count < 30; ++count) {
      const auto [begin, end] = any_range();
      EXPECT_LE(Read(begin, end).size(), 1U);
    }
  }
}

}  // namespace
}  // namespace tarn::storage
