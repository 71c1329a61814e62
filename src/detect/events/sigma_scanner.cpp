#include "detect/events/sigma_scanner.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <tuple>

#include "detect/events/seen_tables.h"
#include "iceberg/metadata_file.h"
#include "ingest/definition/source_name.h"
#include "query/commands/context.h"

namespace tarn::detect {
namespace {

using Standing = RuleStanding::State;

/// Differs whenever rules would find their fields elsewhere.
std::string Fingerprint(const SeenTable& table) {
  std::set<std::tuple<int, int, bool>> shown;
  for (const policy::Window& window : table.sight.windows) {
    for (const auto& [id, mask] : window.cells)
      shown.emplace(id, static_cast<int>(mask.kind), window.rows.has_value());
  }
  const iceberg::TableMetadata& metadata = *table.metadata;
  return fmt::format("{} {} {} {} {} {} {}", metadata.uuid, metadata.current_schema_id, table.sight.whole,
                     shown, metadata.Property("tarn.source", ""), metadata.Property("tarn.classes", ""),
                     metadata.Property("tarn.lineage", ""));
}

std::string Described(const LogSource& logsource) {
  std::vector<std::string> parts;
  for (const auto& [key, value] :
       {std::pair("product", logsource.product), std::pair("category", logsource.category),
        std::pair("service", logsource.service)}) {
    if (!value.empty()) parts.push_back(fmt::format("{} {}", key, value));
  }
  return parts.empty() ? "a rule without a logsource" : fmt::to_string(fmt::join(parts, ", "));
}

/// For one who has taken a source's name for a log source.
std::string SourceMeant(const LogSource& logsource, const std::set<std::string>& sources) {
  if (logsource.product == "tarn") return "";
  for (const std::string& name : {logsource.product + "_" + logsource.service, logsource.service,
                                  logsource.category, logsource.product}) {
    if (const std::string source = ingest::NormalSourceName(name); sources.contains(source))
      return fmt::format("; for the events of the source {0}, write {{product: tarn, service: {0}}}", source);
  }
  return "";
}

void AddReason(const std::string& reason, RuleStanding& standing) {
  standing.reason.append(standing.reason.empty() ? "" : "; ").append(reason);
}

std::string ReasonOf(const std::string& table, const TableRules::Fit& fit) {
  return fmt::format("{}: {}", table, fmt::join(fit.reasons, ", and "));
}

}  // namespace

struct SigmaScanner::State {
  struct Table {
    catalog::TableName name;
    std::string source;
    std::string fingerprint;
    /// Where its metadata was when the owner last looked.
    std::string location;
    /// Null if it, or its source's definition, cannot be read.
    std::unique_ptr<TableRules> rules;
    std::string problem;
  };

  /// The readable log tables, each brought up to date. With `only`, just that one, at the statement's
  /// version.
  std::vector<Table*> Look(query::StatementContext& context, const catalog::TableName* only = nullptr);
  void Update(query::StatementContext& context, const catalog::TableRecord& record, Table& table);
  void AddProblem(const Table& table, std::vector<RuleStanding>& standings);
  void ExplainUnserved(const std::vector<Table*>& seen, std::vector<RuleStanding>& standings);
  bool WouldServe(const std::string& source, const LogSource& logsource);

