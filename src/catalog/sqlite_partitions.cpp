#include "catalog/external_partitions.h"

namespace tarn::catalog {

std::unique_ptr<ExternalPartitions> OpenSqlitePartitions(SqliteFile&) {
  return std::make_unique<ExternalPartitions>();
}

}  // namespace tarn::catalog
