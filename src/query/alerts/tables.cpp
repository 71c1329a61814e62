#include "query/alerts/tables.h"

#include <algorithm>
#include <array>

#include "base/text.h"

namespace tarn::query {
namespace {

using enum iceberg::TypeId;
using iceberg::Field;
using Fields = std::vector<Field>;

Field Of(iceberg::TypeId type, const char* name, const char* doc = "") {
  return {.name = name, .type = {.id = type}, .doc = doc};
}
Field Text(const char* name, const char* doc = "") { return Of(kString, name, doc); }
Field Struct(const char* name, Fields fields, const char* doc = "") {
  return {.name = name, .type = {.id = kStruct, .fields = std::move(fields)}, .doc = doc};
}
Field List(Field element) {
  Field list{.name = element.name, .type = {.id = kList}, .doc = element.doc};
  list.type.fields.push_back({.name = "element", .type = std::move(element.type)});
  return list;
}
Field Named(const char* name) { return Struct(name, {Text("uid"), Text("name")}); }

Field Series() { return Text("series", "A hash of the rule's version, what it read, and the dedup key"); }
Field Reads() { return Text("reads", "Names the fields that the rule read, which a reader must be able to"); }

/// An OCSF Detection Finding. What OCSF has no attribute for is in `unmapped`.
Fields Alerts() {
  return {
      Of(kTimestampTz, "ts", "The time of the match that opened it"),
      Of(kLong, "time"),
      Struct("finding_info",
             {Text("uid"), Text("title"), Text("desc"),
              Struct("analytic", {Text("uid"), Text("name"), Text("version"), Text("category"),
                                  Of(kInt, "type_id"), Text("type")}),
              List(Struct("attacks", {Named("tactic"), Struct("technique", {Text("uid")}),
                                      Struct("sub_technique", {Text("uid")})})),
              List(Text("data_sources")), Of(kLong, "first_seen_time"), Of(kLong, "last_seen_time"),
              Of(kLong, "created_time"), Of(kLong, "modified_time"),
              List(Struct("related_events", {Text("uid")})), Of(kInt, "related_events_count")}),
      Of(kInt, "count", "Of its matches"),
      Of(kLong, "start_time"),
      Of(kLong, "end_time"),
      Of(kInt, "severity_id"),
      Text("severity"),
      Of(kInt, "status_id"),
      Text("status"),
      Text("status_detail"),
      Struct("assignee", {Text("name")}),
      Text("comment", "The latest"),
      List(Struct("evidences", {Text("uid"), Text("name"), Text("data")},
                  "Its first matches; system.alert_events has all")),
      Of(kBoolean, "is_alert"),
      Of(kInt, "activity_id"),
      Text("activity_name"),
      Of(kInt, "category_uid"),
      Text("category_name"),
      Of(kInt, "class_uid"),
      Text("class_name"),
      Of(kLong, "type_uid"),
      Struct("metadata", {Text("uid"), Text("version"), Struct("product", {Text("name")}),
                          List(Text("profiles")), List(Text("labels"))}),
      Struct(
          "unmapped",
          {Text("key"), Text("rule_author"), Text("notice"),
           List(Struct("history", {Of(kTimestampTz, "ts"), Text("principal"), Text("action"), Text("text")})),
           Series(), Reads()}),
  };
}

Fields Events() {
  return {Of(kTimestampTz, "ts", "The event's own"),
          Text("alert_id", "NULL while its rule's threshold is not reached"),
          Text("rule_id"),
          Text("rule_version"),
          Text("table_name"),
          Text("table_uid"),
          Text("uid", "The event's metadata.uid"),
          Text("fields", "JSON: those that the rule tests or carries, with long values cut"),
          Text("columns", "JSON: the SQL expression of each field"),
          Text("earlier", "JSON: other events that led to it"),
          Text("match_id", "As in the alert's evidences"),
          Series(),
          Reads()};
}

Fields Rules() {
  return {Of(kTimestampTz, "ts", "When it first raised an alert"),
          Text("rule_id"),
          Text("version"),
          Text("kind"),
          Text("title"),
          Text("author"),
          Text("text"),
          Text("uid", "A hash of rule_id, version and reads"),
          Reads()};
}

Fields Suppressions() {
  return {Of(kTimestampTz, "ts", "When it was made"),
          Text("id"),
          Text("rule_id", "NULL for any rule"),
          Text("fields", "JSON: the values that a match must have"),
          Text("reason"),
          Of(kTimestampTz, "expires"),
          Text("created_by"),
          Text("removed_by")};
}

catalog::TableDefinition Define(Fields fields, bool by_day) {
  catalog::TableDefinition table{.schema = {.fields = std::move(fields)},
                                 .properties = {{"commit.manifest-merge.enabled", "true"},
                                                {"commit.manifest.min-count-to-merge", "20"},
                                                {"write.metadata.delete-after-commit.enabled", "true"},
                                                {"tarn.snapshots.max", "100"}}};
  table.schema.fields[0].required = true;
  table.schema.AssignFreshIds();
  if (by_day) {
    table.spec.fields.push_back({.source_id = table.schema.fields[0].id,
                                 .name = "ts_day",
                                 .transform = {iceberg::TransformKind::kDay}});
  }
  return table;
}

}  // namespace

bool IsAlertTable(const catalog::TableName& name) {
  return std::ranges::any_of(
      std::array{AlertsTable(), AlertEventsTable(), AlertRulesTable(), AlertSuppressionsTable()},
      [&](const catalog::TableName& each) { return EqualsIgnoreCase(each.ToString(), name.ToString()); });
}

std::string CreateAlertTables(const catalog::Warehouse& warehouse) {
  if (const auto alerts = warehouse.catalog().FindTable(AlertsTable())) return alerts->uuid;
  const auto lease = warehouse.catalog().leases().Take();
  warehouse.LoadOrCreate(AlertEventsTable(), Define(Events(), true));
  warehouse.LoadOrCreate(AlertRulesTable(), Define(Rules(), false));
  warehouse.LoadOrCreate(AlertSuppressionsTable(), Define(Suppressions(), false));
  return warehouse.LoadOrCreate(AlertsTable(), Define(Alerts(), true)).metadata.uuid;
}

}  // namespace tarn::query
