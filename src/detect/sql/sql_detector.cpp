#include "detect/sql/sql_detector.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <duckdb/main/query_result.hpp>

#include "base/text.h"
#include "detect/alerts/alert_spec.h"
#include "detect/rules/failure.h"
#include "detect/sql/bound_rule.h"
#include "engine/chosen_files.h"
#include "engine/forgiveness.h"
#include "query/parse.h"
#include "query/write/rows.h"

namespace tarn::detect {
namespace {

using engine::Query;
using query::StatementContext;
using Form = SqlRule::Form;

constexpr const char* kForgiven =
    "Its query fails on some events. The rule goes on, with NULL for what fails. `tarn detect run` shows the "
    "error; TRY or TRY_CAST in the query ends this alert.";

/// One of our own queries, over the stored rows and the arrived ones.
Query Compose(const std::string& sql, const std::function<engine::Source()>& stored,
              const std::function<engine::Source()>& arrived) {
  Query query = Verbatim(sql);
  if (stored) Substitute(*query, kStoredRows, stored);
  if (arrived) Substitute(*query, kArrivedRows, arrived);
  return query;
}

std::optional<Micros> Earlier(std::optional<Micros> a, std::optional<Micros> b) {
  return a && b ? std::min(a, b) : a ? a : b;
}

/// The line that names the cause, without the excerpt of the query.
std::string FirstLineOf(const Error& error) {
  const std::string_view text = error.what();
  const std::string reason(text.substr(0, text.find('\n')));
  return error.hint().empty() ? reason : reason + "; " + error.hint();
}

bool IsOfTheLake(const Error& error) {
  using enum ErrorCode;
  return std::ranges::count(std::array{kCancelled, kStorage, kCatalog, kCorrupt, kLimitExceeded},
                            error.code()) > 0;
}

std::vector<TableUsePtr> AllUses(const BoundRule& bound) {
  std::vector<TableUsePtr> uses;
  for (const BoundRule::Part& part : bound.parts()) {
    uses.push_back(part.use);
    uses.insert(uses.end(), part.also_read.begin(), part.also_read.end());
  }
  return uses;
}

/// One backtest or live pass of a rule.
class Run {
 public:
  Run(StatementContext& context, RulePtr rule, const SqlRule& spec, const BoundRule& bound)
      : context_(context), rule_(std::move(rule)), spec_(spec), bound_(bound) {}

  /// Gives the matches of `work`, or none if it fails. Log text is anyone's to write, so a row on which the
  /// query fails must not hold up the rest: the work is then done again with Forgiveness, and this returns
  /// the error.
  std::optional<Error> Give(const std::function<void()>& work, const MatchSink& sink) {
    std::optional<Error> forgiven;
    try {
      work();
    } catch (const Error& error) {
      if (error.code() != ErrorCode::kQueryFailed || !context_.guard().is_owner()) throw;
      forgiven = error;
      found_.reset();
      const engine::Forgiveness forgiveness(context_.duckdb());
      work();
    }
    if (!found_) return forgiven;
    for (const duckdb::DataChunk& chunk : found_->Chunks()) {
      for (duckdb::idx_t row = 0; row < chunk.size(); ++row) {
        const auto copies = chunk.GetValue(chunk.ColumnCount() - 1, row).GetValue<std::int64_t>();
        for (std::int64_t copy = 0; copy < copies; ++copy) sink(MatchAt(chunk, row));
      }
    }
    return forgiven;
  }

  void Backtest(const TimeRange& range) {
    Collect(Compose(BacktestQuery(spec_, bound_.layout(), range, FindBeginning({}, range.since)),
                    [&] { return bound_.StoredRows(); }, {}));
  }

