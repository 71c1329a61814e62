#pragma once

#include <string>

#include "catalog/catalog.h"
#include "iceberg/schema.h"

namespace tarn::query::federated {

struct RemoteName {
  std::string schema;
  std::string table;

  std::string ToString() const { return schema + "." + table; }
};

/// What the catalog keeps of a federated table. How to reach the server stays in tarn.yml.
struct Definition {
  std::string server;
  RemoteName remote;
  /// Primitives and lists of them, under the remote's own names. A column's id is its position.
  iceberg::Schema schema;
};

std::string ToJson(const Definition& definition);
/// Throws kCorrupt.
Definition ReadDefinition(const catalog::TableRecord& record);

iceberg::Type ListOf(iceberg::Type element);
/// A list's element type, and any other type itself.
const iceberg::Type& ElementOf(const iceberg::Type& type);
const iceberg::Type& ElementOf(const iceberg::Type&& type) = delete;
/// As CREATE FOREIGN TABLE takes it.
std::string TypeSql(const iceberg::Type& type);

}  // namespace tarn::query::federated
