#pragma once

#include <duckdb/planner/tableref/bound_at_clause.hpp>

#include "iceberg/table_metadata.h"
#include "query/dialect.h"

namespace tarn::query {

/// Respells Athena's `FOR VERSION AS OF x` and `FOR TIMESTAMP AS OF x` as DuckDB's AT clause.
void RespellTimeTravel(Respelling& sql);

/// The table as of an AT clause. Throws kInvalidSql or kNotFound.
iceberg::TableMetadata TableAt(iceberg::TableMetadata table, const duckdb::BoundAtClause& at);

}  // namespace tarn::query