  std::vector<SigmaRule> rules;
  SourceShelf shelf;
  std::map<std::string, Table> tables;
};

std::vector<SigmaScanner::State::Table*> SigmaScanner::State::Look(query::StatementContext& context,
                                                                   const catalog::TableName* only) {
  if (rules.empty()) return {};
  if (shelf.Refresh(SourcesFolder(context))) tables.clear();
  std::vector<Table*> seen;
  std::set<std::string> present;
  for (const catalog::TableRecord& record : ReadableLogTables(context)) {
    const std::string name = record.name.ToString();
    present.insert(name);
    if (only != nullptr && only->ToString() != name) continue;
    Table& table = *seen.emplace_back(&tables[name]);
    if (only != nullptr || !context.guard().is_owner() || table.location != record.metadata_location)
      Update(context, record, table);
  }
  std::erase_if(tables, [&](const auto& entry) { return !present.contains(entry.first); });
  return seen;
}

void SigmaScanner::State::Update(query::StatementContext& context, const catalog::TableRecord& record,
                                 Table& table) {
  const std::string told = table.problem;
  try {
    const SeenTable seen = See(context, record);
    if (seen.metadata == nullptr) {
      table = {record.name};
      return;
    }
    if (std::string fingerprint = Fingerprint(seen); fingerprint != table.fingerprint) {
      table = {record.name, seen.metadata->Property("tarn.source", "")};
      const SourceShelf::Entry& entry = shelf.Load(table.source);
      if (entry.source != nullptr)
        table.rules =
            std::make_unique<TableRules>(rules, record.name, *seen.metadata, entry.source, seen.sight);
      if (!entry.mistake.empty()) table.problem = "its source's definition has a mistake: " + entry.mistake;
      table.fingerprint = std::move(fingerprint);
    }
    table.location = record.metadata_location;
  } catch (const Error& error) {
    const ErrorCode code = error.code();
    if (code == ErrorCode::kCancelled || code == ErrorCode::kCatalog || code == ErrorCode::kStorage) throw;
    table = {.name = record.name, .source = record.name.table, .problem = "it cannot be read"};
    if (context.guard().is_owner()) table.problem += fmt::format(": {}", error.what());
  }
  if (table.rules == nullptr && table.problem != told)
    context.Warn(fmt::format("no Sigma rule runs on {}, since {}", record.name.ToString(), table.problem));
}

bool SigmaScanner::State::WouldServe(const std::string& source, const LogSource& logsource) {
  if (logsource.product == "tarn") return NamesSource(logsource, source);
  return !shelf.SectionOf(source).WaysTo(logsource).empty();
}

void SigmaScanner::State::AddProblem(const Table& table, std::vector<RuleStanding>& standings) {
  for (std::size_t rule = 0; rule < rules.size(); ++rule) {
    const LogSource& logsource = rules[rule].logsource;
    if (!NamesClass(logsource) && !WouldServe(table.source, logsource)) continue;
    if (standings[rule].state == Standing::kNoSource) standings[rule].state = Standing::kCannotRun;
    AddReason(fmt::format("{}: {}", table.name.ToString(), table.problem), standings[rule]);
  }
}

/// Tries the rules that run nowhere on the tables that sources would make.
void SigmaScanner::State::ExplainUnserved(const std::vector<Table*>& seen,
                                          std::vector<RuleStanding>& standings) {
  std::vector<std::size_t> unserved;
  for (std::size_t rule = 0; rule < rules.size(); ++rule) {
    if (standings[rule].state != Standing::kNoSource) continue;
    if (NamesClass(rules[rule].logsource)) {
      standings[rule].state = Standing::kNoTable;
      standings[rule].reason = "no table has events of that class yet";
    } else {
      unserved.push_back(rule);
    }
  }
  if (unserved.empty()) return;
  std::map<std::size_t, std::vector<std::string>> awaited;
  for (const std::string& source : shelf.Names()) {
    if (std::ranges::count(seen, source, &Table::source) > 0) continue;
    std::vector<std::size_t> places;
    std::vector<SigmaRule> tried;
    for (const std::size_t rule : unserved) {
      if (!WouldServe(source, rules[rule].logsource)) continue;
      places.push_back(rule);
      tried.push_back(rules[rule]);
    }
    if (tried.empty()) continue;
    const SourceShelf::Entry& entry = shelf.Load(source);
    if (entry.source == nullptr) {
      AddProblem({.name = {"logs", source}, .source = source, .problem = entry.mistake}, standings);
      continue;
    }
    const iceberg::TableMetadata table =
        iceberg::NewTableMetadata("", entry.source->schema, {}, {{"tarn.source", source}});
    const TableRules trial(tried, {"logs", source}, table, entry.source, {.whole = true});
    for (const TableRules::Fit& fit : trial.fits()) {
      RuleStanding& standing = standings[places[fit.rule]];
      if (fit.condition != nullptr) {
        awaited[places[fit.rule]].push_back(source);
      } else {
        standing.state = Standing::kCannotRun;
        AddReason(ReasonOf("source " + source, fit), standing);
      }
    }
  }
  const std::map<std::string, std::string> unread = shelf.UnreadSections();
  for (const std::size_t rule : unserved) {
    RuleStanding& standing = standings[rule];
    if (awaited.contains(rule)) {
      standing.state = Standing::kNoTable;
      standing.reason =
          fmt::format("there is no table of the source {} yet", fmt::join(awaited[rule], " or "));
    } else if (standing.state == Standing::kNoSource) {
      standing.reason = "no source serves " + Described(rules[rule].logsource) +
                        SourceMeant(rules[rule].logsource, shelf.Names());
      if (rules[rule].logsource.product == "tarn") continue;
      for (const auto& [source, mistake] : unread)
        AddReason(fmt::format("the source {} might, but its definition has a mistake: {}", source, mistake),
                  standing);
    }
  }
}

SigmaScanner::SigmaScanner(std::vector<SigmaRule> rules)
    : state_(std::make_unique<State>(State{.rules = std::move(rules)})) {}

SigmaScanner::~SigmaScanner() = default;

std::vector<RuleStanding> SigmaScanner::Check(query::StatementContext& context) {
  std::vector<RuleStanding> standings;
  standings.reserve(state_->rules.size());
  for (const SigmaRule& rule : state_->rules) standings.push_back({rule.rule, Standing::kNoSource});
  const std::vector<State::Table*> seen = state_->Look(context);
  for (const State::Table* table : seen) {
    if (table->rules == nullptr) continue;
    for (const TableRules::Fit& fit : table->rules->fits()) {
      RuleStanding& standing = standings[fit.rule];
      if (fit.condition != nullptr) standing.tables.push_back(table->name.ToString());
      standing.state = standing.tables.empty() ? Standing::kCannotRun : Standing::kRuns;
      if (!fit.reasons.empty()) AddReason(ReasonOf(table->name.ToString(), fit), standing);
    }
  }
  for (const State::Table* table : seen) {
    if (!table->problem.empty()) state_->AddProblem(*table, standings);
  }
  state_->ExplainUnserved(seen, standings);
  return standings;
}

std::vector<catalog::TableName> SigmaScanner::Tables(query::StatementContext& context) {
  std::vector<catalog::TableName> names;
  for (const State::Table* table : state_->Look(context)) {
    if (table->rules != nullptr && table->rules->any_runs()) names.push_back(table->name);
  }
  return names;
}

std::vector<TableUsePtr> SigmaScanner::UsesOf(query::StatementContext& context, std::size_t rule) {
  std::vector<TableUsePtr> uses;
  for (const State::Table* table : state_->Look(context)) {
    if (table->rules == nullptr) continue;
    const std::vector<TableRules::Fit>& fits = table->rules->fits();
    const auto fit = std::ranges::lower_bound(fits, rule, {}, &TableRules::Fit::rule);
    if (fit != fits.end() && fit->rule == rule && fit->use != nullptr) uses.push_back(fit->use);
  }
  return uses;
}

void SigmaScanner::Scan(query::StatementContext& context, const Rows& rows,
                        const std::function<void(std::size_t rule, Event event)>& visit) {
  if (rows.files != nullptr && rows.files->tasks.empty()) return;
  for (const State::Table* table : state_->Look(context, &rows.table)) {
    if (table->rules == nullptr || !table->rules->any_runs()) continue;
    TableRules& rules = *table->rules;
    ScanCells(context, rows, rules.columns(), rules.cells(),
              [&](TableRules::Batch& batch) { rules.Match(batch, visit); });
  }
}

}  // namespace tarn::detect
