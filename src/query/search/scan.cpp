#include "query/search/scan.h"

#include <fmt/format.h>

#include <charconv>
#include <duckdb/parser/keyword_helper.hpp>

#include "engine/chosen_files.h"
#include "engine/statement_io.h"
#include "index/narrowing.h"
#include "query/commands/context.h"
#include "query/parse.h"
#include "query/result_json.h"
#include "query/result_reader.h"
#include "query/row_visitor.h"
#include "query/search/description.h"
#include "query/search/functions.h"
#include "query/search/probe.h"

namespace tarn::query::search {
namespace {

using iceberg::Predicate;
using iceberg::TypeId;

constexpr const char* kPath = "http_request.url.path";
constexpr const char* kQuery = "http_request.url.query_string";
constexpr const char* kUrl = "http_request.url.url_string";
/// DuckDB keeps the first rows in memory.
constexpr std::int64_t kMostSortedInSql = 100'000;

const Leaf* UrlPart(const Scan& scan, const char* name) {
  const Leaf* leaf = scan.matcher.Has(Kind::kUrl) ? scan.target.Find(name) : nullptr;
  return leaf != nullptr && leaf->text() ? leaf : nullptr;
}

std::string TimeSql(const Scan& scan) { return fmt::format("epoch_us({})", scan.target.time.sql); }

std::string Call(const char* function, const Scan& scan, const std::string& time = "0") {
  const auto part = [&](const char* name) {
    const Leaf* leaf = UrlPart(scan, name);
    return leaf == nullptr ? "NULL::VARCHAR" : leaf->sql;
  };
  std::string sql = fmt::format("{}({}, coalesce({} || coalesce('?' || {}, ''), {})", function, time,
                                part(kPath), part(kQuery), part(kUrl));
  for (const Leaf* leaf : scan.fields)
    sql += ", " + (scan.idle.contains(leaf->id) ? "NULL::VARCHAR" : leaf->sql);
  return sql + ")";
}

std::string FromWhere(const Scan& scan) {
  const auto quoted = [](const std::string& name) { return duckdb::KeywordHelper::WriteQuoted(name, '"'); };
  const Target& target = scan.target;
  std::string sql = fmt::format("FROM {}.{} AS {} WHERE true", quoted(target.name.database),
                                quoted(target.name.table), kRow);
  for (const auto& [end, sign] : {std::pair(scan.range.since, ">="), std::pair(scan.range.until, "<")}) {
    if (!end) continue;
    sql += fmt::format(" AND {} {} make_timestamp{}({}::BIGINT)", target.time.sql, sign,
                       target.time.type == TypeId::kTimestampTz ? "tz" : "", *end);
  }
  return sql;
}

template <typename Number>
Number TakeNumber(std::string_view& text) {
  Number number = 0;
  const char* end = std::from_chars(text.begin(), text.end(), number).ptr;
  text.remove_prefix(std::min<std::size_t>(end - text.begin() + 1, text.size()));
  return number;
}

/// A filtered caller's query always runs, so that their audit record is the same whatever was skipped.
bool MustRun(const Scan& scan) {
  return !scan.fields.empty() && (!scan.files.empty() || scan.target.filtered);
}

void Run(StatementContext& context, Scan& scan, const std::string& sql, RowVisitor visitor) {
  engine::ChosenFiles chosen(context.duckdb(), *scan.target.table, std::move(scan.files));
  chosen.left_out = std::move(scan.left_out);
  std::int64_t rows = 0;
  StreamRows(*context.Start(ParseVerbatim(sql)), [](auto /*total*/) {}, visitor, rows);
}

}  // namespace

Scan::Scan(const Target& table, const Matcher& indicators, bool look_deep)
    : target(table), matcher(indicators), deep(look_deep) {
  for (const Leaf& leaf : target.leaves) {
    if (deep ? leaf.text() : leaf.kind && matcher.LooksIn(*leaf.kind)) fields.push_back(&leaf);
  }
  for (const Leaf& leaf : target.accounts) {
    if (matcher.has_accounts()) fields.push_back(&leaf);
  }
}

std::vector<const Leaf*> Scan::Tested() const {
  std::vector<const Leaf*> tested = fields;
  for (const char* name : {kPath, kQuery, kUrl}) {
    if (const Leaf* leaf = UrlPart(*this, name)) tested.push_back(leaf);
  }
  return tested;
}

void ChooseFiles(StatementContext& context, Scan& scan) {
  const Target& target = scan.target;
  const iceberg::TableMetadata& table = *target.table;
  context.guard().activity().NoteTable(target.name.ToString(), table.current_snapshot_id);
  const iceberg::Snapshot* snapshot = table.current_snapshot();
  if (snapshot == nullptr || scan.fields.empty()) return;

  Predicate within{.op = Predicate::Op::kAnd};
  if (target.time.always_clear && target.time.type != TypeId::kDate) {
    const TimeRange& range = scan.range;
    if (range.since)
      within.children.push_back({Predicate::Op::kGreaterEqual, target.time.id, {*range.since}});
    if (range.until) within.children.push_back({Predicate::Op::kLess, target.time.id, {*range.until}});
  }
  engine::StatementIo& io = engine::StatementIo::Of(context.duckdb());
  iceberg::ScanPlan plan = iceberg::PlanScan(io.store(), table, *snapshot, within);
  io.CountTable(fmt::format("{}@{}", table.uuid, snapshot->id), plan.files_total);
  scan.files = std::move(plan.tasks);
  if (const std::optional<index::Probe> probe = scan.files.empty() ? std::nullopt : ProbeFor(scan)) {
    index::Narrowing narrowing = index::Narrow(io.store(), table, *probe, scan.files);
    // Both depend on what is hidden, which a workgroup's cutoff and the audit record's columns would tell.
    if (target.filtered) return;
    io.CountBytes(narrowing.bytes_read);
    scan.idle = std::move(narrowing.idle_fields);
  }
}

std::unordered_map<std::uint32_t, Tally> CountEvents(StatementContext& context, Scan& scan) {
  if (!MustRun(scan)) return {};
  const Lending lending(context.duckdb(), scan);
  Run(context, scan,
      fmt::format("SELECT max({}) {}", Call(kCountFunction, scan, TimeSql(scan)), FromWhere(scan)),
      RowVisitor([](const Value& /*row*/) {}));
  return lending.Tallies();
}

void VisitEvents(StatementContext& context, Scan& scan, const Wanted& wanted,
                 const std::function<void(const FoundEvent&)>& visit) {
  if (!MustRun(scan)) return;
  const Leaf* uid = UidOf(scan.target);
  std::string sql = fmt::format(
      "SELECT {}, {}, {}, coalesce({}::VARCHAR, ''), {} {} AND {}", TimeSql(scan), Call(kHitsFunction, scan),
      wanted.description ? DescriptionSql(scan.target) : "''", uid == nullptr ? "NULL" : uid->sql,
      wanted.json ? kRow : "NULL", FromWhere(scan), Call(kMatchesFunction, scan));
  if (wanted.first && *wanted.first <= kMostSortedInSql)
    sql += fmt::format(" ORDER BY 1 {} NULLS LAST, 2, 3, 4 LIMIT {}", wanted.newest_first ? "DESC" : "ASC",
                       *wanted.first);
  const Lending lending(context.duckdb(), scan);
  Run(context, scan, sql, RowVisitor([&](const Value& row) {
        std::string_view time = row[0].text();
        const std::string json = wanted.json ? ToBriefJson(row[4]) : "";
        visit({row[0].null() ? kNoTime : TakeNumber<Micros>(time), row[1].text(), row[2].text(),
               row[3].text(), json});
      }));
}

std::string WriteHits(const std::vector<Hit>& hits) {
  std::string text;
  for (const Hit& hit : hits)
    fmt::format_to(std::back_inserter(text), "{} {} {} {}", hit.indicator, hit.field, hit.value.size(),
                   hit.value);
  return text;
}

std::vector<Hit> ReadHits(std::string_view hits) {
  std::vector<Hit> read;
  while (!hits.empty()) {
    Hit& hit = read.emplace_back(Hit{TakeNumber<std::uint32_t>(hits), TakeNumber<std::uint32_t>(hits)});
    const auto size = TakeNumber<std::size_t>(hits);
    hit.value = hits.substr(0, size);
    hits.remove_prefix(hit.value.size());
  }
  return read;
}

}  // namespace tarn::query::search