  void Advance(const std::vector<Arrival>& arrivals) {
    duckdb::shared_ptr<duckdb::ColumnDataCollection> arrived = NewCollection();
    for (std::size_t part = 0; part < bound_.parts().size(); ++part) {
      const EventSource& source = bound_.parts()[part].source;
      const FileChoice* added = AddedTo(source, arrivals);
      if (added == nullptr) continue;
      const auto chosen = Choose(*added, !source.view);
      if (spec_.form == Form::kEveryRow) {
        Collect(Compose(PassQuery(spec_, bound_.layout(), {}, {}), {},
                        [&] { return engine::Subquery(bound_.Rows(part, true), kArrivedRows); }));
      } else {
        query::ForEachChunk(context_, bound_.Rows(part, true),
                            [&](duckdb::DataChunk& chunk) { arrived->Append(chunk); });
      }
    }
    const Beginning beginning = FindBeginning(arrivals, std::nullopt);
    if (arrived->Count() == 0 && beginning.before == beginning.after) return;
    duckdb::vector<std::string> names{"origin", "ts", "uid"};
    for (std::size_t i = 0; i < bound_.fields().size(); ++i) names.push_back(fmt::format("c{}", i));
    const auto rows = [&] { return CollectedRows(arrived, names); };
    Collect(Compose(
        PassQuery(spec_, bound_.layout(), SpansOf(rows), beginning), [&] { return bound_.StoredRows(); },
        rows));
  }

 private:
  static const FileChoice* AddedTo(const EventSource& source, const std::vector<Arrival>& arrivals) {
    for (const Arrival& arrival : arrivals) {
      if (EqualsIgnoreCase(arrival.name.ToString(), source.table.ToString()) && !arrival.added.tasks.empty())
        return &arrival.added;
    }
    return nullptr;
  }

  std::unique_ptr<engine::ChosenFiles> Choose(const FileChoice& files, bool table_stays_whole) {
    auto chosen = std::make_unique<engine::ChosenFiles>(context_.duckdb(), files.table, files.tasks);
    chosen->left_out = files.left_out;
    chosen->table_stays_whole = table_stays_whole;
    return chosen;
  }

  /// It spills to disk like any query's.
  duckdb::shared_ptr<duckdb::ColumnDataCollection> NewCollection() {
    duckdb::vector<duckdb::LogicalType> types{duckdb::LogicalType::INTEGER,
                                              duckdb::LogicalType::TIMESTAMP_TZ};
    types.resize(3 + bound_.fields().size(), duckdb::LogicalType::VARCHAR);
    return duckdb::make_shared_ptr<duckdb::ColumnDataCollection>(context_.duckdb(), std::move(types));
  }

  /// So that one late event does not make a pass read all the time since.
  std::vector<TimeRange> SpansOf(const std::function<engine::Source()>& rows) {
    std::vector<TimeRange> spans;
    const std::string sql = fmt::format(
        "SELECT min(t), max(t) + 1 FROM (SELECT epoch_us(ts) AS t FROM {}) GROUP BY t // {} ORDER BY 1",
        kArrivedRows, kMicrosPerHour);
    query::ForEachChunk(context_, Compose(sql, {}, rows), [&](duckdb::DataChunk& chunk) {
      for (duckdb::idx_t row = 0; row < chunk.size(); ++row)
        spans.push_back(
            {chunk.GetValue(0, row).GetValue<Micros>(), chunk.GetValue(1, row).GetValue<Micros>()});
    });
    return spans;
  }

  /// Of a query for at most one time, over a table and its chosen files.
  std::optional<Micros> TimeOf(const catalog::TableName& table, const std::string& select) {
    const std::string sql = fmt::format(fmt::runtime("SELECT epoch_us((" + select + ")::TIMESTAMPTZ)"),
                                        fmt::arg("stored", kStoredRows), fmt::arg("arrived", kArrivedRows));
    std::optional<Micros> time;
    query::ForEachChunk(context_,
                        Compose(
                            sql, [&] { return TableNamed(table); }, ChosenRows),
                        [&](duckdb::DataChunk& chunk) {
                          if (const duckdb::Value value = chunk.GetValue(0, 0); !value.IsNull())
                            time = value.GetValue<Micros>();
                        });
    return time;
  }

