// DESCRIBE, SHOW COLUMNS, SHOW FIELDS and SHOW TBLPROPERTIES.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <map>

#include "base/text.h"
#include "catalog/external/table.h"
#include "catalog/materialized_view.h"
#include "index/fields.h"
#include "policy/alert_reads.h"
#include "query/access/gate.h"
#include "query/commands/clauses.h"
#include "query/define/binding.h"
#include "query/define/databases.h"
#include "query/define/partitioning.h"
#include "query/define/properties.h"
#include "query/define/statements.h"
#include "query/define/view.h"
#include "query/external/external_statements.h"
#include "query/ocsf/classes.h"
#include "query/ocsf/database.h"

namespace tarn::query {
namespace {

using catalog::TableKind;
using Rows = std::vector<std::vector<Cell>>;

/// All that is known of a table besides its columns' types.
struct Details {
  Details() = default;
  Details(StatementContext& context, const catalog::TableRecord& table) {
    if (table.kind == TableKind::kView) {
      const ViewDefinition view = ViewDefinition::Of(table);
      kind = "view";
      if (!view.comment.empty()) properties[kCommentProperty] = view.comment;
      for (const auto& column : view.columns) comments[column.name] = column.comment;
    } else if (table.kind == TableKind::kExternal) {
      kind = "external table";
      properties = ExternalTableProperties(table);
      const catalog::external::Table external = catalog::external::FromRecord(table);
      for (const iceberg::Schema schema = external.Schema(); const iceberg::Field& field : schema.fields)
        AddComments(field.name, field);
      for (const iceberg::Field& key : external.partition_keys) {
        partitioning.push_back({key.name, QuoteName(key.name), {}});
        partition_terms[key.name] = QuoteName(key.name);
      }
    } else if (const auto version = context.warehouse().Load(table.name)) {
      Read(version->metadata);
      if (table.foreign) kind = "registered table";
    }
  }

  void Read(const iceberg::TableMetadata& table) {
    kind = table.properties.contains(catalog::kViewSqlProperty) ? "materialised view" : "table";
    // A property that has two names is found under either.
    properties = table.properties;
    properties.merge(WrittenProperties(table.properties));
    properties["table_type"] = "ICEBERG";
    properties["format"] = "parquet";
    for (const iceberg::Field& field : table.schema().fields) AddComments(field.name, field);
    for (const iceberg::PartitionField& field : table.spec().fields) {
      partitioning.push_back({field.name, TermText(field, table.schema()), {}});
      partition_terms[names[field.source_id]] = TermText(field, table.schema());
    }
    if (!index::IsIndexed(table)) return;
    for (const index::IndicatorField& field : index::IndicatorFields(table)) {
      std::string name = names[field.field_id];
      // A list of text has one row, under the list's name.
      while (name.ends_with("[]")) name.resize(name.size() - 2);
      index_kinds[name] = index::KindNames().at(static_cast<std::size_t>(field.kind));
    }
  }

  void AddComments(const std::string& name, const iceberg::Field& field) {
    comments[name] = field.doc;
    names[field.id] = name;
    for (const iceberg::Field& member : field.type.fields)
      AddComments(name + (field.type.id == iceberg::TypeId::kList ? "[]" : "." + member.name), member);
  }

