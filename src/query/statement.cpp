#include "query/statement.h"

#include <fmt/format.h>

#include <duckdb/common/type_visitor.hpp>
#include <duckdb/parser/expression/cast_expression.hpp>
#include <duckdb/parser/expression/constant_expression.hpp>
#include <duckdb/parser/expression/positional_reference_expression.hpp>
#include <duckdb/parser/keyword_helper.hpp>
#include <duckdb/parser/qualified_name.hpp>
#include <duckdb/parser/query_node/select_node.hpp>
#include <duckdb/parser/statement/copy_statement.hpp>
#include <duckdb/parser/statement/create_statement.hpp>
#include <duckdb/parser/statement/explain_statement.hpp>
#include <duckdb/parser/statement/multi_statement.hpp>
#include <duckdb/parser/statement/select_statement.hpp>
#include <duckdb/parser/statement/set_statement.hpp>
#include <duckdb/parser/tableref/showref.hpp>
#include <duckdb/parser/tableref/subqueryref.hpp>

#include "base/text.h"
#include "engine/errors.h"
#include "engine/file_system.h"
#include "query/commands/answer.h"
#include "query/define/binding.h"
#include "query/lake_catalog.h"
#include "query/parse.h"

namespace tarn::query {
namespace {

using duckdb::ClientContext;
using duckdb::KeywordHelper;
using duckdb::LogicalType;
using duckdb::LogicalTypeId;
using duckdb::SQLStatement;
using duckdb::StatementType;

constexpr const char* kWhatRuns =
    "Tarn runs SELECT, SHOW, DESCRIBE, SUMMARIZE, EXPLAIN, USE, CREATE, ALTER, DROP, INSERT, UPDATE, DELETE, "
    "MERGE, UNLOAD, OPTIMIZE and VACUUM";

Error Refusal(const SQLStatement& statement) {
  using enum StatementType;
  switch (statement.type) {
    case COPY_STATEMENT:
      return {ErrorCode::kUnsupported, "COPY is not supported",
              Hint{statement.Cast<duckdb::CopyStatement>().info->is_from
                       ? "load logs with `tarn ingest SOURCE PATH`"
                       : "export a query with `tarn sql --output FILE.parquet \"SELECT ...\"`, or .csv, "
                         ".json, .jsonl"}};
    case SET_STATEMENT:
      return {ErrorCode::kUnsupported, "SET and RESET are not supported",
              Hint{"memory and threads are set in the `query` section of tarn.yml; SQL always runs in UTC"}};
    case INSERT_STATEMENT:
    case UPDATE_STATEMENT:
    case DELETE_STATEMENT:
    case MERGE_INTO_STATEMENT:
      return {ErrorCode::kUnsupported, "a statement that changes rows cannot start with WITH",
              Hint{"put the WITH inside the statement's query, as in INSERT INTO t WITH ... SELECT ..."}};
    case CREATE_STATEMENT:
    case ALTER_STATEMENT:
    case DROP_STATEMENT:
      return {ErrorCode::kUnsupported,
              "this kind of " + duckdb::StatementTypeToString(statement.type) + " is not supported",
              Hint{"a lake has databases, tables, views and materialised views, none of them temporary"}};
    case TRANSACTION_STATEMENT:
      return {ErrorCode::kUnsupported, "BEGIN, COMMIT and ROLLBACK are not supported",
              Hint{"each statement commits by itself; ALTER TABLE ... ROLLBACK TO undoes commits"}};
    default:
      return {ErrorCode::kUnsupported,
              duckdb::StatementTypeToString(statement.type) + " statements are not supported",
              Hint{kWhatRuns}};
  }
}

/// The database that `catalog`.`database` names, where the catalog may be left out.
std::string RequireDatabase(ClientContext& context, const std::string& catalog, const std::string& database) {
  const bool ours = catalog.empty() || EqualsIgnoreCase(catalog, kCatalogName);
  return LakeView::Of(context).RequireDatabase(ours ? database : catalog + "." + database);
}

/// For the spellings of SHOW that are no Command. Null for what DuckDB answers well by itself.
StatementPtr AnswerShow(ClientContext& context, const duckdb::ShowRef& show) {
  if (show.show_type == duckdb::ShowType::SUMMARY) return nullptr;
  if (show.query) return AnswerQuery({"column_name", "column_type"}, DescribeQuery(context, *show.query));
  throw Error(ErrorCode::kUnsupported, "this SHOW is not supported",
              Hint{"try SHOW DATABASES, TABLES, VIEWS, COLUMNS, PARTITIONS, TBLPROPERTIES or CREATE TABLE"});
}

StatementPtr AdmitSelect(ClientContext& context, StatementPtr statement) {
  duckdb::QueryNode& node = *statement->Cast<duckdb::SelectStatement>().node;
  if (node.type != duckdb::QueryNodeType::SELECT_NODE) return statement;
  // Only a bare SHOW has this shape: inside a query it is wrapped in a subquery.
  duckdb::TableRef& from = *node.Cast<duckdb::SelectNode>().from_table;
  if (from.type != duckdb::TableReferenceType::SHOW_REF) return statement;
  StatementPtr answer = AnswerShow(context, from.Cast<duckdb::ShowRef>());
  return answer ? std::move(answer) : std::move(statement);
}

/// DuckDB parses USE as a SET of `schema`.
StatementPtr AdmitUse(ClientContext& context, const duckdb::SetStatement& set) {
  if (set.set_type != duckdb::SetType::SET || set.name != "schema") throw Refusal(set);
  const duckdb::ParsedExpression& value = *set.Cast<duckdb::SetVariableStatement>().value;
  if (value.GetExpressionClass() != duckdb::ExpressionClass::CONSTANT) throw Refusal(set);
  const auto name = duckdb::QualifiedName::Parse(value.Cast<duckdb::ConstantExpression>().value.ToString());
  const std::string database = RequireDatabase(context, name.schema, name.name);
  return ParseVerbatim(fmt::format("USE {}.{}", kCatalogName, KeywordHelper::WriteQuoted(database, '"')));
}

/// A PIVOT that does not list its columns is parsed as temporary enum types, then a SELECT.
Statement AdmitPivot(duckdb::MultiStatement& steps) {
  Statement pivot{.query = std::move(steps.statements.back())};
  steps.statements.pop_back();
  if (pivot.query->type != StatementType::SELECT_STATEMENT) throw Refusal(*pivot.query);
  for (StatementPtr& step : steps.statements) {
    if (step->type != StatementType::CREATE_STATEMENT) throw Refusal(*step);
    const duckdb::CreateInfo& info = *step->Cast<duckdb::CreateStatement>().info;
    if (info.type != duckdb::CatalogType::TYPE_ENTRY || !info.temporary) throw Refusal(*step);
    pivot.preparations.push_back(std::move(step));
  }
  return pivot;
}

/// Parquet has no 128-bit integer, and DuckDB would round one to a double.
LogicalType ExactInParquet(const LogicalType& type) {
  const bool wide = type.id() == LogicalTypeId::HUGEINT || type.id() == LogicalTypeId::UHUGEINT;
  return wide ? LogicalType::DECIMAL(38, 0) : type;
}

duckdb::unique_ptr<duckdb::QueryNode> WithExactTypes(ClientContext& context, StatementPtr query) {
  auto select = duckdb::unique_ptr_cast<SQLStatement, duckdb::SelectStatement>(std::move(query));
  auto outer = duckdb::make_uniq<duckdb::SelectNode>();
  bool changed = false;
  const ResultColumns columns = ColumnsOf(context, *select->node);
  for (std::size_t i = 0; i < columns.names.size(); ++i) {
    const LogicalType& type = columns.types[i];
    duckdb::unique_ptr<duckdb::ParsedExpression> column =
        duckdb::make_uniq<duckdb::PositionalReferenceExpression>(i + 1);
    if (const LogicalType exact = duckdb::TypeVisitor::VisitReplace(type, ExactInParquet); exact != type) {
      column = duckdb::make_uniq<duckdb::CastExpression>(exact, std::move(column));
      changed = true;
    }
    column->SetAlias(columns.names[i]);
    outer->select_list.push_back(std::move(column));
  }
  if (!changed) return std::move(select->node);
  outer->from_table = duckdb::make_uniq<duckdb::SubqueryRef>(std::move(select));
  return outer;
}

}  // namespace

Statement AdmitStatement(ClientContext& context, const std::string& sql) {
  StatementPtr statement = ParseStatement(sql);
  switch (statement->type) {
    case StatementType::SELECT_STATEMENT:
      return {.query = AdmitSelect(context, std::move(statement))};
    case StatementType::EXPLAIN_STATEMENT: {
      // EXPLAIN ANALYZE runs what it explains.
      const SQLStatement& explained = *statement->Cast<duckdb::ExplainStatement>().stmt;
      if (explained.type != StatementType::SELECT_STATEMENT) {
        throw Error(ErrorCode::kUnsupported, "only a query can be explained",
                    Hint{"EXPLAIN a SELECT with the same WHERE"});
      }
      return {.query = std::move(statement)};
    }
    case StatementType::SET_STATEMENT: {
      Statement use;
      use.preparations.push_back(AdmitUse(context, statement->Cast<duckdb::SetStatement>()));
      return use;
    }
    case StatementType::MULTI_STATEMENT:
      return AdmitPivot(statement->Cast<duckdb::MultiStatement>());
    default:
      throw Refusal(*statement);
  }
}

StatementPtr ExportStatement(ClientContext& context, StatementPtr query) {
  if (query->type != StatementType::SELECT_STATEMENT) {
    throw Error(ErrorCode::kUsage, "the result of EXPLAIN cannot be written as Parquet");
  }
  StatementPtr copy = ParseVerbatim(fmt::format(
      "COPY (SELECT 1) TO '{}' (FORMAT parquet, COMPRESSION zstd, USE_TMP_FILE false)", engine::kExportPath));
  copy->query = query->query;
  try {
    copy->Cast<duckdb::CopyStatement>().info->select_statement = WithExactTypes(context, std::move(query));
  } catch (const duckdb::Exception& exception) {
    throw Located(exception, copy->query);
  }
  return copy;
}

}  // namespace tarn::query
