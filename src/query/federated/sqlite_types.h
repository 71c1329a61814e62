#pragma once

#include <cstdint>
#include <string_view>

#include "query/federated/remote_database.h"

struct sqlite3_stmt;

// In SQLite a column's declared type only suggests what it holds, so each value is checked.
namespace tarn::query::federated {

enum class Affinity : std::uint8_t { kInteger, kText, kBlob, kReal, kNumeric };

/// By SQLite's own rules.
Affinity AffinityOf(std::string_view declared);

/// The type that a column of this declaration usually holds.
iceberg::Type SqliteTypeOf(std::string_view declared);

bool SqliteConverts(const iceberg::Type& type);

/// Of the statement's current row. Throws Misfit().
iceberg::Literal ReadSqliteValue(sqlite3_stmt* row, int index, const Definition& table,
                                 const iceberg::Field& column);

}  // namespace tarn::query::federated
