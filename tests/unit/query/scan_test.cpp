#include <fmt/format.h>
#include <gmock/gmock.h>

#include "support/errors.h"
#include "test_lake.h"

namespace tarn::testing {
namespace {

using iceberg::TypeId;

constexpr const char* kTime = "timestamptz '2026-01-01' + to_minutes(range * 20) AS ts";

TEST(Scan, TwoTablesOfOneSchemaAreNotConfused) {
  TestLake lake;
  lake.Append("a", fmt::format("SELECT {}, range AS n FROM range(6)", kTime));
  lake.Append("b", fmt::format("SELECT {}, range + 100 AS n FROM range(6)", kTime));
  EXPECT_EQ(lake.Run("SELECT (SELECT sum(n) FROM a), (SELECT sum(n) FROM b)"), Lines{"15 | 615"});
  for (const char* select : {
           "SELECT sum(n) FROM a UNION ALL SELECT sum(n) FROM b",
           "SELECT max(n) FROM a WHERE ts < '2026-01-01 01:00:00' UNION ALL SELECT max(n) FROM a",
           "FROM (SELECT sum(n) x FROM a GROUP BY ts), (SELECT sum(n) y FROM b GROUP BY ts)",
           "WITH c AS (FROM a) SELECT n FROM c WHERE n < 2 UNION ALL SELECT n FROM c WHERE n > 4",
           "WITH c AS NOT MATERIALIZED (FROM b) SELECT n FROM c WHERE n < 102 UNION ALL SELECT n FROM c",
           "SELECT n, count(*) OVER (PARTITION BY hour(ts)) FROM a",
           "FROM b QUALIFY row_number() OVER (PARTITION BY hour(ts) ORDER BY n DESC) = 1",
           "SELECT n, (SELECT max(b.n) FROM b WHERE b.ts < a.ts) FROM a",
           "WITH RECURSIVE r(m) AS (SELECT 0::BIGINT UNION SELECT n + 1 FROM a JOIN r ON n = m) FROM r",
       }) {
    lake.ExpectOracleAgrees(select);
  }
}

TEST(Scan, ReadsOnlyTheLeavesAskedFor) {
  TestLake lake;
  lake.Append("t",
              "SELECT timestamptz '2026-01-01' AS ts, {small: range % 7, inner_part: {tiny: range % 3, "
              "big: sha256(range::VARCHAR)}} AS s FROM range(20000)");
  lake.Run("SELECT max(s.inner_part.big) FROM t");
  const std::int64_t big = lake.stats.bytes_scanned;
  EXPECT_GT(big, 20000 * 32);
  for (const char* sql : {
           "SELECT max(s.small) FROM t",
           "SELECT s.inner_part.tiny, count(*) FROM t WHERE s.small = 3 GROUP BY 1",
           "SELECT count(*) FROM t WHERE s.small + s.inner_part.tiny = 3",
           "SELECT count(*) FROM t WHERE s.small = 1 OR s.inner_part.tiny = 2",
           "SELECT count(*) FROM t WHERE s.small IN (1, 5) AND s.inner_part.tiny IS NOT NULL",
           "WITH c AS (FROM t) SELECT max(s.small) FROM c",
           "SELECT s.small FROM t ORDER BY s.inner_part.tiny LIMIT 5",
           "SELECT count(*) FROM t JOIN range(3) ON s.small = range",
           "SELECT count(*) FROM t",
       }) {
    lake.Run(sql);
    EXPECT_GT(lake.stats.bytes_scanned, 0) << sql;
    EXPECT_LT(lake.stats.bytes_scanned, big / 10) << sql;
  }
}

TEST(Scan, ColumnsFollowTheirFieldIdsAndAreNullInOlderFiles) {
  TestLake lake;
  lake.Append(
      "t", fmt::format(
               "SELECT {}, range::INT AS old_name, CASE WHEN range <> 2 THEN {{a: range, deep: {{b: 'x'}}}} "
               "END AS s, [{{k: range}}] AS items FROM range(6)",
               kTime));
  lake.Evolve(
      "t",
      [](iceberg::Schema& schema) {
        schema.fields[1].name = "n";
        schema.fields[1].type.id = TypeId::kLong;
        auto& s = schema.fields[2].type.fields;
        s[1].type.fields.push_back({.id = 100, .name = "c"});
        s.push_back({.id = 101, .name = "added", .type = {TypeId::kLong}});
        schema.fields[3].type.fields[0].type.fields.push_back({.id = 102, .name = "v"});
        schema.fields.push_back({.id = 103, .name = "old_name"});
        schema.fields.push_back(
            {.id = 104, .name = "u", .type = {.id = TypeId::kStruct, .fields = {{.id = 105, .name = "w"}}}});
      },
      "CREATE OR REPLACE TABLE t AS SELECT ts, old_name::BIGINT AS n, "
      "s::STRUCT(a BIGINT, deep STRUCT(b TEXT, c TEXT), added BIGINT) AS s, "
      "items::STRUCT(k BIGINT, v TEXT)[] AS items, NULL::TEXT AS old_name, NULL::STRUCT(w TEXT) AS u FROM t");
  lake.Append(
      "t", fmt::format("SELECT {}, range AS n, {{a: range, deep: {{b: 'y', c: 'z'}}, added: range}} AS s, "
                       "[{{k: range, v: 'v'}}] AS items, 'new' AS old_name, {{w: 'w'}} AS u FROM range(4, 9)",
                       kTime));

  lake.ExpectOracleAgrees("FROM t");
  for (const char* column : {"n", "s.a", "s.added", "s.deep.c", "s.deep", "old_name", "u.w", "items[1].v"}) {
    lake.ExpectOracleAgrees(fmt::format("SELECT {} FROM t", column));
    lake.ExpectOracleAgrees(fmt::format("SELECT n FROM t WHERE {} IS NULL", column));
    lake.ExpectOracleAgrees(fmt::format("SELECT n, s.a FROM t WHERE {} IS NOT NULL", column));
    lake.ExpectOracleAgrees(
        fmt::format("SELECT n FROM t WHERE {0} IN (SELECT {0} FROM t WHERE n % 5 = 0)", column));
    lake.ExpectOracleAgrees(fmt::format("FROM t ORDER BY {} NULLS FIRST, n, old_name LIMIT 7", column));
  }
  for (const char* condition :
       {"n = 4", "s.a > 3", "s.added = 5", "s.deep.c = 'z' AND s.a < 6", "old_name = 'new'", "u.w <> 'w'",
        "coalesce(s.added, 0) = 0", "s IS NULL", "u.w LIKE 'w%'"}) {
    lake.ExpectOracleAgrees(fmt::format("SELECT n, s.deep.b FROM t WHERE {}", condition));
  }
}

TEST(Scan, AnEmptyTableHasColumnsAndNoRows) {
  TestLake lake;
  lake.Append("t", fmt::format("SELECT {}, range AS n FROM range(0)", kTime));
  EXPECT_EQ(lake.Run("SELECT count(*), max(n) FROM t WHERE n > 1"), Lines{"0 | NULL"});
  EXPECT_EQ(lake.Run("FROM t ORDER BY ts LIMIT 1"), Lines{});
}

TEST(Scan, ALostOrDamagedFileFailsTheQueryByName) {
  TestLake lake;
  lake.Append("t", fmt::format("SELECT {}, range AS n FROM range(9)", kTime));
  const std::vector<std::string> files = lake.DataFiles();
  std::filesystem::remove(files[0]);
  std::filesystem::resize_file(files[1], 100);
  EXPECT_THAT([&] { lake.Run("FROM t WHERE n < 3"); }, Fails(ErrorCode::kNotFound, files[0]));
  EXPECT_THAT([&] { lake.Run("FROM t WHERE n = 4"); }, Fails(ErrorCode::kStorage, files[1]));
  EXPECT_EQ(lake.Run("SELECT n FROM t WHERE n = 7"), Lines{"7"});
}

TEST(Scan, AFileWithoutFieldIdsIsRefusedRatherThanReadAsNulls) {
  TestLake lake;
  lake.Append("t", fmt::format("SELECT {}, range AS n FROM range(2)", kTime));
  const std::string file = lake.DataFiles()[0];
  const std::size_t size = std::filesystem::file_size(file);
  lake.RunOnOracle(fmt::format("COPY t TO '{}'", file));
  // Padded to the size that the manifest gives.
  std::stringstream bytes;
  bytes << std::ifstream(file).rdbuf();
  std::ofstream(file) << std::string(size - bytes.str().size(), ' ') << bytes.str();
  EXPECT_THAT([&] { lake.Run("FROM t"); }, Fails(ErrorCode::kUnsupported, "no field ids"));
}

}  // namespace
}  // namespace tarn::testing
