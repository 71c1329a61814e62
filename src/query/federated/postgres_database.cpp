#include "query/federated/postgres_database.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "base/sql_text.h"
#include "query/federated/postgres_types.h"
#include "query/federated/remote_filter.h"

namespace tarn::query::federated {
namespace {

constexpr const char* kSchemas = "SELECT nspname FROM pg_catalog.pg_namespace ORDER BY 1";

constexpr const char* kTables = R"(
SELECT c.relname FROM pg_catalog.pg_class c JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace
WHERE n.nspname = $1 AND c.relkind IN ('r', 'p', 'v', 'm', 'f') AND ($2::bool OR NOT c.relispartition)
ORDER BY 1)";

// Follows each column's type through domains and arrays, down to the type of its values.
constexpr const char* kColumns = R"(
WITH RECURSIVE layers(position, name, spelling, declared, type, modifier, arrays, depth) AS (
  SELECT a.attnum, a.attname, pg_catalog.format_type(a.atttypid, a.atttypmod), a.attndims, a.atttypid,
         a.atttypmod, 0, 0
  FROM pg_catalog.pg_attribute a JOIN pg_catalog.pg_class c ON c.oid = a.attrelid
       JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace
  WHERE n.nspname = $1 AND c.relname = $2 AND a.attnum > 0 AND NOT a.attisdropped
    AND pg_catalog.has_column_privilege(c.oid, a.attnum, 'SELECT')
  UNION ALL
  SELECT position, name, spelling, declared, CASE t.typtype WHEN 'd' THEN t.typbasetype ELSE t.typelem END,
         CASE t.typtype WHEN 'd' THEN t.typtypmod ELSE modifier END, arrays + (t.typtype <> 'd')::int, depth + 1
  FROM layers JOIN pg_catalog.pg_type t ON t.oid = type
  WHERE t.typtype = 'd' OR t.typinput = 'pg_catalog.array_in'::pg_catalog.regproc)
SELECT DISTINCT ON (position) name, spelling, type, modifier, greatest(arrays, declared)
FROM layers ORDER BY position, depth DESC)";

// Only the schema of a lake's catalog has this table.
constexpr const char* kCatalogMark = R"(
SELECT c.relname FROM pg_catalog.pg_class c JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace
WHERE n.nspname = $1 AND c.relname = 'tarn_format')";

std::string ColumnSql(const iceberg::Field& column) { return "t." + SqlIdentifier(column.name); }

class PostgresFilter final : public FilterDialect {
 public:
  PostgresFilter(const iceberg::Schema& schema, std::map<int, PostgresType> types, bool utf8)
      : schema_(schema), types_(std::move(types)), utf8_(utf8) {}

  const std::vector<PostgresParameter>& parameters() const { return parameters_; }

  bool Agrees(const iceberg::Predicate& test) const override {
    const auto remote = types_.find(test.field_id);
    const iceberg::Type& type = schema_.fields.at(test.field_id).type;
    if (remote == types_.end() || !IsReadUnchanged(remote->second, type)) return false;
    if (type.id == iceberg::TypeId::kString && !utf8_) return false;
    return std::ranges::all_of(test.values, [&](const iceberg::Literal& value) {
      return EncodeValue(value, type, remote->second).has_value();
    });
  }

  // Under any collation equal bytes are equal, so equality keeps the column's own, and with it its indexes.
  std::string Operand(const iceberg::Predicate& test) const override {
    const iceberg::Field& column = schema_.fields.at(test.field_id);
    const bool by_bytes = column.type.id == iceberg::TypeId::kString && !IsEquality(test);
    return ColumnSql(column) + (by_bytes ? R"( COLLATE pg_catalog."C")" : "");
  }

  std::string Bind(int column_id, const iceberg::Literal& value) override {
    parameters_.push_back(
        EncodeValue(value, schema_.fields.at(column_id).type, types_.at(column_id)).value());
    return fmt::format("${}", parameters_.size());
  }

 private:
  const iceberg::Schema& schema_;
  std::map<int, PostgresType> types_;
  bool utf8_;
  std::vector<PostgresParameter> parameters_;
};