  std::string kind = "federated table";
  iceberg::Properties properties;
  std::map<int, std::string> names;
  /// These three by the field's name.
  std::map<std::string, std::string> comments;
  std::map<std::string, std::string> partition_terms;
  std::map<std::string, std::string> index_kinds;
  Rows partitioning;
};

Rows ColumnsOf(StatementContext& context, std::vector<std::string> path) {
  std::ranges::transform(path, path.begin(), QuoteName);
  const Gate::Describing describing(context.duckdb());
  return DescribeQuery(context.duckdb(), fmt::format("SELECT * FROM {}", fmt::join(path, ".")));
}

void KeepColumn(Rows& rows, const std::string& column) {
  std::erase_if(rows, [&](const std::vector<Cell>& row) {
    const std::string name = ToLower(std::get<std::string>(row[0])) + ".";
    return !name.starts_with(ToLower(column) + ".") && !name.starts_with(ToLower(column) + "[]");
  });
  if (rows.empty()) throw Error(ErrorCode::kNotFound, "the table has no column " + column);
}

void AddDetails(StatementContext& context, const catalog::TableRecord& table, bool whole, Rows& rows) {
  Details details(context, table);
  for (std::vector<Cell>& row : rows) {
    const std::string& comment = details.comments[std::get<std::string>(row[0])];
    row.push_back(comment.empty() ? Cell() : comment);
  }
  if (!whole) return;
  const auto add = [&](const std::string& name, const std::string& value) {
    rows.push_back({name, value, {}});
  };
  if (!details.partitioning.empty()) add("# Partitioning", "");
  rows.insert(rows.end(), details.partitioning.begin(), details.partitioning.end());
  add("# Table", "");
  add("name", table.name.ToString());
  add("kind", details.kind);
  if (!table.location.empty()) add("location", table.location);
  // Its name counts the commits, of hidden alerts too.
  const bool telling =
      policy::HoldsAlerts({table.name.database, table.name.table}) && !context.guard().is_owner();
  if (!table.metadata_location.empty() && !telling) add("metadata_location", table.metadata_location);
  if (!details.properties.empty()) add("# Properties", "");
  for (const auto& [key, value] : details.properties) add(key, value);
}

void AnswerProperties(StatementContext& context, const iceberg::Properties& properties) {
  Rows rows;
  for (const auto& [key, value] : properties) rows.push_back({key, value});
  context.Answer({"key", "value"}, rows);
}

/// Takes a word that is not the name of what is described.
bool TakeKeyword(Cursor& sql, std::string_view word) {
  Cursor rest = sql;
  if (!rest.Take(word) || rest.AtEnd() || rest.Peek(".")) return false;
  sql = rest;
  return true;
}

void DescribeDatabase(Cursor& sql, StatementContext& context) {
  TakeKeyword(sql, "extended");
  const std::string name = ReadDatabaseName(sql);
  sql.ExpectEnd();
  catalog::DatabaseRecord database = RequireReadableDatabase(context, name);
  if (FindDatabase(context, name)) database.properties["location"] = context.warehouse().FolderOf(database);
  AnswerProperties(context, database.properties);
}

}  // namespace

void define::Describe(Cursor& sql, StatementContext& context) {
  constexpr std::array kQueryStarts = {"select", "with", "from", "values", "pivot", "unpivot", "("};
  if (std::ranges::any_of(kQueryStarts, [&](const char* word) { return sql.Peek(word); })) {
    const std::string query = sql.SqlUntil();
    sql.ExpectEnd();
    context.Answer({"column_name", "column_type"}, DescribeQuery(context.duckdb(), query));
    return;
  }
  if (TakeKeyword(sql, "database") || TakeKeyword(sql, "schema")) {
    DescribeDatabase(sql, context);
    return;
  }
  TakeKeyword(sql, "table");
  const bool extended = TakeKeyword(sql, "extended") || TakeKeyword(sql, "formatted");
  const std::vector<std::string> path = sql.Path();
  const std::string column = sql.AtEnd() ? "" : fmt::format("{}", fmt::join(sql.Path(), "."));
  sql.ExpectEnd();
  Rows rows = ColumnsOf(context, path);
  if (!column.empty()) KeepColumn(rows, column);
  std::vector<std::string> header = {"column_name", "column_type"};
  if (extended && ocsf::FindView(context.Qualify(path)) != nullptr &&
      !FindTable(context, context.Qualify(path))) {
    header.emplace_back("comment");
    for (std::vector<Cell>& row : rows) row.emplace_back();
  } else if (extended) {
    header.emplace_back("comment");
    const catalog::TableRecord table =
        RequireTable(context, context.Qualify(path), policy::Permission::kDescribe);
    // Partitioning and properties may name hidden columns.
    AddDetails(context, table, column.empty() && !context.guard().IsFiltered(table), rows);
  }
  context.Answer(header, rows);
}

void define::ShowColumns(Cursor& sql, StatementContext& context) {
  if (!sql.Take("in")) sql.Expect("from");
  std::vector<std::string> path = sql.Path();
  if (path.size() == 1 && (sql.Take("in") || sql.Take("from")))
    path.insert(path.begin(), ReadDatabaseName(sql));
  sql.ExpectEnd();
  context.Answer({"column_name", "column_type"}, ColumnsOf(context, path));
}

void define::ShowFields(Cursor& sql, StatementContext& context) {
  const std::vector<std::string> path = sql.Path();
  sql.ExpectEnd();
  Rows rows = ColumnsOf(context, path);
  const catalog::TableName name = context.Qualify(path);
  // Metadata tables, and the views of ocsf and information_schema, have only their columns.
  Details details = FindTable(context, name)
                        ? Details(context, RequireTable(context, name, policy::Permission::kDescribe))
                        : Details();
  for (std::vector<Cell>& row : rows) {
    const std::string field = std::get<std::string>(row[0]);
    for (auto* facts : {&details.partition_terms, &details.index_kinds, &details.comments})
      row.push_back((*facts)[field].empty() ? Cell() : (*facts)[field]);
  }
  context.Answer({"column_name", "column_type", "partitioned_by", "indexed_as", "comment"}, rows);
}

void define::ShowProperties(Cursor& sql, StatementContext& context) {
  const catalog::TableName name = context.Qualify(sql.Path());
  const std::vector<std::string> keys = sql.AtEnd() ? std::vector<std::string>() : ReadPropertyKeys(sql);
  sql.ExpectEnd();
  iceberg::Properties properties =
      Details(context, RequireDescribed(context, name, "SHOW TBLPROPERTIES")).properties;
  std::erase_if(properties, [&](const auto& property) {
    return !keys.empty() && std::ranges::none_of(keys, [&](const std::string& key) {
      return EqualsIgnoreCase(key, property.first);
    });
  });
  AnswerProperties(context, properties);
}

}  // namespace tarn::query
