#include "base/text.h"

#include <gtest/gtest.h>

#include "base/limits.h"

namespace tarn {
namespace {

TEST(Sizes, ParseAsPeopleTypeThem) {
  for (const char* text : {"1048576", "1MB", "1 mib", "1M", "1024 KiB", "1.0MB"}) {
    EXPECT_EQ(ParseSize(text), kMiB) << text;
  }
  for (const char* text : {"", "MB", "-1", "1 parsec", "nan", "99999999999 TB"}) {
    EXPECT_EQ(ParseSize(text), std::nullopt) << text;
  }
}

TEST(Sizes, FormatForPeople) {
  EXPECT_EQ(FormatSize(512), "512 B");
  EXPECT_EQ(FormatSize(16 * kMiB), "16 MiB");
  EXPECT_EQ(FormatSize(1536 * kMiB), "1.5 GiB");
  EXPECT_EQ(FormatCount(1234567), "1,234,567");
}

}  // namespace
}  // namespace tarn
