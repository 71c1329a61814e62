#include "engine/chosen_files.h"

#include "engine/cancellation.h"
#include "engine/statement_io.h"

namespace tarn::engine {

ChosenFiles::ChosenFiles(duckdb::ClientContext& context, const iceberg::TableMetadata& metadata,
                         std::vector<iceberg::ScanTask> chosen)
    : table(metadata), tasks(std::move(chosen)), context_(context) {
  StatementIo::Of(context_).chosen = this;
}

// NOLINTNEXTLINE(bugprone-exception-escape): only for a null pointer, which the constructor has ruled out.
ChosenFiles::~ChosenFiles() {
  EndQuery(context_);
  StatementIo::Of(context_).chosen = nullptr;
}

}  // namespace tarn::engine
