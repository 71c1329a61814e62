#include "catalog/catalog.h"

#include "base/error.h"

namespace tarn::catalog {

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
