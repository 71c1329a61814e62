#include "query/federated/definition.h"

#include <nlohmann/json.hpp>

#include "base/error.h"

namespace tarn::query::federated {

using nlohmann::json;

std::string ToJson(const Definition& definition) {
  json columns = json::array();
  for (const iceberg::Field& column : definition.schema.fields) {
    columns.push_back({{"name", column.name},
                       {"type", iceberg::TypeName(ElementOf(column.type))},
                       {"list", column.type.nested()},
                       {"comment", column.doc}});
  }
  try {
    return json({{"server", definition.server},
                 {"schema", definition.remote.schema},
                 {"table", definition.remote.table},
                 {"columns", std::move(columns)}})
        .dump();
  } catch (const json::type_error&) {
    throw Error(ErrorCode::kUnsupported, "a name in the table is not UTF-8");
  }
}

Definition ReadDefinition(const catalog::TableRecord& record) {
  try {
    const json stored = json::parse(record.definition);
    Definition definition{.server = stored.at("server"), .remote = {stored.at("schema"), stored.at("table")}};
    std::vector<iceberg::Field>& columns = definition.schema.fields;
    for (const json& column : stored.at("columns")) {
      const iceberg::Type type = iceberg::ParsePrimitiveType(column.at("type").get<std::string>());
      columns.push_back({.id = static_cast<int>(columns.size()),
                         .name = column.at("name"),
                         .type = column.at("list").get<bool>() ? ListOf(type) : type,
                         .doc = column.at("comment")});
    }
    return definition;
  } catch (const json::exception&) {
    throw Error(ErrorCode::kCorrupt, "the catalog's definition of " + record.name.ToString() + " is damaged");
  }
}

iceberg::Type ListOf(iceberg::Type element) {
  return {.id = iceberg::TypeId::kList,
          .fields = {{.id = -1, .name = "element", .type = std::move(element)}}};
}

const iceberg::Type& ElementOf(const iceberg::Type& type) {
  return type.id == iceberg::TypeId::kList ? type.fields.at(0).type : type;
}

std::string TypeSql(const iceberg::Type& type) {
  if (type.id == iceberg::TypeId::kList) return "array<" + TypeSql(ElementOf(type)) + ">";
  return type.id == iceberg::TypeId::kLong ? "bigint" : iceberg::TypeName(type);
}

}  // namespace tarn::query::federated
