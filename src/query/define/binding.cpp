#include <fmt/format.h>

#include <duckdb/main/client_context.hpp>
#include <duckdb/planner/binder.hpp>

#include "engine/errors.h"
#include "query/define/binding.h"
#include "query/parse.h"

namespace tarn::query {
namespace {

using duckdb::LogicalType;
using duckdb::LogicalTypeId;

void Describe(const std::string& name, const LogicalType& type, std::vector<std::vector<Cell>>& rows) {
  const LogicalType* element = &type;
  std::string brackets;
  for (; element->id() == LogicalTypeId::LIST; brackets += "[]")
    element = &duckdb::ListType::GetChildType(*element);
  const bool has_fields = element->id() == LogicalTypeId::STRUCT && !duckdb::StructType::IsUnnamed(*element);
  rows.push_back({name, has_fields ? "STRUCT" + brackets : type.ToString()});
  if (!has_fields) return;
  for (const auto& [field, field_type] : duckdb::StructType::GetChildTypes(*element))
    Describe(fmt::format("{}{}.{}", name, brackets, field), field_type, rows);
}

}  // namespace

ResultColumns ColumnsOf(duckdb::ClientContext& context, const duckdb::QueryNode& query) {
  ResultColumns columns;
  context.RunFunctionInTransaction([&] {
    duckdb::SelectStatement select;
    select.node = query.Copy();
    duckdb::BoundStatement bound =
        duckdb::Binder::CreateBinder(context)->Bind(static_cast<duckdb::SQLStatement&>(select));
    columns = {std::move(bound.names), std::move(bound.types)};
  });
  return columns;
}

std::vector<std::vector<Cell>> DescribeQuery(duckdb::ClientContext& context, const duckdb::QueryNode& query) {
  const ResultColumns columns = ColumnsOf(context, query);
  std::vector<std::vector<Cell>> rows;
  for (std::size_t i = 0; i < columns.names.size(); ++i) Describe(columns.names[i], columns.types[i], rows);
  return rows;
}

std::vector<std::vector<Cell>> DescribeQuery(duckdb::ClientContext& context, const std::string& sql) {
  return DescribeQuery(context, *ParseQuery(sql)->node);
}

Micros EvaluateTime(StatementContext& context, const std::string& expression) {
  const auto result =
      context.Start(ParseQuery(fmt::format("SELECT epoch_us(CAST(({}) AS TIMESTAMPTZ))", expression)));
  const auto chunk = result->Fetch();
  if (result->HasError()) throw engine::FromDuckDb(result->GetErrorObject());
  const duckdb::Value time = chunk ? chunk->GetValue(0, 0) : duckdb::Value();
  if (time.IsNull()) throw Error(ErrorCode::kInvalidSql, "expected a time, such as '2026-01-31 09:00:00'");
  return time.GetValue<Micros>();
}

}  // namespace tarn::query
