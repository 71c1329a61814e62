#include "catalog/catalog.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"

namespace tarn::catalog {

// A name becomes a folder, and must not lead out of the warehouse or mean something in a URI.
void CheckName(const std::string& name) {
  constexpr std::size_t kMaxNameSize = 255;
  const bool has_control = std::ranges::any_of(name, [](unsigned char c) { return c < ' '; });
  if (name.empty() || name.size() > kMaxNameSize || name.starts_with('.') || has_control ||
      name.find_first_of("/\\?#%") != std::string::npos) {
    throw Error(ErrorCode::kUsage, fmt::format("{:?} cannot name a database or a table", name),
                Hint{R"(use 1 to 255 bytes, with no dot first and none of / \ ? # %)"});
  }
}

void CheckDatabaseName(const std::string& name) {
  CheckName(name);
  for (const char* reserved : {"information_schema", "main", "pg_catalog", "tarn", "temp"}) {
    if (EqualsIgnoreCase(name, reserved))
      throw Error(ErrorCode::kUsage, fmt::format("{:?} cannot name a database: SQL reserves it", name));
  }
}

Error NameTaken(const TableRecord& holder) {
  return {ErrorCode::kAlreadyExists,
          fmt::format("there is already a {} {}", holder.kind == TableKind::kView ? "view" : "table",
                      holder.name.ToString())};
}

void RequireManaged(const TableRecord& table) {
  const std::string name = table.name.ToString();
  switch (table.kind) {
    case TableKind::kView:
      throw Error(ErrorCode::kUnsupported, name + " is a view, not a table");
    case TableKind::kExternal:
      throw Error(ErrorCode::kUnsupported, name + " is an external table, which is read-only",
                  Hint{"CREATE TABLE ... AS SELECT copies it into an Iceberg table"});
    case TableKind::kFederated:
      throw Error(ErrorCode::kUnsupported, name + " is a table of another database, which is read-only here");
    case TableKind::kIceberg:
      if (!table.foreign) return;
      throw Error(ErrorCode::kPermissionDenied, name + " is a registered table, which is read-only",
                  Hint{"`tarn table register --adopt` hands it over to this lake"});
  }
}

}  // namespace tarn::catalog