class PostgresDatabase final : public RemoteDatabase {
 public:
  PostgresDatabase(const std::string& name, const FederatedServer& server, const Interrupted& interrupted)
      : connection_(name, server, interrupted) {}

  std::string default_schema() const override { return "public"; }
  std::vector<std::string> ListSchemas() override { return Names(kSchemas, {}); }
  std::vector<std::string> ListTables(const std::string& schema, bool with_parts) override {
    return Names(kTables, {schema, with_parts ? "true" : "false"});
  }
  std::vector<RemoteColumn> Describe(const RemoteName& table) override { return Columns(table).described; }
  bool Converts(const RemoteColumn& column, const iceberg::Type& type) const override {
    return PostgresConverts(column, type);
  }

  void Start(const RemoteScan& scan) override {
    table_ = &scan.table;
    column_ids_ = scan.column_ids;
    const RemoteName& remote = table_->remote;
    const std::string from = fmt::format("{}.{}", SqlIdentifier(remote.schema), SqlIdentifier(remote.table));
    // Reading the table locks its columns as they are, until the transaction ends.
    const bool exists =
        connection_.Ask("SELECT pg_catalog.to_regclass($1) IS NOT NULL", {from}).at(0).at(0) == "t";
    if (exists) connection_.Ask(fmt::format("SELECT FROM {} LIMIT 0", from), {});

    const TableColumns columns = Columns(remote);
    std::map<int, PostgresType> types;
    for (const auto& [id, position] : MatchColumns(*this, scan, columns.described))
      types[id] = columns.types[position];
    std::vector<std::string> fetched;
    for (const int id : column_ids_) {
      const iceberg::Field& column = table_->schema.fields[id];
      fetched.push_back(FetchExpression(ColumnSql(column), types[id], column.type));
    }
    PostgresFilter filter(table_->schema, std::move(types), connection_.StoresUtf8());
    const std::string where = WhereClause(scan.filter, filter);
    connection_.Stream(fmt::format("SELECT {} FROM {} t{}", fmt::join(fetched, ", "), from, where),
                       filter.parameters());
  }

  bool Next(std::vector<RemoteValue>& row) override {
    if (!connection_.NextRow()) return false;
    row.resize(column_ids_.size());
    for (std::size_t i = 0; i < row.size(); ++i) {
      const std::optional<std::string_view> cell = connection_.Cell(i);
      row[i] = cell ? DecodeValue(*cell, *table_, table_->schema.fields[column_ids_[i]]) : RemoteValue();
    }
    return true;
  }

 private:
  struct TableColumns {
    std::vector<RemoteColumn> described;
    std::vector<PostgresType> types;
  };

  TableColumns Columns(const RemoteName& table) {
    if (!Names(kCatalogMark, {table.schema}).empty()) {
      throw Error(ErrorCode::kPermissionDenied,
                  fmt::format("the schema {} is a lake's catalog, which SQL may not read", table.schema),
                  Hint{"information_schema describes the lake"});
    }
    TableColumns columns;
    for (const auto& row : connection_.Ask(kColumns, {table.schema, table.table})) {
      columns.types.push_back(
          {static_cast<Oid>(std::stoul(row.at(2))), std::stoi(row.at(3)), std::stoi(row.at(4))});
      columns.described.push_back(DescribeColumn(row[0], row[1], columns.types.back()));
    }
    return columns;
  }

  std::vector<std::string> Names(const char* sql, const std::vector<std::string>& texts) {
    std::vector<std::string> names;
    for (auto& row : connection_.Ask(sql, texts)) names.push_back(std::move(row.at(0)));
    return names;
  }

  PostgresConnection connection_;
  const Definition* table_ = nullptr;
  std::vector<int> column_ids_;
};

}  // namespace

std::unique_ptr<RemoteDatabase> OpenPostgres(const std::string& name, const FederatedServer& server,
                                             const Interrupted& interrupted) {
  return std::make_unique<PostgresDatabase>(name, server, interrupted);
}

}  // namespace tarn::query::federated
