#include "base/time.h"

#include <gtest/gtest.h>
#include <rapidcheck.h>

namespace tarn {
namespace {

std::string Read(std::string_view text) {
  const auto time = ParseTime(text);
  return time ? FormatTime(time->micros) + (time->exact ? "" : " inexact") : "refused";
}

TEST(ParseTime, EverySpellingOfOneInstantAgrees) {
  for (const char* text :
       {"2026-01-02T03:04:05Z", "2026-01-02 03:04:05", "2026/1/2 3:04:05", "2026-01-02t03:04:05.000z",
        "2026-01-02T12:34:05+09:30", "2026-01-01T22:04:05-0500", "2026-01-02 04:04:05 +01",
        "2026-01-02 03:04:05 UTC", "1767323045", "1767323045.0", "1767323045000", "1767323045000000",
        "1767323045000000000"}) {
    EXPECT_EQ(Read(text), "2026-01-02T03:04:05Z") << text;
  }
}

TEST(ParseTime, SaysWhenDigitsAreDropped) {
  EXPECT_EQ(Read("2026-01-02T03:04:05.1234560Z"), "2026-01-02T03:04:05.123456Z");
  EXPECT_EQ(Read("2026-01-02T03:04:05.1234567Z"), "2026-01-02T03:04:05.123456Z inexact");
  EXPECT_EQ(Read("1767323045000000001"), "2026-01-02T03:04:05Z inexact");
  EXPECT_EQ(Read("1767323045123.5"), "2026-01-02T03:04:05.123500Z");
}

TEST(ParseTime, RefusesWhatIsAmbiguousOrImpossible) {
  for (const char* text :
       {"", "-", "443", "01/02/2026 03:04:05", "2026-02-30T00:00:00Z", "2026-01-02", "2026-01-02T24:00:00Z",
        "2026-01-02T03:04:05 PST", "2026-01-02 03:04:05 PM", "9999999999999999999", "17673230450000000000",
        "1767323045x", "1.76732E+09", "20260131090000", "202601310900", "9999-12-31T23:59:59-23:00"}) {
    EXPECT_EQ(Read(text), "refused") << text;
  }
}

TEST(ParseTime, ReadsBackWhatIsFormatted) {
  EXPECT_TRUE(rc::check([] {
    const Micros time = *rc::gen::inRange<Micros>(-30'000'000'000'000'000, 250'000'000'000'000'000);
    RC_ASSERT(ParseTime(FormatTime(time)).value_or(ParsedTime{-1, false}).micros == time);
  }));
}

}  // namespace
}  // namespace tarn