  /// Only rows from `since`, or from the earliest arrival, can turn out to be first.
  Beginning FindBeginning(const std::vector<Arrival>& arrivals, std::optional<Micros> since) {
    if (!spec_.learn) return {};
    for (const BoundRule::Part& part : bound_.parts()) {
      if (const FileChoice* added = AddedTo(part.source, arrivals)) {
        const auto chosen = Choose(*added, true);
        since = Earlier(since, TimeOf(part.source.table, "SELECT min(ts) FROM {arrived}"));
      }
    }
    // Usually the learning is long over, which any one old event shows.
    if (since) {
      const Micros early = *since - *spec_.learn;
      const std::string any =
          fmt::format("SELECT ts FROM {{stored}} WHERE ts <= make_timestamptz({}::BIGINT) LIMIT 1", early);
      for (const BoundRule::Part& part : bound_.parts()) {
        if (TimeOf(part.source.table, any)) return {early, early};
      }
    }
    Beginning beginning;
    for (const BoundRule::Part& part : bound_.parts()) {
      const std::optional<Micros> after = TimeOf(part.source.table, "SELECT min(ts) FROM {stored}");
      const FileChoice* added = AddedTo(part.source, arrivals);
      beginning = {
          Earlier(beginning.before, added != nullptr ? EarliestWithout(part.source.table, *added) : after),
          Earlier(beginning.after, after)};
    }
    return beginning;
  }

  std::optional<Micros> EarliestWithout(const catalog::TableName& table, const FileChoice& added) {
    const auto chosen = Choose(added, true);
    const std::string last = "(SELECT coalesce(max(ts), '-infinity') FROM {arrived})";
    const std::optional<Micros> among =
        TimeOf(table, "SELECT min(ts) FROM (SELECT ts FROM {stored} WHERE ts <= " + last +
                          " EXCEPT ALL SELECT ts FROM {arrived})");
    return among ? among : TimeOf(table, "SELECT min(ts) FROM {stored} WHERE ts > " + last);
  }

  Match MatchAt(const duckdb::DataChunk& chunk, duckdb::idx_t row) const {
    const BoundRule::Part& part = bound_.parts().at(chunk.GetValue(0, row).GetValue<std::int32_t>());
    Match match{.rule = rule_,
                .event = {.table = part.use, .ts = chunk.GetValue(1, row).GetValue<Micros>()},
                .also_read = part.also_read};
    if (const duckdb::Value uid = chunk.GetValue(2, row); !uid.IsNull())
      match.event.uid = duckdb::StringValue::Get(uid);
    for (std::size_t i = 0; i < bound_.fields().size(); ++i) {
      const duckdb::Value value = chunk.GetValue(3 + i, row);
      if (value.IsNull()) continue;
      const auto column = part.columns.find(ToLower(bound_.fields()[i]));
      match.event.fields.push_back({.name = bound_.fields()[i],
                                    .column = column == part.columns.end() ? "" : column->second,
                                    .value = duckdb::StringValue::Get(value)});
    }
    return match;
  }

  void Collect(Query matches) {
    query::ForEachChunk(context_, std::move(matches), [&](duckdb::DataChunk& chunk) {
      if (!found_) found_.emplace(context_.duckdb(), chunk.GetTypes());
      found_->Append(chunk);
    });
  }

  StatementContext& context_;
  RulePtr rule_;
  const SqlRule& spec_;
  const BoundRule& bound_;
  std::optional<duckdb::ColumnDataCollection> found_;
};

/// It remembers nothing: each pass asks the tables what held before.
class SqlDetector final : public Detector {
 public:
  SqlDetector(RulePtr rule, SqlRule spec) : rule_(std::move(rule)), spec_(std::move(spec)) {}

  std::string name() const override { return "sql:" + rule_->id; }
  Micros interval() const override { return spec_.every; }

  std::vector<catalog::TableName> Tables(StatementContext& context) override {
    std::vector<catalog::TableName> tables;
    try {
      for (const EventSource& source : FindSources(context, spec_)) tables.push_back(source.table);
    } catch (const Error& error) {
      if (IsOfTheLake(error)) throw;  // Check() tells any other.
    }
    return tables;
  }

