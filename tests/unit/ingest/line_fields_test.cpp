#include "ingest/decode/line_fields.h"

#include <gtest/gtest.h>

#include <random>
#include <string>

#include "ingest/decode/wide_block.h"

namespace tarn::ingest {
namespace {

TEST(LineFields, GivesBackTheFieldsOfLinesOfAnyLength) {
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): the same lines each time
  LineFields fields;
  Arena arena;
  const bool wide = use_wide_blocks;
  for (int round = 0; round < 4000; ++round) {
    use_wide_blocks = wide && round % 4 > 1;
    const char separator = round % 2 == 0 ? ' ' : '\t';
    const std::size_t longest = 1 + (random() % 80);
    std::vector<std::string> expected;
    std::string line;
    for (std::size_t left = 1 + (random() % (1400 / longest)); left > 0; --left) {
      const std::string field(random() % 50 == 0 ? 0 : 1 + (random() % longest),
                              static_cast<char>('a' + (left % 26)));
      if (separator != ' ' || !field.empty()) expected.push_back(field);
      line.append(field).append(left > 1 ? 1 : 0, separator);
    }
    ASSERT_TRUE(fields.Split(arena.Copy(line), separator, false, arena));
    std::vector<std::string> found(fields.size());
    for (std::size_t index = 0; index < fields.size(); ++index) found[index] = fields[index];
    ASSERT_EQ(found, expected) << line;
  }
}

}  // namespace
}  // namespace tarn::ingest
