#pragma once

#include "detect/detector.h"
#include "detect/live/backlog.h"

namespace tarn::detect {

struct Step {
  Arrival arrival;
  std::int64_t rows = 0;
};

/// What the first `commits` of a backlog add to the table, as its newest snapshot has it: a row that has been
/// deleted since is left out, and one that has been updated comes as it is now.
Step TakeStep(query::StatementContext& context, const catalog::TableName& name,
              const iceberg::TableMetadata& table, const Cursor& cursor, const Backlog& backlog,
              std::size_t commits);

}  // namespace tarn::detect