  std::vector<RuleStanding> Check(StatementContext& context) override {
    std::optional<BoundRule> bound;
    return {Bind(context, bound)};
  }

  void Backtest(StatementContext& context, const TimeRange& range, const MatchSink& sink) override {
    std::optional<BoundRule> bound;
    Bind(context, bound);
    if (!bound) return;
    try {
      bound->FindUses();
      Run run(context, rule_, spec_, *bound);
      if (const std::optional<Error> error = run.Give([&] { run.Backtest(range); }, sink)) {
        context.Warn(fmt::format("{}: rule {} fails on some events, and takes NULL for what fails: {}",
                                 rule_->file, rule_->id, FirstLineOf(*error)));
      }
    } catch (const Error& error) {
      if (error.code() != ErrorCode::kQueryFailed) throw;
      throw RuleFailed(rule_, error);
    }
  }

  void Advance(StatementContext& context, Pass& pass, const MatchSink& sink) override {
    if (std::ranges::all_of(pass.arrivals, [](const Arrival& each) { return each.added.tasks.empty(); }))
      return;
    std::optional<BoundRule> bound;
    const RuleStanding standing = Bind(context, bound);
    if (!bound)
      throw Error(ErrorCode::kInvalidConfig,
                  fmt::format("rule '{}' cannot run: {}", rule_->id, standing.reason));
    try {
      bound->FindUses();
      Run run(context, rule_, spec_, *bound);
      if (run.Give([&] { run.Advance(pass.arrivals); }, sink))
        sink(FailureOf(*rule_, kForgiven, pass.now, AllUses(*bound)));
    } catch (const Error& error) {
      if (IsOfTheLake(error)) throw;
      // DuckDB's message may quote a cell, and this one goes to the server's log.
      throw Error(error.code(), fmt::format("the query of rule '{}' failed on a new event", rule_->id),
                  Hint{"`tarn detect run` shows the error"});
    }
  }

 private:
  /// Sets `bound` if the rule runs.
  RuleStanding Bind(StatementContext& context, std::optional<BoundRule>& bound) const {
    RuleStanding standing{.rule = rule_};
    try {
      const std::vector<EventSource> sources = FindSources(context, spec_);
      for (const EventSource& source : sources) standing.tables.push_back(source.table.ToString());
      std::vector<std::string> notes;
      for (const std::vector<std::string>& path : spec_.tables) {
        const std::string name = context.Qualify(path).ToString();
        if (std::ranges::none_of(sources, [&](const EventSource& source) {
              return EqualsIgnoreCase(source.view.value_or(source.table).ToString(), name);
            }))
          notes.push_back("the lake has no table for " + name);
      }
      if (sources.empty()) {
        standing.state = RuleStanding::State::kNoTable;
      } else {
        std::ranges::copy(bound.emplace(context, *rule_, spec_, sources).caveats(),
                          std::back_inserter(notes));
      }
      standing.reason = fmt::format("{}", fmt::join(notes, "; "));
    } catch (const Error& error) {
      if (IsOfTheLake(error)) throw;
      standing.state = RuleStanding::State::kCannotRun;
      standing.reason = FirstLineOf(error);
    }
    return standing;
  }

  RulePtr rule_;
  SqlRule spec_;
};

}  // namespace

std::unique_ptr<Detector> NewSqlDetector(RulePtr rule, const YAML::Node& document) {
  SqlRule spec = ParseSqlRule(document);
  try {
    query::ParseQuery(spec.sql);
  } catch (const Error& error) {
    throw Error(ErrorCode::kInvalidConfig, "`sql` must be one SELECT: " + FirstLineOf(error));
  }
  // Otherwise each row of one burst would open an alert of its own.
  if (spec.form != Form::kEveryRow) {
    auto keyed = std::make_shared<Rule>(*rule);
    SetDefaultKey(*keyed, spec.by);
    rule = std::move(keyed);
  }
  return std::make_unique<SqlDetector>(std::move(rule), std::move(spec));
}

}  // namespace tarn::detect
