// The embedded engine plans the query, so the decision, the refusals and the audit record are the usual ones.
// Trino gets the user's text, with each table replaced by the snapshot, rows and cells that were decided on.

#include "query/trino/offload.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <duckdb/catalog/catalog_entry/table_catalog_entry.hpp>
#include <duckdb/optimizer/optimizer.hpp>
#include <duckdb/parser/tableref/basetableref.hpp>
#include <duckdb/planner/operator/logical_explain.hpp>
#include <duckdb/planner/planner.hpp>

#include "base/sql_text.h"
#include "query/access/gate.h"
#include "query/access/noted_columns.h"
#include "query/athena/tree.h"
#include "query/lake_schema.h"
#include "query/trino/expressions.h"
#include "query/trino/rows.h"
#include "query/trino/text.h"
#include "query/trino/unfit.h"
#include "query/trino/visible_rows.h"

namespace tarn::query::trino {
namespace {

using duckdb::BaseTableRef;
using duckdb::LogicalGet;
using duckdb::LogicalOperator;

/// What the query reads of one table.
struct Source {
  duckdb::TableCatalogEntry* entry = nullptr;
  const Reading* reading = nullptr;      ///< Null if it reads it whole.
  std::vector<const LogicalGet*> scans;  ///< Those that are left once it is optimised.
};

/// Finds the names in FROM that are not of WITH queries.
class TableNames final : public athena::Walker {
 public:
  std::vector<const BaseTableRef*> found;

 private:
  void Leave(athena::Node& /*expression*/) override {}
  void Leave(athena::TableNode& table) override {
    const auto* name = dynamic_cast<const BaseTableRef*>(table.get());
    if (name != nullptr && (!name->schema_name.empty() || !IsWithName(name->table_name)))
      found.push_back(name);
  }
};

void VisitScans(const LogicalOperator& step, const std::function<void(const LogicalGet&)>& visit) {
  for (const auto& child : step.children) VisitScans(*child, visit);
  const auto* scan = dynamic_cast<const LogicalGet*>(&step);
  if (scan != nullptr && scan->GetTable()) visit(*scan);
}

std::string KeyOf(const catalog::TableName& name) { return ToLower(name.database + "/" + name.table); }
std::string KeyOf(const LogicalGet& scan) {
  return KeyOf({scan.GetTable()->schema.name, scan.GetTable()->name});
}

std::string SpellNoRows(const duckdb::TableCatalogEntry& table) {
  std::vector<std::string> columns;
  for (const duckdb::ColumnDefinition& column : table.GetColumns().Logical())
    columns.push_back(
        fmt::format("CAST(NULL AS {}) AS {}", SpellType(column.Type()), SqlIdentifier(column.Name())));
  return fmt::format("(SELECT {} WHERE false)", fmt::join(columns, ", "));
}

class Translation {
 public:
  Translation(StatementContext& context, const Cluster& cluster) : context_(context), cluster_(cluster) {}

  const ResultColumns& columns() const { return columns_; }

  /// Nothing if the query reads no table. Call it in a transaction.
  std::optional<std::string> Make(const std::string& sql, duckdb::SQLStatement& query) {
    Plan(query);
    if (sources_.empty()) return std::nullopt;
    TableNames names;
    names.Walk(query);
    Rewriting rewriting{.catalog = cluster_.catalog,
                        .current_user = context_.guard().activity().event().principal};
    for (const BaseTableRef* name : names.found) {
      if (!name->query_location.IsValid()) throw Unfit("Trino has no such way to name a table");
      rewriting.tables[name->query_location.GetIndex()] = Spell(*name);
    }
    return Rewrite(sql, rewriting);
  }

 private:
  void Plan(const duckdb::SQLStatement& query) {
    duckdb::Planner planner(context_.duckdb());
    planner.CreatePlan(query.Copy());
    if (!planner.plan || !query.named_param_map.empty()) return;
    columns_ = {planner.names, planner.types};
    VisitScans(*planner.plan, [&](const LogicalGet& scan) {
      Source& source = sources_[KeyOf(scan)];
      if (source.reading != nullptr) return;
      source.entry = scan.GetTable().get();
      if (const GovernedScan* governed = AsGoverned(scan)) source.reading = &governed->reading;
    });
    // Under EXPLAIN, governed scans stay as they are.
    plan_ = duckdb::Optimizer(*planner.binder, context_.duckdb())
                .Optimize(duckdb::make_uniq<duckdb::LogicalExplain>(std::move(planner.plan),
                                                                    duckdb::ExplainType::EXPLAIN_STANDARD,
                                                                    duckdb::ExplainFormat::DEFAULT));
    VisitScans(*plan_, [&](const LogicalGet& scan) {
      NoteColumns(context_.guard().activity(), scan);
      // The members of a view in `ocsf` appear only now, and Spell() refuses that view.
      if (const auto source = sources_.find(KeyOf(scan)); source != sources_.end())
        source->second.scans.push_back(&scan);
    });
  }

