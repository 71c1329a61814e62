// One of Tarn's own statements. Nothing that it says is done, since it may name any folder or server.
#include "fuzz/fuzz.h"
#include "iceberg/metadata_file.h"
#include "iceberg/metadata_json.h"
#include "iceberg/spec_update.h"
#include "lake/lake.h"
#include "query/commands/clauses.h"
#include "query/commands/command.h"
#include "query/define/alteration.h"
#include "query/define/partitioning.h"
#include "query/govern/audit_text.h"
#include "query/govern/edit.h"
#include "query/row_visitor.h"
#include "query/statement_run.h"
#include "support/temp_dir.h"

namespace tarn::query {
namespace {

/// Of the table `t`, which the seeds name.
constexpr const char* kColumns =
    "(ts timestamptz, id int, name string, src struct<ip: string, port: int>, seen map<string, array<int>>)";

/// Ends a statement at the first thing that it asks of the lake.
class NoLakeContext final : public StatementContext {
 public:
  policy::Guard& guard() override { return guard_; }
  const CancelToken* cancel() override { return nullptr; }
  catalog::TableName Qualify(const std::vector<std::string>& path) override { return {"logs", path.back()}; }
  std::string current_database() override { return "logs"; }

  Service& service() override { Stop(); }
  const policy::Workgroup& workgroup() override { Stop(); }
  const catalog::Warehouse& warehouse() override { Stop(); }
  const catalog::Warehouse& CreateLake() override { Stop(); }
  void Answer(const std::vector<std::string>&, const std::vector<std::vector<Cell>>&) override { Stop(); }
  void Report(const std::string&) override { Stop(); }
  void Warn(const std::string&) override { Stop(); }
  duckdb::ClientContext& duckdb() override { Stop(); }
  std::unique_ptr<duckdb::QueryResult> Start(std::unique_ptr<duckdb::SQLStatement>) override { Stop(); }
  void Refresh() override { Stop(); }
  void EndLease() override { Stop(); }

 private:
  [[noreturn]] static void Stop() { throw NoLake(""); }

  policy::Activity activity_{"", "", ""};
  policy::Guard guard_{{}, "", activity_};
};

iceberg::TableMetadata NewTable() {
  Cursor columns(kColumns);
  iceberg::Schema schema{.fields = ReadColumns(columns)};
  schema.AssignFreshIds();
  const auto spec = iceberg::FirstSpec(schema, BindTerms(ParsePartitionTerms({"day(ts)"}), schema));
  return iceberg::NewTableMetadata("t", schema, spec, {});
}

/// ALTER TABLE looks its table up before it reads on, so its clauses get one that is only in memory.
void AlterInMemory(Cursor sql) {
  static const iceberg::TableMetadata kTable = NewTable();
  sql.Path();
  for (const auto read : {ReadPartitionChange, ReadTagChange, ReadColumnChange}) {
    const Alteration change = read(sql);
    if (!change) continue;
    iceberg::TableMetadata table = kTable;
    change(table);
    try {
      iceberg::ParseTableMetadata(iceberg::ToJson(table));
    } catch (const Error& error) {
      fuzz::Require(false, error.what());
    }
    return;
  }
}

/// The statements that govern look names up as they read, so they go to an empty lake, in a dry run.
class PolicyTrial {
 public:
  PolicyTrial() { session_.Run(std::string("CREATE TABLE t ") + kColumns, sink_); }

  void Try(std::string_view statement) {
    constexpr const char* kBefore =
        "CREATE USER u; CREATE ROLE r; CREATE TAG k VALUES ('a', 'b'); CREATE WORKGROUP w;"
        "CREATE DATA FILTER f ON t COLUMNS (id); GRANT SELECT ON t USING FILTER f TO u WITH GRANT OPTION;";
    session_.ApplyPolicy(kBefore + std::string(statement), /*dry_run=*/true, sink_);
  }

 private:
  testing::TempDir folder_;
  Lake lake_{folder_.path()};
  Session session_ = lake_.NewSession();
  RowVisitor sink_{[](const Value& /*row*/) {}};
};

void Try(std::string_view input) {
  static PolicyTrial policy;
  const std::string statement(CheckText(input, Limits().sql_size, ""));
  WithoutSecrets(statement);
  Cursor sql(statement);
  if (govern::FindChange(sql) != nullptr) {
    policy.Try(statement);
  } else if (sql.Take("alter table")) {
    AlterInMemory(sql);
  } else if (const Command* command = FindCommand(sql)) {
    NoLakeContext context;
    command->run(sql, context);
  }
}

}  // namespace
}  // namespace tarn::query

void tarn::fuzz::Try(std::string_view input) { query::Try(input); }
