#pragma once

#include <string>
#include <vector>

#include "catalog/warehouse.h"
#include "query/commands/cursor.h"

// Table properties as users write them, and as they are stored.
namespace tarn::query {

inline constexpr const char* kCommentProperty = "comment";

/// Puts Athena's and Trino's names under Iceberg's keys, and leaves out what only says that the table is
/// Iceberg version 2 in Parquet. Throws kInvalidSql for a value that Tarn could not use, kUnsupported for
/// another format, and kPermissionDenied for a property that Tarn keeps itself.
iceberg::Properties StoredProperties(const iceberg::Properties& written);

/// The key under which a property is stored. Throws kPermissionDenied for one that Tarn keeps itself.
std::string StoredKey(const std::string& written);

/// The reverse of StoredProperties(), under Athena's names, without those that it would refuse as Tarn's own.
iceberg::Properties WrittenProperties(const iceberg::Properties& stored);

/// Also under Athena's name, as another writer may have stored it.
void EraseProperty(iceberg::Properties& stored, const std::string& key);

/// Throws unless the table's properties suit each other, its columns and its location. `before` is the table
/// that is being altered, if any.
void CheckProperties(const catalog::Warehouse& warehouse, const iceberg::TableMetadata& table,
                     const iceberg::TableMetadata* before = nullptr);

/// Whether Tarn or Athena gives this key, in lower case, a meaning.
bool IsKnownProperty(const std::string& key);

/// `('key', ...)`.
std::vector<std::string> ReadPropertyKeys(Cursor& sql);

}  // namespace tarn::query