  std::string Spell(const BaseTableRef& reference) const {
    const catalog::TableName name{
        reference.schema_name.empty() ? context_.current_database() : reference.schema_name,
        reference.table_name};
    const auto unfit = [&](const char* why) { return Unfit(name.ToString() + " " + why); };
    // DuckDB does not bind a WITH query that nothing uses, so the name may be of a table that is hidden.
    const auto record = context_.warehouse().catalog().FindTable(name);
    const bool decided = record && Gate::Of(context_.duckdb()).sights().contains(record->uuid);
    if (const char* why = decided ? WhyKeptFromTrino(*record) : nullptr) throw unfit(why);
    const auto found = sources_.find(KeyOf(name));
    if (!decided || found == sources_.end()) throw unfit("is no Iceberg table that it reads");
    if (reference.at_clause) throw unfit("is read as of another version");

    const Source& source = found->second;
    if (source.reading != nullptr && !source.reading->readable) throw unfit("may only be described");
    const iceberg::TableMetadata* table =
        MetadataOf(source.reading != nullptr ? source.reading->source : *source.entry);
    if (table == nullptr || table->uuid != record->uuid) throw unfit("was replaced meanwhile");
    const std::string alias = reference.alias.empty() ? " AS " + SqlIdentifier(name.table) : "";
    const iceberg::Snapshot* snapshot = table->current_snapshot();
    if (snapshot == nullptr) return SpellNoRows(*source.entry) + alias;
    // Trino gives a snapshot the columns that it was written with.
    if (snapshot->schema_id ? *snapshot->schema_id != table->current_schema_id : table->schemas.size() > 1)
      throw unfit("has not been written to since its columns changed");
    // By the snapshot's id, no rename can make the name mean a table or a column that was not decided on.
    std::string whole =
        fmt::format("{}.{}.{} FOR VERSION AS OF BIGINT '{}'", SqlIdentifier(cluster_.catalog),
                    SqlIdentifier(record->name.database), SqlIdentifier(record->name.table), snapshot->id);
    if (source.reading == nullptr) return whole;
    return SpellVisibleRows(context_.duckdb(), *source.reading, whole, source.scans) + alias;
  }

  StatementContext& context_;
  const Cluster& cluster_;
  ResultColumns columns_;
  duckdb::unique_ptr<LogicalOperator> plan_;
  std::map<std::string, Source> sources_;
};

/// Null if the query reads no table.
StatementPtr RunOn(const Cluster& cluster, StatementContext& context, const std::string& sql,
                   duckdb::SQLStatement& query) {
  std::optional<std::string> text;
  ResultColumns columns;
  try {
    context.duckdb().RunFunctionInTransaction([&] {
      Translation translation(context, cluster);
      text = translation.Make(sql, query);
      columns = translation.columns();
    });
  } catch (const duckdb::Exception& exception) {
    throw Located(exception, sql);
  }
  return text ? StartOnTrino(context, cluster, *text, columns) : nullptr;
}

}  // namespace

StatementPtr Offload(StatementContext& context, const std::string& sql, StatementPtr query) {
  const Cluster& cluster =
      RequireCluster(context.service().options().trino.get(), context.workgroup().engine);
  try {
    if (query->type != duckdb::StatementType::SELECT_STATEMENT) throw Unfit("it is an EXPLAIN");
    if (StatementPtr rows = RunOn(cluster, context, sql, *query)) return rows;
  } catch (const Unfit& unfit) {
    const std::string message =
        fmt::format("the query cannot run on the Trino cluster {}: {}", cluster.name, unfit.what());
    if (!cluster.fallback)
      throw Error(ErrorCode::kUnsupported, message, Hint{"run it in a workgroup that has no engine"});
    context.Warn(message + "; the embedded engine runs it");
  }
  return query;
}

}  // namespace tarn::query::trino
