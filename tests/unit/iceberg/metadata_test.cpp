#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "iceberg/metadata_json.h"
#include "support/errors.h"
#include "support/test_table.h"

namespace tarn::iceberg {
namespace {

using nlohmann::json;
using testing::EventSchema;
using testing::Fails;

json ForeignTable() {
  return json::parse(R"json({
    "format-version": 2, "table-uuid": "u", "location": "/t", "last-sequence-number": 2, "last-updated-ms": 9,
    "last-column-id": 30, "current-schema-id": 1, "default-spec-id": 0, "last-partition-id": 1004,
    "schemas": [{"type": "struct", "schema-id": 1, "identifier-field-ids": [1], "fields": [
      {"id": 1, "name": "id", "required": true, "type": "fixed[3]", "doc": "key"},
      {"id": 2, "name": "m", "required": false, "type": {"type": "map", "key-id": 3, "key": "string", "value-id": 4,
       "value-required": false,
       "value": {"type": "list", "element-id": 5, "element-required": true, "element": "decimal(9, 2)"}}}]}],
    "partition-specs": [{"spec-id": 0, "fields": [{"source-id": 1, "field-id": 1000, "name": "z", "transform": "zorder"}]}],
    "sort-orders": [{"order-id": 1, "fields": [{"source-id": 1, "direction": "desc"}]}], "default-sort-order-id": 1,
    "properties": {"owner": "é"}, "current-snapshot-id": 9007199254740993,
    "snapshots": [{"snapshot-id": 9007199254740993, "parent-snapshot-id": 1, "sequence-number": 2, "timestamp-ms": 9,
                   "manifest-list": "/l", "summary": {"operation": "append"}, "schema-id": 1, "novel": [1]}],
    "refs": {"main": {"snapshot-id": 9007199254740993, "type": "branch", "min-snapshots-to-keep": 3}},
    "snapshot-log": [{"timestamp-ms": 9, "snapshot-id": 9007199254740993}],
    "metadata-log": [{"timestamp-ms": 8, "metadata-file": "/old"}],
    "statistics": [{"snapshot-id": 9007199254740993, "statistics-path": "/s"}], "novel": {"a": null}})json");
}

TEST(MetadataTest, RoundTripsWhatItDoesNotInterpret) {
  EXPECT_EQ(json::parse(ToJson(ParseTableMetadata(ForeignTable().dump()))), ForeignTable());
}

TEST(MetadataTest, DropsStatisticsWithTheirSnapshot) {
  TableMetadata table = ParseTableMetadata(ForeignTable().dump());
  table.properties["tarn.snapshots.max"] = "1";
  AddSnapshot(table, {.id = 5, .sequence_number = 3, .manifest_list = "/l2"});
  const json written = json::parse(ToJson(table));
  EXPECT_EQ(written["statistics"], json::array());
  EXPECT_EQ(written["refs"]["main"],
            json::parse(R"({"snapshot-id": 5, "type": "branch", "min-snapshots-to-keep": 3})"));
}

TEST(MetadataTest, AnyWrongValueIsAnErrorOfOursOrHarmless) {
  const json leaves = ForeignTable().flatten();
  int refused = 0;
  for (const auto& leaf : leaves.items()) {
    for (json::json_pointer at(leaf.key()); !at.empty(); at = at.parent_pointer()) {
      for (const json& wrong : {json(), json("x"), json(1e30), json(-7), json::array({1}), json::object()}) {
        json table = ForeignTable();
        table[at] = wrong;
        try {
          ToJson(ParseTableMetadata(table.dump()));
        } catch (const Error& error) {
          ASSERT_THAT(error.code(), ::testing::AnyOf(ErrorCode::kCorrupt, ErrorCode::kUnsupported)) << at;
          ++refused;
        }
      }
    }
  }
  EXPECT_GT(refused, 500);
  EXPECT_THAT([] { ParseTableMetadata(std::string(100000, '[') + std::string(100000, ']')); },
              Fails(ErrorCode::kCorrupt, "too deeply"));
}

TEST(MetadataTest, RefusesALaterFormatByName) {
  testing::TestTable table;
  const std::string file = table.dir.Write("v3.json", R"({"format-version": 3})");
  EXPECT_THAT([&] { ReadTableVersion(*table.store, file); },
              Fails(ErrorCode::kUnsupported, file + "': Iceberg format version 3"));
}

TEST(MetadataTest, PropertiesMustHaveTheirType) {
  const TableMetadata table{.properties = {{"n", "12"}, {"b", "TRUE"}, {"x", "12x"}}};
  EXPECT_EQ(table.NumberProperty("n", 1), 12);
  EXPECT_EQ(table.NumberProperty("absent", 1), 1);
  EXPECT_TRUE(table.BoolProperty("b", false));
  EXPECT_THAT([&] { table.NumberProperty("x", 1); }, Fails(ErrorCode::kInvalidConfig, "'x'"));
  EXPECT_THAT([&] { table.BoolProperty("x", true); }, Fails(ErrorCode::kInvalidConfig, "'x'"));
}

TEST(MetadataTest, ANewTableMustMakeSense) {
  const auto create = [](const Schema& schema, const PartitionSpec& spec) {
    return [=] { NewTableMetadata("/t", schema, spec, {}); };
  };
  EXPECT_THAT(create({.fields = {{1, "a"}, {1, "b"}}}, {}), Fails(ErrorCode::kUsage, "'b'"));
  EXPECT_THAT(create({.fields = {{1, "a"}, {2, "a"}}}, {}), Fails(ErrorCode::kUsage, "two columns"));
  EXPECT_THAT(create({.fields = {{1, "a"}}}, testing::HourlySpec()), Fails(ErrorCode::kUsage, "hour"));
  EXPECT_THAT(create(EventSchema(), {0, {{6, 1000, "in_a_list"}}}), Fails(ErrorCode::kUsage, "in_a_list"));
}

TEST(SchemaTest, NumbersAndFindsNestedFields) {
  const Schema schema = EventSchema();
  EXPECT_EQ(schema.FindByPath("src.ip")->id, 5);
  EXPECT_EQ(schema.FindByPath("tags.element")->id, 6);
  EXPECT_EQ(schema.FindByPath("src.i"), nullptr);
  EXPECT_EQ(schema.FindById(6)->name, "element");
  EXPECT_EQ(schema.FindScalar(6), nullptr);
  EXPECT_EQ(schema.HighestFieldId(), 6);
  EXPECT_EQ(TypeName(schema.fields[2].type), "struct<ip: string>");
  EXPECT_THAT([] { ParsePrimitiveType("timestamp_ns"); }, Fails(ErrorCode::kUnsupported, "timestamp_ns"));
}

}  // namespace
}  // namespace tarn::iceberg
