#include "ingest/pipeline/target_tables.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/error.h"
#include "ingest/pipeline/quarantine.h"

namespace tarn::ingest {
namespace {

using iceberg::TransformKind;

catalog::TableDefinition Define(iceberg::Schema schema, const TableOptions& options) {
  schema.AssignFreshIds();
  const iceberg::PartitionField by_time{
      .source_id = schema.FindByPath("ts")->id,
      .name = options.daily_partitions ? "ts_day" : "ts_hour",
      .transform = {options.daily_partitions ? TransformKind::kDay : TransformKind::kHour}};
  return {.schema = std::move(schema),
          .spec = {.fields = {by_time}},
          .properties = {
              {"write.target-file-size-bytes", std::to_string(options.target_file_size)},
              {"write.parquet.compression-codec",
               options.compression == "none" ? "uncompressed" : options.compression},
              {"commit.manifest-merge.enabled", "true"},
              {"write.metadata.delete-after-commit.enabled", "true"},
              {"tarn.snapshots.max", "100"},
          }};
}

void TakeIds(std::vector<iceberg::Field>& fields, const std::vector<iceberg::Field>& stored,
             const std::string& prefix) {
  for (iceberg::Field& field : fields) {
    const auto found = std::ranges::find(stored, field.name, &iceberg::Field::name);
    if (found == stored.end() || found->type.id != field.type.id || (found->required && !field.required)) {
      throw Error(ErrorCode::kUnsupported,
                  fmt::format("the column {}{} is missing or has another type than ingest writes", prefix,
                              field.name));
    }
    field.id = found->id;
    TakeIds(field.type.fields, found->type.fields, prefix + field.name + ".");
  }
}

TargetTable Open(const catalog::Warehouse& warehouse, catalog::TableName name,
                 const catalog::TableDefinition& definition) {
  TargetTable table{std::move(name), {}, definition.schema};
  table.metadata = warehouse.LoadOrCreate(table.name, definition).metadata;
  TakeIds(table.schema.fields, table.metadata.schema().fields, table.name.ToString() + ".");
  const std::vector<iceberg::PartitionField>& partitioning = table.metadata.spec().fields;
  if (partitioning.size() == 1 && partitioning[0].source_id == table.schema.fields[0].id) {
    if (partitioning[0].transform.kind == TransformKind::kHour) table.partition_span = kMicrosPerHour;
    if (partitioning[0].transform.kind == TransformKind::kDay) table.partition_span = kMicrosPerDay;
  }
  if (table.partition_span == 0) {
    throw Error(ErrorCode::kUnsupported,
                table.name.ToString() + " is not partitioned by hour(ts) or day(ts)");
  }
  return table;
}

}  // namespace

TargetTable OpenLogTable(const catalog::Warehouse& warehouse, const SourceDefinition& source,
                         const Mapper& mapper, const TableOptions& options) {
  catalog::TableDefinition definition = Define(mapper.Schema(), options);
  nlohmann::json lineages = nlohmann::json::object();
  for (const auto& [path, lineage] : mapper.Lineages()) {
    const std::string id = std::to_string(definition.schema.FindByPath(path)->id);
    if (!lineage.from.empty()) lineages[id]["from"] = lineage.from;
    if (!lineage.tested.empty()) lineages[id]["tested"] = lineage.tested;
  }
  definition.properties["tarn.source"] = source.name;
  definition.properties["tarn.lineage"] = lineages.dump();
  return Open(warehouse, {"logs", source.name}, definition);
}

TargetTable OpenQuarantineTable(const catalog::Warehouse& warehouse, TableOptions options) {
  options.daily_partitions = true;
  return Open(warehouse, Quarantine::Name(), Define(Quarantine::Schema(), options));
}

}  // namespace tarn::ingest
