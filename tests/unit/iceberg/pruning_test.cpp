#include "iceberg/pruning.h"

#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include <cmath>
#include <limits>
#include <map>

#include "support/test_table.h"

namespace tarn::iceberg {
namespace {

using namespace std::string_literals;
using Op = Predicate::Op;
using ::testing::ElementsAre;
using testing::HourFile;
using testing::PlannedFiles;
using testing::TestTable;

constexpr int kTs = 1, kScore = 2, kIp = 5, kTag = 6;
constexpr double kNan = std::numeric_limits<double>::quiet_NaN();

Predicate Between(Micros from, Op up_to, Micros to) {
  return {.op = Op::kAnd, .children = {{Op::kGreaterEqual, kTs, {from}}, {up_to, kTs, {to}}}};
}

TEST(PruningTest, ATimeRangePrunesManifestsPartitionsAndFiles) {
  TestTable table;
  std::vector<DataFile> files(2000);
  for (int hour = 0; hour < 2000; ++hour) files[hour] = HourFile(std::to_string(hour), hour);
  files[702].metrics.clear();  // Only its partition can rule it out.
  table.Append(files);
  const auto planned = [&](const Predicate& filter) {
    return PlannedFiles(*table.store, table.version.metadata, filter);
  };
  const Micros start = 700 * kMicrosPerHour;
  const Predicate two_hours = Between(start, Op::kLess, start + (2 * kMicrosPerHour));

  EXPECT_THAT(planned(two_hours), ElementsAre("700", "701"));
  EXPECT_THAT(planned(Between(start + kMicrosPerHour - 1, Op::kLessEqual, start + (2 * kMicrosPerHour))),
              ElementsAre("701", "702"));
  const std::int64_t reads_before = table.store->counts().read_requests;
  const ScanPlan plan = table.Plan(two_hours);
  EXPECT_EQ(table.store->counts().read_requests - reads_before, 2);
  EXPECT_EQ(plan.files_total, 2000);
  EXPECT_EQ(plan.manifests_total, 4);
  EXPECT_EQ(plan.manifests_read, 1);
}

TEST(PruningTest, MetricsRuleOutWhatTheyCan) {
  const TableMetadata table = NewTableMetadata("/t", testing::EventSchema(), {}, {});
  const auto kept = [&](const ColumnMetrics& metrics, Op op, std::vector<Literal> values = {}) {
    const Predicate filter{op, metrics.field_id, std::move(values)};
    return Pruner(table, filter).MightMatch(DataFile{.record_count = 10, .metrics = {metrics}});
  };
  const ColumnMetrics text{kIp, {}, 10, 0, {}, "10.1", "10.4"};
  EXPECT_TRUE(kept(text, Op::kEqual, {"10.3.9.9"s}));
  EXPECT_FALSE(kept(text, Op::kIn, {"10.0.0.1"s, "10.4.0.1"s}));
  EXPECT_TRUE(kept(text, Op::kStartsWith, {"10."s}));
  EXPECT_FALSE(kept(text, Op::kStartsWith, {"10.0"s}));
  EXPECT_FALSE(kept(text, Op::kStartsWith, {"11"s}));
  EXPECT_FALSE(kept(text, Op::kIsNull));
  EXPECT_FALSE(kept({kIp, {}, 10, 0, {}, "a", "a"}, Op::kNotEqual, {"a"s}));
  EXPECT_FALSE(kept({kIp, {}, 10, 10}, Op::kNotNull));
  EXPECT_FALSE(kept({kIp, {}, 10, 10}, Op::kNotEqual, {"a"s}));
  EXPECT_TRUE(kept({kIp, {}, 4, 0}, Op::kIsNull)) << "six rows have no struct";
  EXPECT_TRUE(kept({kIp}, Op::kIsNull));
  EXPECT_TRUE(kept({kTag, {}, 10, 0, {}, "a", "a"}, Op::kEqual, {"b"s})) << "a list has no single value";

  const std::string one = SerializeLiteral(1.0, {TypeId::kDouble});
  EXPECT_FALSE(kept({kScore, {}, 10, 0, 0, one, one}, Op::kGreater, {5.0}));
  EXPECT_TRUE(kept({kScore, {}, 10, 0, {}, one, one}, Op::kGreater, {5.0})) << "it may hold NaN";
  EXPECT_FALSE(kept({kScore, {}, 10, 0, 2, one, one}, Op::kLess, {0.0}));
  EXPECT_TRUE(
      kept({kScore, {}, 10, 0, 2, SerializeLiteral(kNan, {TypeId::kDouble}), one}, Op::kEqual, {5.0}));
}

// A model: rows of four columns, and SQL's meaning of a filter on them.

using Row = std::map<int, Literal>;

Schema ModelSchema() {
  return {.fields = {{1, "ts", {TypeId::kTimestampTz}},
                     {2, "real", {TypeId::kDouble}},
                     {3, "text"},
                     {4, "n", {TypeId::kInt}}}};
}

template <typename T>
T Pick(const std::vector<T>& choices) {
  return choices[*rc::gen::resize(100, rc::gen::inRange<std::size_t>(0, choices.size()))];
}
bool Chance(int one_in) { return *rc::gen::resize(100, rc::gen::inRange(0, one_in)) == 0; }

Literal AnyValue(int field_id) {
  if (field_id == 1) {
    return (Pick<Micros>({-8760, -24, -1, 0, 1, 2, 24, 744, 8760}) * kMicrosPerHour) +
           Pick<Micros>({-1, 0, 1});
  }
  if (field_id == 2) return Pick<double>({-1.5, -0.0, 0.0, 2, std::numeric_limits<double>::infinity(), kNan});
  if (field_id == 3) return Pick<std::string>({"", "a", "ab", "abc", "abd", "ac", "b", "é", "éa", "éab"});
  return Pick<std::int64_t>({-11, -10, -9, -1, 0, 1, 9, 10, 11});
}

int Order(const Literal& a, const Literal& b) {
  if (IsNan(a) || IsNan(b)) return int{IsNan(a)} - int{IsNan(b)};
  return int{a > b} - int{a < b};
}

bool Matches(const Predicate& filter, const Row& row) {
  const auto child_matches = [&](const Predicate& child) { return Matches(child, row); };
  if (filter.op == Op::kAnd) return std::ranges::all_of(filter.children, child_matches);
  if (filter.op == Op::kOr) return std::ranges::any_of(filter.children, child_matches);
  const Literal& cell = row.at(filter.field_id);
  if (IsNull(cell) || filter.op == Op::kIsNull) return IsNull(cell) && filter.op == Op::kIsNull;
  if (filter.op == Op::kNotNull) return true;
  return std::ranges::any_of(filter.values, [&](const Literal& value) {
    const int order = Order(cell, value);
    switch (filter.op) {
      case Op::kNotEqual:
        return order != 0;
      case Op::kLess:
        return order < 0;
      case Op::kLessEqual:
        return order <= 0;
      case Op::kGreater:
        return order > 0;
      case Op::kGreaterEqual:
        return order >= 0;
      case Op::kStartsWith:
        return std::get<std::string>(cell).starts_with(std::get<std::string>(value));
      default:
        return order == 0;
    }
  });
}

Predicate AnyFilter(int depth) {
  if (depth > 0 && Chance(3))
    return {.op = Pick<Op>({Op::kAnd, Op::kOr}), .children = {AnyFilter(depth - 1), AnyFilter(depth - 1)}};
  Predicate leaf{Pick<Op>({Op::kIsNull, Op::kNotNull, Op::kEqual, Op::kNotEqual, Op::kLess, Op::kLessEqual,
                           Op::kGreater, Op::kGreaterEqual, Op::kIn, Op::kStartsWith})};
  leaf.field_id = leaf.op == Op::kStartsWith ? 3 : Pick<int>({1, 2, 3, 4});
  if (leaf.op != Op::kIsNull && leaf.op != Op::kNotNull) leaf.values.push_back(AnyValue(leaf.field_id));
  if (leaf.op == Op::kIn) leaf.values.push_back(AnyValue(leaf.field_id));
  return leaf;
}

PartitionSpec AnySpec(int id) {
  const std::vector<std::pair<int, std::string>> choices = {
      {1, "hour"},      {1, "day"},          {1, "month"},     {1, "year"},
      {1, "identity"},  {2, "identity"},     {3, "identity"},  {3, "truncate[2]"},
      {3, "bucket[3]"}, {4, "truncate[10]"}, {4, "bucket[2]"}, {4, "void"}};
  PartitionSpec spec{id};
  for (const int field_id : {1000 + (2 * id), 1001 + (2 * id)}) {
    const auto [source, transform] = Pick(choices);
    spec.fields.push_back({source, field_id, "p" + std::to_string(field_id), Transform::Parse(transform)});
  }
  return spec;
}

/// True metrics, of which a writer may leave out any, and may cut the bounds of text.
ColumnMetrics AnyMetrics(const Field& field, const std::vector<Row>& rows) {
  std::vector<Literal> values(rows.size());
  std::ranges::transform(rows, values.begin(), [&](const Row& row) { return row.at(field.id); });
  const auto nulls = static_cast<std::int64_t>(std::erase_if(values, IsNull));
  const auto nans = static_cast<std::int64_t>(std::erase_if(values, IsNan));
  ColumnMetrics metrics{field.id};
  if (!Chance(6)) metrics.value_count = std::ssize(rows);
  if (!Chance(6)) metrics.null_count = nulls;
  if (!Chance(6) && field.id == 2) metrics.nan_count = nans;
  if (values.empty()) return metrics;
  std::string lower = SerializeLiteral(*std::min_element(values.begin(), values.end()), field.type);
  std::string upper = SerializeLiteral(*std::max_element(values.begin(), values.end()), field.type);
  if (field.id == 3 && Chance(2)) {
    lower = lower.substr(0, 2);
    if (upper.size() > 2) upper = {upper[0], static_cast<char>(upper[1] + 1)};
  }
  if (!Chance(6)) metrics.lower_bound = lower;
  if (!Chance(6)) metrics.upper_bound = upper;
  return metrics;
}

std::vector<DataFile> AnyFiles(const PartitionSpec& spec, std::map<std::string, std::vector<Row>>& contents) {
  const Schema schema = ModelSchema();
  std::map<std::string, DataFile> files;
  const std::string prefix = std::to_string(contents.size()) + "/";
  for (int count = Pick<int>({1, 2, 12}); count > 0; --count) {
    Row row;
    for (const Field& field : schema.fields) row[field.id] = Chance(5) ? Literal() : AnyValue(field.id);
    std::vector<Literal> partition(spec.fields.size());
    std::ranges::transform(spec.fields, partition.begin(), [&](const PartitionField& field) {
      return field.transform.Apply(row[field.source_id], schema.FindById(field.source_id)->type);
    });
    const std::string location = prefix + spec.PathOf(partition, schema);
    files[location] = {.location = location, .spec_id = spec.id, .partition = partition};
    contents[location].push_back(row);
  }
  std::vector<DataFile> result;
  for (auto& [location, file] : files) {
    file.record_count = std::ssize(contents[location]);
    for (const Field& field : schema.fields) {
      if (!Chance(8)) file.metrics.push_back(AnyMetrics(field, contents[location]));
    }
    result.push_back(file);
  }
  return result;
}

RC_GTEST_PROP(PruningTest, NeverDropsAFileThatHoldsAMatch, ()) {
  TestTable table({{"commit.manifest.min-count-to-merge", "2"}}, AnySpec(0), ModelSchema());
  table.version.metadata.specs.push_back(AnySpec(1));
  std::map<std::string, std::vector<Row>> contents;
  for (const int spec_id : {0, 0, 1})
    table.Append(AnyFiles(table.version.metadata.SpecById(spec_id), contents));
  for (int round = 0; round < 20; ++round) {
    const Predicate filter = AnyFilter(2);
    const auto planned = PlannedFiles(*table.store, table.version.metadata, filter);
    for (const auto& [location, rows] : contents) {
      if (std::ranges::none_of(rows, [&](const Row& row) { return Matches(filter, row); })) continue;
      RC_ASSERT(std::ranges::count(planned, location) == 1);
    }
  }
}

TEST(PruningTest, LiteralsAtTheEndsOfTheirRangeKeepEverything) {
  constexpr auto kMin = std::numeric_limits<std::int64_t>::min();
  constexpr auto kMax = std::numeric_limits<std::int64_t>::max();
  for (const char* transform : {"year", "month", "day", "hour", "truncate[10]"}) {
    const Schema schema{.fields = {{1, "c", {transform[0] == 't' ? TypeId::kLong : TypeId::kTimestampTz}}}};
    TestTable table({}, {0, {{1, 1000, "p", Transform::Parse(transform)}}}, schema);
    table.Append({HourFile("a", 0)});
    EXPECT_EQ(table.Plan(Between(kMin, Op::kLessEqual, kMax)).tasks.size(), 1) << transform;
    EXPECT_EQ(table.Plan({Op::kGreater, kTs, {kMax}}).tasks.size(), 0) << transform;
  }
}

}  // namespace
}  // namespace tarn::iceberg
