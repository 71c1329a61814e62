#pragma once

#include <duckdb/function/scalar_function.hpp>
#include <vector>

// What AddAthenaFunctions() registers.
namespace tarn::query::athena {

using FunctionList = std::vector<duckdb::ScalarFunction>;

/// Those of native.h.
void AddNatives(FunctionList& functions);
/// Those that become another expression once their arguments' types are known.
void AddChoices(FunctionList& functions);
void AddDivisions(FunctionList& functions);
void AddListFunctions(FunctionList& functions);
void AddUnnestRows(FunctionList& functions);

/// Text in canonical form, which sorts as addresses do. So it prints, exports and is stored as text.
duckdb::LogicalType IpAddressType();
duckdb::LogicalType IpPrefixType();
inline constexpr const char* kAddressCollation = "ipaddress";

void AddCasts(duckdb::DatabaseInstance& database);

/// Lets the conditions of a query with UNNEST reach its scans.
void FilterBeforeUnnest(duckdb::DatabaseInstance& database);

}  // namespace tarn::query::athena
