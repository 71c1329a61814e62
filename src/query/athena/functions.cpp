#include "query/athena/functions.h"

#include <duckdb/catalog/catalog.hpp>
#include <duckdb/main/client_context.hpp>
#include <duckdb/main/connection.hpp>
#include <duckdb/parser/parsed_data/create_collation_info.hpp>
#include <duckdb/parser/parsed_data/create_scalar_function_info.hpp>
#include <duckdb/parser/parsed_data/create_schema_info.hpp>
#include <duckdb/parser/parsed_data/create_type_info.hpp>
#include <map>

#include "query/athena/function_list.h"
#include "query/athena/rules.h"

namespace tarn::query {

void AddAthenaFunctions(duckdb::Connection& setup) {
  duckdb::DatabaseInstance& database = *setup.context->db;
  duckdb::Catalog& system = duckdb::Catalog::GetSystemCatalog(database);
  const auto transaction = duckdb::CatalogTransaction::GetSystemTransaction(database);

  // A schema of their own leaves DuckDB's functions of the same names to its macros, and to our own SQL.
  duckdb::CreateSchemaInfo schema;
  schema.schema = athena::kSchema;
  schema.internal = true;
  system.CreateSchema(transaction, schema);

  athena::FunctionList functions;
  for (const auto add : {athena::AddNatives, athena::AddChoices, athena::AddDivisions,
                         athena::AddListFunctions, athena::AddUnnestRows}) {
    add(functions);
  }
  std::map<std::string, duckdb::ScalarFunctionSet> overloads;
  for (duckdb::ScalarFunction& function : functions) {
    function.catalog_name = SYSTEM_CATALOG;
    function.schema_name = athena::kSchema;
    overloads.try_emplace(function.name, function.name).first->second.AddFunction(function);
  }
  duckdb::CreateCollationInfo collation(athena::kAddressCollation,
                                        overloads.at("_address_order").functions[0],
                                        /*combinable_p=*/false, /*not_required_for_equality_p=*/true);
  system.CreateCollation(transaction, collation);
  for (auto& [name, set] : overloads) {
    duckdb::CreateScalarFunctionInfo info(std::move(set));
    info.schema = athena::kSchema;
    system.CreateFunction(transaction, info);
  }

  for (const duckdb::LogicalType& type : {athena::IpAddressType(), athena::IpPrefixType()}) {
    duckdb::CreateTypeInfo info(type.GetAlias(), type);
    info.temporary = true;
    info.internal = true;
    system.CreateType(transaction, info);
  }
  athena::AddCasts(database);
  athena::FilterBeforeUnnest(database);
}

}  // namespace tarn::query
