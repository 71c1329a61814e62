#include <fmt/format.h>
#include <gmock/gmock.h>

#include <random>

#include "test_lake.h"

namespace tarn::testing {
namespace {

using ::testing::Contains;
using ::testing::HasSubstr;

// Ten rows an hour from 2026-01-01 12:00 on, across midnight. Most columns rise with the hour, and each
// has hours that are all NULL and hours that are partly so.
std::string Events(int first_hour, int end_hour) {
  return fmt::format(R"(
    SELECT timestamptz '2026-01-01 12:00:00' + to_minutes(i * 6) AS ts, i AS id,
      CASE WHEN h <> 3 THEN {{
        ip: CASE WHEN h <> 4 AND i <> 55 THEN printf('10.0.%02d.%d', h, i % 10) END,
        port: (h * 100 + i % 3)::INT,
        owner: CASE WHEN h <> 6 THEN {{name: ['ana', 'Bo', 'cé', '', 'd_%'][1 + h % 5], admin: h = 7}} END}} END AS src,
      CASE WHEN h = 8 OR i = 91 THEN 'nan'::DOUBLE WHEN h <> 2 THEN (h - 5) / 2 END::DOUBLE AS score,
      ((h - 3) * 1.25)::DECIMAL(9, 2) AS cost, DATE '2026-01-01' + h::INT AS due, [h, i] AS tags
    FROM (SELECT range AS i, range // 10 AS h FROM range({}, {})))",
                     first_hour * 10, end_hour * 10);
}

class Pruning : public ::testing::Test {
 protected:
  Pruning() {
    lake.Append("t", Events(0, 12));
    lake.Append("t", Events(12, 24));
  }

  std::int64_t FilesFor(const std::string& condition) {
    lake.ExpectOracleAgrees("SELECT id FROM t WHERE " + condition);
    return lake.stats.files_scanned;
  }

  TestLake lake;
};

TEST_F(Pruning, OpensOnlyTheFilesThatCanMatch) {
  const std::vector<std::pair<std::string, int>> cases = {
      {"true", 24},
      {"ts BETWEEN timestamp '2026-01-01 14:00:00' AND timestamp '2026-01-01 15:59:59'", 2},
      {"ts BETWEEN timestamp '2026-01-01 14:00:00' AND timestamp '2026-01-01 16:00:00'", 3},
      {"ts >= '2026-01-01 14:00:00' AND ts < '2026-01-01T16:00:00Z'", 2},
      {"ts < timestamptz '2026-01-01 22:00:00+09'", 1},
      {"timestamp '2026-01-01 13:00:00' > ts", 1},
      {"ts >= DATE '2026-01-02'", 12},
      {"ts::DATE = '2026-01-01'", 12},
      {"ts::DATE IN ('2026-01-02', '2027-01-01')", 12},
      {"ts::TIMESTAMP < '2026-01-01 13:00:00'", 1},
      {"date_trunc('hour', ts) = '2026-01-01 13:00:00'", 1},
      {"date_trunc('day', ts) = DATE '2026-01-01'", 12},
      {"ts > now() + INTERVAL 500 YEAR", 0},
      {"NOT (ts >= '2026-01-01 13:00:00' AND id < 230)", 2},
      {"src.ip = '10.0.09.1'", 1},
      {"SRC.IP IN ('10.0.09.1', '10.0.20.1', NULL)", 2},
      {"src['ip'] = '10.0.09.1' OR id = 200", 2},
      {"src.ip LIKE '10.0.1%'", 10},
      {"src.ip LIKE '10.0.2_.%1'", 4},
      {"starts_with(src.ip, '10.0.23')", 1},
      {"src.ip IS NULL", 3},
      {"src.ip IS NOT NULL", 22},
      {"src.port > 2200::BIGINT", 2},
      {"src.owner.admin", 1},
      {"src.owner.name = 'cé'", 5},
      {"score > 100", 2},
      {"cost < -2", 2},
      {"due = '2026-01-05'", 1},
  };
  for (const auto& [condition, files] : cases) EXPECT_EQ(FilesFor(condition), files) << condition;
  EXPECT_EQ(lake.stats.files_total, 24);
}

TEST_F(Pruning, AJoinSkipsFilesOutsideItsOtherSide) {
  lake.ExpectOracleAgrees("SELECT id FROM t WHERE id IN (SELECT range * 100 + 5 FROM range(2))");
  EXPECT_EQ(lake.stats.files_scanned, 2);
  lake.ExpectOracleAgrees("SELECT id FROM t ANTI JOIN range(20, 30) ON id = range");
  lake.ExpectOracleAgrees("SELECT id, range FROM t LEFT JOIN range(20, 30) ON id = range");
}

TEST_F(Pruning, TheTwoPassesOfTopNMeetTheSameRows) {
  for (const char* condition : {"true", "id BETWEEN 50 AND 200", "src.ip LIKE '10.0.1%'",
                                "id IN (31, 32, 33, 201)", "id % 7 = 0", "src.port <> 5 AND id > 100"}) {
    lake.ExpectOracleAgrees(fmt::format("FROM t WHERE {} ORDER BY ts DESC LIMIT 3", condition));
    lake.ExpectOracleAgrees(fmt::format("FROM t WHERE {} ORDER BY id LIMIT 12 OFFSET 1", condition));
  }
}

TEST_F(Pruning, ExplainShowsWhatIsKeptAndReadsNoData) {
  const Lines plan = lake.Run("EXPLAIN SELECT id FROM t WHERE ts < '2026-01-01 14:00:00'");
  EXPECT_THAT(plan, Contains(HasSubstr("Files: 2 of 24")));
  EXPECT_THAT(plan, Contains(HasSubstr("Manifests: 1 of 2")));
  EXPECT_EQ(lake.stats.bytes_scanned, 0);
  EXPECT_THAT(lake.Run("EXPLAIN ANALYZE SELECT id FROM t WHERE id < 5"),
              Contains(HasSubstr("Files: 1 of 24")));
  EXPECT_GT(lake.stats.bytes_scanned, 0);
}

class RandomConditions {
 public:
  std::string Next(int depth) {
    switch (depth == 0 ? 3 : random_() % 5) {
      case 0:
        return fmt::format("NOT ({})", Next(depth - 1));
      case 1:
      case 2:
        return fmt::format("({} {} {})", Next(depth - 1), Pick({"AND", "OR"}), Next(depth - 1));
      default:
        return Leaf();
    }
  }

 private:
  struct Subject {
    Lines columns;
    Lines values;
  };

  std::string Pick(const Lines& choices) { return choices[random_() % choices.size()]; }

  std::string Leaf() {
    static const std::vector<Subject> kSubjects = {
        {{"ts", "ts::TIMESTAMP", "ts::DATE", "date_trunc('hour', ts)", "date_trunc('day', ts)",
          "(ts + INTERVAL 1 HOUR)"},
         {"timestamp '2026-01-01 15:00:00'", "timestamptz '2026-01-01 23:54:00+02'", "DATE '2026-01-02'",
          "DATE '2026-01-01'", "timestamp '2026-01-02 02:59:59.999999'", "timestamp 'infinity'"}},
        {{"id", "src.port", "(id + 10)", "src.port::BIGINT", "id::DOUBLE", "tags[1]"},
         {"0", "9", "10", "100", "502", "239", "99.5", "-1", "5000000000"}},
        {{"src.ip", "src.owner.name", "lower(src.owner.name)", "(src.owner.name COLLATE NOCASE)",
          "src.port::VARCHAR"},
         {"'10.0.05.0'", "'10.0.11.9'", "'10.0.2'", "'ana'", "'bo'", "'cé'", "'c'", "''", "'d_%'", "'900'"}},
        {{"score", "cost", "TRY_CAST(round(score) AS INT)"}, {"0", "-1.25", "2.5", "2.501", "9"}},
        {{"score"}, {"'nan'::DOUBLE", "'inf'::DOUBLE", "-0.0::DOUBLE", "2"}},
        {{"src.owner.admin"}, {"true", "false"}},
        {{"due"}, {"DATE '2026-01-04'", "timestamp '2026-01-10 01:00:00'"}},
    };
    const Subject& subject = kSubjects[random_() % kSubjects.size()];
    const std::string column = Pick(subject.columns);
    const auto value = [&] { return random_() % 12 == 0 ? "NULL" : Pick(subject.values); };
    switch (random_() % 8) {
      case 0:
        return fmt::format("{} IS {}NULL", Pick({column, column, "src", "src.owner"}), Pick({"", "NOT "}));
      case 1:
        return fmt::format("{} {}IN ({}, {})", column, Pick({"", "NOT "}), value(), value());
      case 2:
        return fmt::format("{} {}BETWEEN {} AND {}", column, Pick({"", "NOT "}), value(), value());
      case 3:
        return fmt::format(
            "{} {} {}", Pick({"src.ip", "src.owner.name"}), Pick({"LIKE", "NOT LIKE", "ILIKE"}),
            Pick({"'10.0.1%'", "'10.0.0_.1'", "'b%'", "'cé%'", "'%a'", "'d!_%' ESCAPE '!'", "''"}));
      case 4:
        return fmt::format("({} {} {})", value(),
                           Pick({"<", ">=", "IS DISTINCT FROM", "IS NOT DISTINCT FROM"}), column);
      default:
        return fmt::format("{} {} {}", column, Pick({"=", "<>", "<", "<=", ">", ">="}), value());
    }
  }

  // NOLINTNEXTLINE(bugprone-random-generator-seed): a failure must repeat.
  std::mt19937 random_{1};
};

TEST_F(Pruning, NeverChangesAnAnswer) {
  RandomConditions conditions;
  int pruned = 0;
  for (int i = 0; i < 300; ++i) {
    const std::string condition = conditions.Next(i % 4);
    // A FILTER clause is never pushed into a scan, not even into the oracle's.
    const Lines expected =
        lake.RunOnOracle(fmt::format("SELECT list(id ORDER BY id) FILTER ({})::VARCHAR FROM t", condition));
    EXPECT_EQ(lake.Run("SELECT list(id ORDER BY id)::VARCHAR FROM t WHERE " + condition), expected)
        << condition;
    pruned += lake.stats.files_scanned > 0 && lake.stats.files_scanned < 24 ? 1 : 0;
  }
  EXPECT_GT(pruned, 75);
}

}  // namespace
}  // namespace tarn::testing
