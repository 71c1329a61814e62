#include <fmt/format.h>
#include <gmock/gmock.h>

#include <thread>

#include "query/script.h"
#include "support/errors.h"
#include "test_lake.h"

namespace tarn::testing {
namespace {

constexpr const char* kThreeRows = "SELECT timestamptz '2026-01-01' AS ts, range AS n FROM range(3)";
constexpr const char* kEndless = "SELECT range FROM range(1000000000000000)";

struct CallbackSink final : LineSink {
  explicit CallbackSink(std::function<void()> callback) : on_row(std::move(callback)) {}
  void Row(const query::Value& row) override {
    LineSink::Row(row);
    on_row();
  }
  std::function<void()> on_row;
};

TEST(Session, AStatementKeepsItsSnapshotAndTheNextGetsANewOne) {
  TestLake lake({.threads = 1});
  lake.Append("t", kThreeRows);
  bool appended = false;
  CallbackSink sink([&] {
    if (!std::exchange(appended, true)) lake.Append("t", kThreeRows);
  });
  // The rows in between outgrow every buffer, so the second count starts only after the append.
  lake.session().Run(
      "SELECT count(*) FROM t UNION ALL SELECT 0 FROM range(500000) UNION ALL SELECT count(n) FROM logs.T;"
      "SELECT count(*) FROM t",
      sink);
  std::erase(sink.lines, "0");
  EXPECT_EQ(sink.lines, (Lines{"3", "3", "6"}));
}

TEST(Session, RowsStreamAndASinkCanStopThem) {
  TestLake lake;
  CallbackSink sink([] { throw Error(ErrorCode::kStorage, "enough"); });
  EXPECT_THAT([&] { lake.session().Run(kEndless, sink); }, Fails(ErrorCode::kStorage, "enough"));
  EXPECT_EQ(lake.Run("SELECT 1"), Lines{"1"});
}

TEST(Session, CancellingStopsTheQueryAndLeavesTheSessionUsable) {
  TestLake lake;
  for (const std::string& slow : {fmt::format("SELECT sum(range) FROM ({})", kEndless),
                                  fmt::format("{} WHERE range % 10000 = 0", kEndless)}) {
    CancelToken cancel;
    std::jthread canceller;
    CallbackSink sink([&] {
      if (canceller.joinable()) return;
      canceller = std::jthread([&] {
        std::this_thread::sleep_for(std::chrono::milliseconds(50));
        cancel.Cancel();
      });
    });
    EXPECT_THAT([&] { lake.session().Run("SELECT 1; " + slow, sink, &cancel); },
                Fails(ErrorCode::kCancelled));
    EXPECT_EQ(lake.Run("DESCRIBE SELECT 1 AS x"), Lines{"x | INTEGER"});
  }
}

TEST(Session, AFailureLateInAStreamIsNotTakenForItsEnd) {
  TestLake lake;
  EXPECT_THAT(
      [&] { lake.Run("SELECT CASE WHEN range = 900000 THEN error('late') END::TEXT FROM range(1000000)"); },
      Fails(ErrorCode::kQueryFailed, "late"));
}

TEST(Session, AWorkersFailureIsNotTakenForACancellation) {
  TestLake lake({.threads = 2});
  for (int late = 100'000; late < 200'000; late += 10'000) {
    // A slow reader leaves the failure to the other thread.
    CallbackSink sink([rows = 0]() mutable {
      if (++rows % 2048 == 0) std::this_thread::sleep_for(std::chrono::milliseconds(1));
    });
    const std::string query = "SELECT CASE WHEN range = " + std::to_string(late) +
                              " THEN error('late') END::TEXT FROM range(1000000)";
    try {
      lake.session().Run(query, sink);
      ADD_FAILURE() << "the query succeeded";
    } catch (const Error& error) {
      EXPECT_STREQ(error.what(), "late");
    }
  }
}

TEST(Session, ALargeSortSpillsToTheScratchFolder) {
  TestLake lake({.memory = 48 * kMiB, .threads = 1});
  std::uintmax_t spilled = 0;
  CallbackSink sink([&] {
    for (const auto& entry : std::filesystem::recursive_directory_iterator(lake.folder() / "tmp")) {
      if (entry.is_regular_file()) spilled += entry.file_size();
    }
    throw Error(ErrorCode::kCancelled, "seen enough");
  });
  EXPECT_THAT([&] { lake.session().Run("SELECT range, hash(range) FROM range(4000000) ORDER BY 2", sink); },
              Fails(ErrorCode::kCancelled));
  EXPECT_GT(spilled, 0U);
  EXPECT_THAT([&] { lake.Run("SELECT len(list(range)) FROM range(50000000)"); },
              Fails(ErrorCode::kLimitExceeded, "memory"));
}

TEST(Session, RefusesTextThatItCannotRunWhole) {
  TestLake lake({.limits = {.sql_size = 32}});
  EXPECT_EQ(lake.Run(fmt::format("{:32}", "SELECT 1")), Lines{"1"});
  EXPECT_THAT([&] { lake.Run(fmt::format("{:33}", "SELECT 1")); }, Fails(ErrorCode::kLimitExceeded, "32 B"));
  EXPECT_THAT([&] { lake.Run(std::string("SELECT 1\0 WHERE false", 21)); },
              Fails(ErrorCode::kInvalidSql, "NUL"));
  EXPECT_THAT([&] { lake.Run("SELECT '\xFF'"); }, Fails(ErrorCode::kInvalidSql, "UTF-8"));
  EXPECT_EQ(lake.Run("\xEF\xBB\xBFSELECT 1"), Lines{"1"});
}

TEST(Session, EveryTableFunctionThatTakesAPathIsRefused) {
  TestLake lake;
  lake.Append("t", kThreeRows);
  const Lines functions = lake.RunOnOracle(
      "SELECT DISTINCT function_name FROM duckdb_functions() WHERE function_type = 'table' AND "
      "parameter_types[1] = 'VARCHAR' AND regexp_matches(function_name, 'read_|parquet|csv|glob|query')"
      "AND parameters[1] = 'col0' AND NOT list_contains(parameters, 'col2')");
  ASSERT_GT(functions.size(), 15U);
  for (const std::string& function : functions) {
    EXPECT_THAT([&] { lake.Run(fmt::format("FROM {}('{}')", function, lake.DataFiles()[0])); },
                Fails(ErrorCode::kPermissionDenied, function));
  }
}

TEST(Session, ExportsWhatAnotherReaderReadsBack) {
  TestLake lake;
  lake.Append("t",
              "SELECT timestamptz '2026-01-01' + to_hours(range) AS ts, {a: [range], b: '\\xFF'::BLOB} AS s "
              "FROM range(3)");
  const std::string file = lake.folder() / "out.parquet";
  std::ofstream stream(file);
  const auto write = [&](std::string_view bytes) { stream << bytes << std::flush; };
  EXPECT_EQ(lake.session().ExportParquet("USE logs; FROM t", write).files_scanned, 3);
  EXPECT_EQ(lake.RunOnOracle(fmt::format("FROM '{}'", file)), lake.RunOnOracle("FROM t"));

  for (const char* sql : {"", "SELECT 1; SELECT 2", "EXPLAIN SELECT 1"}) {
    EXPECT_THAT([&] { lake.session().ExportParquet(sql, write); }, Fails(ErrorCode::kUsage)) << sql;
  }
  const auto fail = [](std::string_view) { throw Error(ErrorCode::kStorage, "disk full"); };
  EXPECT_THAT([&] { lake.session().ExportParquet("FROM t", fail); }, Fails(ErrorCode::kStorage, "disk full"));
}

TEST(Script, SplitsOnlyAtRealSemicolons) {
  const auto statements = query::SplitScript(";SELECT ';', $$;$$ AS \";\" /* ; */;;\n-- é;\n\nSELECT 2 -- ;");
  ASSERT_EQ(statements.size(), 2U);
  EXPECT_EQ(statements[0].sql, "SELECT ';', $$;$$ AS \";\" /* ; */");
  EXPECT_EQ(statements[1].sql, "SELECT 2 -- ;");
  EXPECT_EQ(statements[1].line, 4);
}

TEST(Script, IsCompleteAfterItsLastSemicolon) {
  for (const char* text : {"", "-- note\n", "SELECT 1;\n", "SELECT 1; -- done"})
    EXPECT_TRUE(query::IsComplete(text)) << text;
  for (const char* text : {"SELECT 1", "SELECT ';", "SELECT 1; '", "SELECT 1; /* ;", "SELECT 1 -- ;", "'"}) {
    EXPECT_FALSE(query::IsComplete(text)) << text;
  }
}

}  // namespace
}  // namespace tarn::testing
