#pragma once

#include <cstdint>
#include <optional>

#include "detect/events/rows.h"

// The tables as the statement of a pass has them, without DuckDB's headers.
namespace tarn::detect {

/// The version that the statement has, or null if there is no such Iceberg table.
const iceberg::TableMetadata* TableSeenBy(query::StatementContext& context, const catalog::TableName& name);

/// Makes the statement's next queries read that snapshot of the table, under its present schema.
void ReadAt(query::StatementContext& context, const catalog::TableName& name,
            std::optional<std::int64_t> snapshot_id);

}  // namespace tarn::detect
