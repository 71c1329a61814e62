#pragma once

namespace duckdb {
class Connection;
}

namespace tarn::query {

/// Gives a new database the functions, types and casts that Athena's dialect is translated to.
void AddAthenaFunctions(duckdb::Connection& setup);

}  // namespace tarn::query
