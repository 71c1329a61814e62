#include <gmock/gmock.h>

#include <nlohmann/json.hpp>
#include <sstream>

#include "cli/formats.h"
#include "cli/table_printer.h"
#include "cli/terminal.h"
#include "lake/lake.h"
#include "support/temp_dir.h"

namespace tarn::cli {
namespace {

using ::testing::EndsWith;
using ::testing::HasSubstr;

class Printing : public ::testing::Test {
 protected:
  Printing() { UseUtf8(); }

  std::string Print(Format format, const std::string& sql) {
    return Capture([&](Output& out) { session_.Run(sql, *MakePrinter(format, out)); });
  }

  std::string OnTerminal(std::size_t width, const std::string& sql) {
    return Capture([&](Output& out) {
      TablePrinter printer(out, [&] { return width; });
      session_.Run(sql, printer);
    });
  }

 private:
  std::string Capture(const std::function<void(Output&)>& print) {
    Output out(dir_.path() / "out");
    print(out);
    out.Commit();
    std::stringstream text;
    text << std::ifstream(dir_.path() / "out").rdbuf();
    return text.str();
  }

  testing::TempDir dir_;
  Lake lake_{dir_.path() / "lake"};
  query::Session session_ = lake_.NewSession();
};

TEST_F(Printing, JsonKeepsEachTypeAndStaysValid) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"NULL", "null"},
      {"true", "true"},
      {"170141183460469231731687303715884105727", "170141183460469231731687303715884105727"},
      {"[-0.5::DECIMAL(1, 1), 0.5::DECIMAL(1, 1)]", "[-0.5,0.5]"},
      {"[1e300, 'nan', '-nan', 'inf', '-inf']::DOUBLE[]", R"([1e+300,"NaN","NaN","Infinity","-Infinity"])"},
      {"timestamptz '2026-01-01 09:00:00.25+09'", R"("2026-01-01T00:00:00.25Z")"},
      {"'2026-01-01 00:00:00.123456789'::TIMESTAMP_NS", R"("2026-01-01T00:00:00.123456789Z")"},
      {"timestamp 'infinity'", R"("infinity")"},
      {"DATE '2026-01-01'", R"("2026-01-01")"},
      {R"('a"\x5C\x00\xFF'::BLOB)", R"("a\"\\x5C\\x00\\xFF")"},
      {"'é\"\\' || chr(0) || chr(10) || chr(155) || chr(8238)", R"("é\"\\\u0000\n\u009b\u202e")"},
      {"{a: {b: NULL}, c: [{d: 1}, NULL], e: []}", R"({"a":{"b":null},"c":[{"d":1},null],"e":[]})"},
      {"MAP {1: [2]}", R"({"1":[2]})"},
      {"[[1, 2], [3, 4]]::INT[2][2]", "[[1,2],[3,4]]"},
      {"('{\"a\":' || chr(10) || '[1]}')::JSON", R"({"a":[1]})"},
      {"'[NaN]'::JSON", R"("[NaN]")"},
      {"'{\"a\":1}'", R"("{\"a\":1}")"},
  };
  for (const auto& [expression, json] : cases) {
    const std::string line = Print(Format::kJsonLines, "SELECT " + expression + " AS v");
    EXPECT_EQ(line, "{\"v\":" + json + "}\n");
    EXPECT_TRUE(nlohmann::json::accept(line)) << line;
  }
  EXPECT_EQ(Print(Format::kJson, "SELECT 1 AS a, 2 AS a FROM range(2)"),
            "[\n{\"a\":1,\"a_1\":2},\n{\"a\":1,\"a_1\":2}\n]\n");
  EXPECT_EQ(Print(Format::kJson, "SELECT 1 WHERE false"), "[]\n");
}

TEST_F(Printing, NestedValuesAgreeWithDuckDbsOwnJsonAcrossBatches) {
  const auto rows = nlohmann::json::parse(Print(Format::kJson, R"(
      SELECT v, to_json(v) AS expected FROM (
        SELECT CASE WHEN range % 5 > 0 THEN {n: range, c: 'k', l: [{s: x::TEXT, m: range(x)} FOR x IN range(range % 4)]} END AS v
        FROM range(7000)) WHERE v.n IS NULL OR v.n % 3 > 0)"));
  ASSERT_GT(rows.size(), 4096U);
  for (const auto& row : rows) ASSERT_EQ(row["v"], row["expected"]);
}

TEST_F(Printing, CsvQuotesAndKeepsFormulasText) {
  EXPECT_EQ(Print(Format::kCsv,
                  "SELECT 'a,\"b\"' AS \"x y\", NULL AS n, '' AS e, 'l' || chr(10) AS l, {k: [1]} AS s"),
            "x y,n,e,l,s\n\"a,\"\"b\"\"\",,\"\",\"l\n\",\"{\"\"k\"\":[1]}\"\n");
  EXPECT_EQ(Print(Format::kCsv,
                  "SELECT unnest(['=1+1', '+1', '@a', '-1+1', ' =a', chr(9) || 'a', '-', '-1.5', 'a;=b', "
                  "NULL]) AS \"=h\""),
            "'=h\n'=1+1\n'+1\n'@a\n'-1+1\n' =a\n\"'\ta\"\n-\n-1.5\n\"a;=b\"\n\"\"\n");
  EXPECT_EQ(Print(Format::kCsv, "SELECT -1e-20 AS n"), "n\n-1e-20\n");
}

TEST_F(Printing, AGridAlignsWideCharactersAndNumbers) {
  EXPECT_EQ(
      Print(Format::kTable, "FROM (VALUES ('日本語', 1, {a: 1, b: NULL}), ('x', 200, NULL)) t(name, n, s)"),
      "name   |   n | s\n"
      "-------+-----+--------\n"
      "日本語 |   1 | {\"a\":1}\n"
      "x      | 200 | NULL\n"
      "(2 rows)\n");
}

TEST_F(Printing, ATerminalGetsWrappedCellsOrOneFieldALine) {
  EXPECT_EQ(OnTerminal(34, "SELECT repeat('a', 35) AS text, 1 AS n"),
            "text                           | n\n"
            "-------------------------------+--\n"
            "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaa | 1\n"
            "aaaaa                          |  \n"
            "(1 row)\n");
  EXPECT_EQ(
      OnTerminal(20, "SELECT {user: {name: 'mira', uid: NULL}} AS actor, [{id: 7}] AS items, NULL AS none"),
      "-[ row 1 ]---------\n"
      "actor.user.name | mira\n"
      "items[1].id     | 7\n"
      "none            | NULL\n"
      "(1 row)\n");
}

TEST_F(Printing, RowsAfterTheSampleAreNotCutShort) {
  EXPECT_THAT(
      OnTerminal(80,
                 "SELECT CASE WHEN range = 2999 THEN 'a longer value' ELSE 'a' END AS v FROM range(3000)"),
      EndsWith("a\na longer value\n(3,000 rows)\n"));
}

TEST_F(Printing, ControlsInValuesAndNamesAreSpelledOut) {
  const std::string sql =
      "SELECT chr(27) || '[2J' || chr(13) || chr(155) || chr(8238) AS \"\x1B]\", {\"\a\": [chr(27)]} AS s";
  for (const std::string& text : {OnTerminal(200, sql), OnTerminal(10, sql)}) {
    EXPECT_THAT(text, HasSubstr(R"(\x1B[2J\r\u009B\u202E)"));
    EXPECT_TRUE(std::ranges::all_of(text, [](char c) { return c == '\n' || (c >= ' ' && c <= '~'); }))
        << text;
  }
  EXPECT_EQ(Printable("é\x9B\xE2\x80"), "é\\x9B\\xE2\\x80");
}

}  // namespace
}  // namespace tarn::cli
