#include "detect/live/silence.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <ranges>
#include <set>
#include <sstream>
#include <utility>

#include "base/text.h"
#include "iceberg/snapshot_properties.h"
#include "ingest/definition/source_definition.h"
#include "ingest/definition/source_library.h"

namespace tarn::detect {
namespace {

using query::StatementContext;

constexpr Micros kMinute = 60 * kMicrosPerSecond;
/// For a source that a server is set to watch or listen for.
constexpr Micros kExpectedWithin = 26 * kMicrosPerHour;
/// Any other must first have come every day of a week, weekend included.
constexpr Micros kSteadyFor = 7 * kMicrosPerDay;
constexpr int kGapsOfSilence = 3;
constexpr Micros kShortestRest = 250 * kMicrosPerMilli;
constexpr Micros kLongestRest = 30 * kMicrosPerSecond;
/// A server that goes longer without a pass was not there to listen.
constexpr Micros kLongestAbsence = kLongestRest + kMinute;

/// What the memo has of a source. Times that are not known are 0.
struct Record {
  Micros heard = 0;
  /// Since when it has had a limit.
  Micros watched = 0;
  /// Its present silence has been reported.
  bool reported = false;
  Micros steady_since = 0;
  Micros longest_gap = 0;
  /// From its last steady week.
  Micros learnt_limit = 0;

  void Hear(Micros time) {
    const Micros gap = time - std::exchange(heard, time);
    reported = false;
    longest_gap = std::max(longest_gap, gap);
    const bool steady = steady_since != 0 && gap <= kExpectedWithin;
    if (steady && time - steady_since < kSteadyFor) return;
    if (steady) learnt_limit = std::max(kMicrosPerHour, kGapsOfSilence * longest_gap);
    steady_since = time;
    longest_gap = 0;
  }
};

std::map<std::string, Record> ReadMemo(const std::string& memo) {
  std::map<std::string, Record> records;
  std::istringstream words(memo);
  Record record;
  for (std::string source; words >> source >> record.heard >> record.watched >> record.reported >>
                           record.steady_since >> record.longest_gap >> record.learnt_limit;)
    records[source] = record;
  return records;
}

std::string MemoLine(const std::string& source, const Record& record) {
  return fmt::format("{} {} {} {:d} {} {} {}\n", source, record.heard, record.watched, record.reported,
                     record.steady_since, record.longest_gap, record.learnt_limit);
}

std::string Spell(Micros time) {
  if (time % kMicrosPerHour == 0) return Counted(time / kMicrosPerHour, "hour");
  if (time % kMinute == 0 || time > kMicrosPerHour) return Counted(time / kMinute, "minute");
  return Counted(time / kMicrosPerSecond, "second");
}

class SilenceDetector final : public Detector {
 public:
  explicit SilenceDetector(const Environment& environment) : environment_(environment) {}

  std::string name() const override { return kSilenceDetector; }
  bool watches_clock() const override { return true; }
  std::vector<catalog::TableName> Tables(StatementContext& /*context*/) override { return {}; }
  /// Arrival times are not stored with the events.
  void Backtest(StatementContext&, const TimeRange&, const MatchSink&) override {}

  Micros interval() const override {
    Micros rest = options_.after > 0 ? *options_.after / 4 : kLongestRest;
    for (const Micros limit : std::views::values(options_.sources)) {
      if (limit > 0) rest = std::min(rest, limit / 4);
    }
    return std::clamp(rest, kShortestRest, kLongestRest);
  }

  std::vector<RuleStanding> Check(StatementContext& /*context*/) override {
    const Sources sources = FindSources();
    std::vector<RuleStanding> standings;
    for (const auto& [source, limit] : options_.sources) {
      if (limit == 0) continue;
      RuleStanding& standing = standings.emplace_back(RuleFor(source, limit));
      if (sources.contains(source)) continue;
      const bool exists = library_.Names().contains(source) || FamilyOf(source) != source;
      standing.state = exists ? RuleStanding::State::kNoTable : RuleStanding::State::kCannotRun;
      standing.reason = exists ? "it has sent nothing yet" : "detect.silence.sources names no such source";
    }
    return standings;
  }

  void Advance(StatementContext& /*context*/, Pass& pass, const MatchSink& sink) override {
    // Between single runs nobody needs to listen: whatever brings the logs runs by itself.
    if (environment_.serves() && pass.now - last_pass_ > kLongestAbsence) listening_since_ = pass.now;
    last_pass_ = pass.now;
    const std::map<std::string, Record> before = ReadMemo(std::exchange(pass.memo, {}));
    for (const auto& [source, tables] : FindSources()) {
      const auto known = before.find(source);
      Record record = known == before.end() ? Record() : known->second;
      std::set<Micros> arrivals;
      for (const Table* table : tables) arrivals.insert(table->appends.begin(), table->appends.end());
      // Only what comes while it is watched shows a source to be steady.
      if (known == before.end() && !arrivals.empty()) record.heard = *arrivals.rbegin();
      for (const Micros time : arrivals) {
        if (time > record.heard) record.Hear(time);
      }
      const Micros limit = LimitOf(source, record);
      if (limit == 0 || record.watched == 0) record.watched = limit == 0 ? 0 : pass.now;
      const Micros quiet = pass.now - std::max({record.heard, record.watched, listening_since_});
      if (limit > 0 && quiet >= limit && !std::exchange(record.reported, true))
        sink(MatchFor(source, tables, record, limit, pass.now));
      pass.memo += MemoLine(source, record);
    }
  }

