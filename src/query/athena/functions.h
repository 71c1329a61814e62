#pragma once

namespace duckdb {
class Connection;
}

namespace tarn::query {

/// Gives a new database Athena's functions, types and settings.
void AddAthenaFunctions(duckdb::Connection& setup);

}  // namespace tarn::query
