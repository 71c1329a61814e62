#include <fmt/format.h>

#include "base/text.h"
#include "engine/statement_io.h"
#include "query/parse.h"
#include "query/write/rows.h"
#include "query/write/statements.h"
#include "query/write/target.h"
#include "upkeep/compaction.h"
#include "upkeep/index_care.h"
#include "upkeep/manifests.h"

namespace tarn::query {
namespace {

using upkeep::Layout;

void ReadLayout(Cursor& sql, upkeep::CompactionRequest& request) {
  if (sql.Take("bin_pack") || sql.Take("binpack")) return;
  if (sql.Take("zorder") || sql.Take("z_order")) {
    request.layout = Layout::kZOrder;
  } else if (sql.Take("sort")) {
    request.layout = Layout::kSort;
  } else {
    sql.Fail("BIN_PACK, SORT or ZORDER");
  }
  sql.Take("by");
  if (!sql.Take("(")) sql.Fail("the columns to order by, in brackets");
  do {
    upkeep::SortColumn& column = request.columns.emplace_back(sql.Path());
    if (request.layout == Layout::kZOrder) continue;
    column.descending = !sql.Take("asc") && sql.Take("desc");
    column.nulls_first = !sql.Take("nulls last") && sql.Take("nulls first");
  } while (sql.Take(","));
  sql.Expect(")");
}

iceberg::Predicate ReadFilter(const Target& target, const std::string& condition) {
  const auto query = ParseQuery("SELECT 1 WHERE " + condition);
  const auto* select = dynamic_cast<const duckdb::SelectNode*>(query->node.get());
  if (select == nullptr || !select->modifiers.empty() || !select->groups.group_expressions.empty() ||
      select->having || select->qualify || select->sample)
    throw Error(ErrorCode::kInvalidSql, "expected only a condition after WHERE");
  iceberg::Predicate filter = target.Analyse(select->where_clause.get()).accepted;
  if (filter.children.empty()) {
    throw Error(ErrorCode::kInvalidSql, "this condition cannot choose among the table's files",
                Hint{"compare a bare column with constants, as in ts >= TIMESTAMP '2026-01-01'"});
  }
  return filter;
}

std::string Describe(const upkeep::CompactionReport& report, const std::string& table) {
  if (report.partitions == 0) return "no file of " + table + " needs rewriting";
  std::string text =
      fmt::format("rewrote {} of {} into {}, in {}", Counted(report.files_removed, "file"), table,
                  FormatCount(report.files_added), Counted(report.partitions, "partition"));
  if (report.delete_files_folded > 0)
    text += ", folding in " + Counted(report.delete_files_folded, "delete file");
  return text;
}

}  // namespace

void Optimize(Cursor& sql, StatementContext& context) {
  upkeep::CompactionRequest request{.table = context.Qualify(sql.Path()), .cancel = context.cancel()};
  const std::string name = request.table.ToString();
  if (sql.Take("rewrite manifests")) {
    sql.ExpectEnd();
    RequireWritableTable(context, request.table);
    const auto report = upkeep::RewriteManifests(context.warehouse(), request.table, context.cancel(),
                                                 context.service().options().scratch_folder);
    context.Report(fmt::format("{} had {}, and has {}", name, Counted(report.manifests_before, "manifest"),
                               FormatCount(report.manifests_after)));
    return;
  }
  if (sql.Take("rewrite index")) {
    sql.ExpectEnd();
    RequireWritableTable(context, request.table);
    return context.Report(upkeep::RewriteIndex(context.warehouse(), request.table, context.cancel()));
  }
  if (!sql.Take("rewrite data")) sql.Fail("REWRITE DATA, REWRITE MANIFESTS or REWRITE INDEX");
  if (sql.Take("using")) ReadLayout(sql, request);
  const std::string condition = sql.Take("where") ? sql.SqlUntil() : "";
  sql.ExpectEnd();
  RetryOnConflict(context, [&] {
    const Target target(context, request.table, policy::Permission::kAlter);
    if (!condition.empty()) request.filter = ReadFilter(target, condition);
  });

  const upkeep::CompactionReport report =
      upkeep::Compact(context.warehouse(), context.service().database(), request);
  // It read on a connection of its own.
  engine::StatementIo& io = engine::StatementIo::Of(context.duckdb());
  io.CountBytes(report.bytes_read);
  io.CountTable(name, report.files_total);
  for (std::int64_t file = 0; file < report.files_removed; ++file) io.CountOpen(file);
  if (report.partitions_skipped == 0) return context.Report(Describe(report, name));
  if (report.partitions > 0) context.Report(Describe(report, name));
  throw Error(ErrorCode::kCommitConflict,
              fmt::format("other writers kept changing {} of {}, which stay as they were",
                          Counted(report.partitions_skipped, "partition"), name),
              Hint{"run it again later"});
}

}  // namespace tarn::query
