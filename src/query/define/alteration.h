#pragma once

#include <functional>
#include <optional>

#include "query/commands/context.h"
#include "query/commands/cursor.h"

// The parts of ALTER TABLE. Each Read function reads its kind of clause, or reads nothing and gives nothing.
namespace tarn::query {

/// Gets the table's newest metadata on each attempt to commit. False if there is nothing to do.
using Alteration = std::function<bool(iceberg::TableMetadata&)>;

Alteration ReadColumnChange(Cursor& sql);
Alteration ReadPartitionChange(Cursor& sql);
Alteration ReadTagChange(Cursor& sql);
/// Runs ROLLBACK TO or EXECUTE, to the statement's end. False for any other clause.
bool RollBack(Cursor& sql, StatementContext& context, const catalog::TableRecord& table);

/// Commits the change to a managed table, unless it would leave the table unfit for its properties, for
/// ingest or for its materialised view. False if there was nothing to do.
bool Alter(StatementContext& context, const catalog::TableRecord& table, const Alteration& change,
           std::optional<std::int64_t> rolled_back_to = {});

}  // namespace tarn::query
