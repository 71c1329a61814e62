#include "upkeep/verify_opening.h"

#include <fmt/format.h>

#include "engine/chosen_files.h"
#include "engine/database.h"
#include "engine/statement_io.h"

namespace tarn::upkeep {

QueryReader::QueryReader(engine::Database& database, storage::ObjectStore& store)
    : store_(store), connection_(database.ConnectWithoutLake()) {}

QueryReader::~QueryReader() = default;

bool QueryReader::CanOpen(const iceberg::TableMetadata& table, const std::vector<iceberg::DataFile>& files) {
  std::vector<iceberg::ScanTask> tasks;
  tasks.reserve(files.size());
  for (const iceberg::DataFile& file : files) tasks.push_back({file});
  engine::StatementIo::Of(*connection_->context).Begin(&store_, nullptr);
  const engine::ChosenFiles chosen(*connection_->context, table, tasks);
  return !connection_->Query(fmt::format("SELECT count(*) FROM \"{}\"()", engine::kChosenFilesScan))
              ->HasError();
}

}  // namespace tarn::upkeep