 private:
  struct Table {
    std::string metadata_location;
    TableUsePtr use;
    /// Empty unless ingest made it, and it has that source's name.
    std::string source;
    std::vector<Micros> appends;
  };
  using Sources = std::map<std::string, std::vector<const Table*>>;

  /// A family counts as one source, apart from the members that tarn.yml names.
  const std::string& FamilyOf(const std::string& source) {
    const auto [family, added] = families_.try_emplace(source, source);
    if (!added) return family->second;
    for (const std::string& name : library_.Names()) {
      try {
        if (source.starts_with(name + "_") && library_.Load(name).tables != nullptr)
          return family->second = name;
      } catch (const Error&) {
        // A definition with a mistake takes in nothing.
      }
    }
    return family->second;
  }

  void Update(Table& table, const catalog::TableRecord& record) const {
    try {
      const std::optional<iceberg::TableVersion> version = environment_.warehouse.Load(record.name);
      if (!version) return;
      const std::string source = version->metadata.Property("tarn.source", "");
      table = {version->metadata_location,
               std::make_shared<TableUse>(TableUse{record.name.ToString(), record.uuid, /*whole=*/true}),
               EqualsIgnoreCase(source, record.name.table) ? ToLower(source) : ""};
      for (const iceberg::Snapshot& snapshot : version->metadata.snapshots) {
        if (Did(snapshot, "append")) table.appends.push_back(snapshot.timestamp_ms * kMicrosPerMilli);
      }
    } catch (const Error& error) {
      // A damaged table takes nothing in, so it falls silent. A failure that may pass says nothing.
      if (error.code() != ErrorCode::kCorrupt && error.code() != ErrorCode::kNotFound) throw;
      if (table.use != nullptr) return;
      table.use = std::make_shared<TableUse>(TableUse{record.name.ToString(), record.uuid, /*whole=*/true});
      if (library_.Names().contains(ToLower(record.name.table))) table.source = ToLower(record.name.table);
    }
  }

  Sources FindSources() {
    std::map<std::string, Table> earlier = tables_;
    tables_.clear();
    Sources sources;
    for (const catalog::TableRecord& record : environment_.warehouse.catalog().ListTables("logs")) {
      if (!record.managed()) continue;
      const std::string key = record.uuid + " " + record.name.table;
      Table& table = tables_[key] = std::move(earlier[key]);
      if (table.metadata_location != record.metadata_location) Update(table, record);
      if (table.source.empty()) continue;
      sources[options_.sources.contains(table.source) ? table.source : FamilyOf(table.source)].push_back(
          &table);
    }
    return sources;
  }

  Micros LimitOf(const std::string& source, const Record& record) {
    if (const auto own = options_.sources.find(source); own != options_.sources.end()) return own->second;
    if (options_.after) return *options_.after;
    if (record.learnt_limit > 0) return record.learnt_limit;
    const auto is_it = [&](const std::string& expected) { return FamilyOf(expected) == source; };
    return std::ranges::any_of(environment_.expected_sources, is_it) ? kExpectedWithin : 0;
  }

  RulePtr RuleFor(const std::string& source, Micros limit) const {
    const std::string text = fmt::format("No event has arrived from {} for {}.", source, Spell(limit));
    return std::make_shared<Rule>(Rule{.kind = RuleKind::kSilence,
                                       .id = "silence:" + source,
                                       .title = source + " has fallen silent",
                                       .description = text,
                                       .level = options_.level,
                                       .version = fmt::format("{}ms", limit / kMicrosPerMilli),
                                       .file = "tarn.yml",
                                       .text = text});
  }

  /// Each silence has a key of its own, so none joins the alert of the one before it.
  Match MatchFor(const std::string& source, const std::vector<const Table*>& tables, const Record& record,
                 Micros limit, Micros now) const {
    Match match{RuleFor(source, limit),
                {.table = tables[0]->use, .ts = now, .fields = {{"source", "", source}}}};
    if (record.heard != 0) match.event.fields.push_back({"last_arrival", "", FormatTime(record.heard)});
    for (const Table* table : tables | std::views::drop(1)) match.also_read.push_back(table->use);
    return match;
  }

  const Environment& environment_;
  const SilenceOptions& options_ = environment_.options.silence;
  const ingest::SourceLibrary library_{environment_.warehouse.sources_folder()};
  std::map<std::string, std::string> families_;
  std::map<std::string, Table> tables_;
  Micros last_pass_ = 0;
  Micros listening_since_ = 0;
};

}  // namespace

std::unique_ptr<Detector> NewSilenceDetector(const Environment& environment) {
  return std::make_unique<SilenceDetector>(environment);
}

}  // namespace tarn::detect
