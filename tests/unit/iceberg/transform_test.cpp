#include <gmock/gmock.h>

#include <limits>

#include "base/time.h"
#include "iceberg/partition_spec.h"
#include "support/errors.h"

namespace tarn::iceberg {
namespace {

using namespace std::string_literals;
using testing::Fails;

Literal Apply(const std::string& transform, const std::string& type, const Literal& value) {
  return Transform::Parse(transform).Apply(value, ParsePrimitiveType(type));
}

Micros At(const std::string& time) { return ParseTime(time).value().micros; }

TEST(TransformTest, BucketsAgreeWithTheHashesInTheSpec) {
  const std::vector<std::tuple<std::string, Literal, std::int32_t>> vectors = {
      {"int", 34L, 2017239379},
      {"long", 34L, 2017239379},
      {"decimal(9,2)", Int128{1420}, -500754589},
      {"date", At("2017-11-16T00:00:00Z") / kMicrosPerDay, -653330422},
      {"time", 81068 * kMicrosPerSecond, -662762989},
      {"timestamp", At("2017-11-16T22:31:08Z"), -2047944441},
      {"timestamptz", At("2017-11-16T14:31:08.000001-08:00"), -1207196810},
      {"string", "iceberg"s, 1210000089},
      {"uuid", "\xF7\x9C\x3E\x09\x67\x7C\x4B\xBD\xA4\x79\x3F\x34\x9C\xB7\x85\xE7"s, 1488055340},
      {"fixed[4]", "\x00\x01\x02\x03"s, -188683207},
      {"binary", "\x00\x01\x02\x03"s, -188683207}};
  for (const auto& [type, value, hash] : vectors) {
    EXPECT_EQ(Apply("bucket[2147483647]", type, value), Literal(std::int64_t{hash & 0x7fffffff})) << type;
  }
  EXPECT_EQ(Apply("bucket[16]", "int", 34L), Literal(3L));
}

TEST(TransformTest, TruncateAgreesWithTheSpec) {
  EXPECT_EQ(Apply("truncate[10]", "int", 1L), Literal(0L));
  EXPECT_EQ(Apply("truncate[10]", "long", -1L), Literal(-10L));
  EXPECT_EQ(Apply("truncate[50]", "decimal(9, 2)", Int128{1065}), Literal(Int128{1050}));
  EXPECT_EQ(Apply("truncate[3]", "string", "iceberg"s), Literal("ice"s));
  EXPECT_EQ(Apply("truncate[2]", "string", "é日本"s), Literal("é日"s));
  EXPECT_EQ(Apply("truncate[3]", "binary", "\x81\x82\x83\x84\x85"s), Literal("\x81\x82\x83"s));
  EXPECT_THAT([] { Apply("truncate[10]", "long", std::numeric_limits<std::int64_t>::min()); },
              Fails(ErrorCode::kLimitExceeded));
}

TEST(TransformTest, TimeCountsFrom1970AndRoundsDown) {
  const Micros time = At("2017-11-16T22:31:08Z");
  EXPECT_EQ(Apply("year", "timestamptz", time), Literal(47L));
  EXPECT_EQ(Apply("month", "timestamptz", time), Literal(574L));
  EXPECT_EQ(Apply("day", "timestamptz", time), Literal(17486L));
  EXPECT_EQ(Apply("hour", "timestamptz", time), Literal(419686L));
  EXPECT_EQ(Apply("month", "date", 17486L), Literal(574L));
  for (const char* unit : {"year", "month", "day", "hour"}) {
    EXPECT_EQ(Apply(unit, "timestamp", -1L), Literal(-1L)) << unit;
    EXPECT_EQ(Apply(unit, "timestamp", {}), Literal()) << unit;
  }
  EXPECT_EQ(Apply("year", "timestamp", std::numeric_limits<Micros>::max()), Literal(294247L - 1970));
}

TEST(TransformTest, KeepsButRefusesWhatItDoesNotKnow) {
  for (const char* name : {"zorder", "bucket[0]", "bucket", "bucket[4]x", "hour[2]"}) {
    EXPECT_EQ(Transform::Parse(name).Name(), name);
    EXPECT_THAT([&] { Apply(name, "long", 1L); }, Fails(ErrorCode::kUnsupported, name));
  }
  EXPECT_THAT([] { Apply("hour", "date", 1L); }, Fails(ErrorCode::kUnsupported));
  EXPECT_EQ(Apply("void", "long", 1L), Literal());
}

TEST(PartitionPathTest, IsReadableAndCannotLeaveItsFolder) {
  const Schema schema{
      .fields = {{1, "ts", {TypeId::kTimestampTz}}, {2, "s"}, {3, "d", {TypeId::kDecimal, 9, 2}}}};
  const auto path = [&](int source, const char* transform, const Literal& value) {
    return PartitionSpec{0, {{source, 1000, "p", Transform::Parse(transform)}}}.PathOf({value}, schema);
  };
  EXPECT_EQ(path(1, "hour", 419686L), "p=2017-11-16-22");
  EXPECT_EQ(path(1, "hour", -1L), "p=1969-12-31-23");
  EXPECT_EQ(path(1, "day", 17486L), "p=2017-11-16");
  EXPECT_EQ(path(1, "month", -1L), "p=1969-12");
  EXPECT_EQ(path(1, "year", {}), "p=null");
  EXPECT_EQ(path(3, "identity", Int128{-5}), "p=-0.05");
  EXPECT_EQ(path(2, "identity", "/../a b"s), "p=%2F..%2Fa%20b");
  EXPECT_LT(path(2, "identity", std::string(999, '/')).size(), 255);
}

TEST(LiteralTest, UsesTheSingleValueForm) {
  const std::vector<std::tuple<std::string, Literal, std::string>> vectors = {
      {"boolean", true, "\x01"},
      {"int", -2L, "\xfe\xff\xff\xff"},
      {"long", 258L, "\x02\x01\0\0\0\0\0\0"s},
      {"float", 1.0, "\0\0\x80\x3f"s},
      {"double", -2.0, "\0\0\0\0\0\0\0\xc0"s},
      {"decimal(9,2)", Int128{0}, "\0"s},
      {"decimal(9,2)", Int128{128}, "\0\x80"s},
      {"decimal(9,2)", Int128{-128}, "\x80"},
      {"decimal(9,2)", Int128{-129}, "\xff\x7f"}};
  for (const auto& [type, value, bytes] : vectors) {
    EXPECT_EQ(SerializeLiteral(value, ParsePrimitiveType(type)), bytes) << type;
    EXPECT_EQ(DeserializeLiteral(bytes, ParsePrimitiveType(type)), value) << type;
  }
  EXPECT_EQ(DeserializeLiteral("\xfe\xff\xff\xff", {TypeId::kLong}), Literal(-2L));
  EXPECT_EQ(DeserializeLiteral("\0\0\x80\x3f"s, {TypeId::kDouble}), Literal(1.0));
  EXPECT_THAT([] { DeserializeLiteral("abc", {TypeId::kLong}); }, Fails(ErrorCode::kCorrupt));
  EXPECT_THAT([] { SerializeLiteral(1L << 31, {TypeId::kInt}); }, Fails(ErrorCode::kLimitExceeded));
}

}  // namespace
}  // namespace tarn::iceberg
