#include "query/athena/functions.h"

namespace tarn::query {

void AddAthenaFunctions(duckdb::Connection&) {}

}  // namespace tarn::query
