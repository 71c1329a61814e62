#include "detect/lists/list_detector.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "base/crypto.h"
#include "catalog/materialized_view.h"
#include "detect/alerts/alert_spec.h"
#include "query/commands/context.h"
#include "query/search/saved_lists.h"
#include "query/search/scan.h"

namespace tarn::detect {
namespace {

namespace search = query::search;
using search::SavedList;

constexpr const char* kIndicatorField = "indicator";
constexpr std::size_t kVersionDigits = 12;

bool RaisesAlerts(const SavedList& list) { return list.level != search::kNoAlerts; }

/// Its version leaves out the entries. Else each update of a feed would raise every open alert again.
RulePtr RuleOf(const SavedList& list) {
  const auto rule = std::make_shared<Rule>();
  rule->kind = RuleKind::kList;
  rule->id = "list:" + list.name;
  rule->name = list.name;
  rule->title = "An indicator of the list " + list.name;
  rule->description = list.description;
  rule->level = FindLevel(list.level).value_or(Level::kMedium);
  rule->text = fmt::format("list: {}\nlevel: {}\nwindow: {}s\n", list.name, list.level,
                           list.window / kMicrosPerSecond);
  rule->version = Sha256(rule->text).substr(0, kVersionDigits);
  rule->alert = std::make_shared<AlertSpec>(AlertSpec{
      .dedup = {kIndicatorField}, .window = list.window, .title = "{indicator} is on the list " + list.name});
  return rule;
}

struct Watched {
  Watched(SavedList saved, std::vector<search::Indicator> its_entries)
      : list(std::move(saved)), entries(std::move(its_entries)), matcher(entries), rule(RuleOf(list)) {}

  SavedList list;
  std::vector<search::Indicator> entries;
  search::Matcher matcher;
  RulePtr rule;
};

TableUsePtr UseOf(const search::Scan& scan) {
  const search::Target& target = scan.target;
  TableUse use{.name = target.name.ToString(), .uuid = target.table->uuid, .field_ids = {target.time.id}};
  for (const search::Leaf* leaf : scan.Tested()) use.field_ids.insert(leaf->id);
  if (const search::Leaf* uid = UidOf(target)) use.field_ids.insert(uid->id);
  return std::make_shared<TableUse>(std::move(use));
}

/// Empty for a list, of which an element matched.
std::string ColumnOf(const search::Leaf& leaf) {
  const bool plain =
      leaf.name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_.") == std::string::npos;
  if (leaf.in_list || !plain) return {};
  std::string quoted = "\"";
  for (const char c : leaf.name) quoted += c == '.' ? std::string("\".\"") : std::string(1, c);
  return quoted + '"';
}

void GiveMatches(query::StatementContext& context, const Watched& watched, search::Scan& scan,
                 const MatchSink& sink) {
  const TableUsePtr use = UseOf(scan);
  // Feeds list URLs on hosts that everyone visits.
  scan.whole_urls = true;
  VisitEvents(context, scan, {}, [&](const search::FoundEvent& found) {
    std::map<std::uint32_t, Event> by_indicator;
    for (search::Hit& hit : search::ReadHits(found.hits)) {
      Event& event = by_indicator[hit.indicator];
      if (event.fields.empty()) {
        event = {use, found.ts == search::kNoTime ? Now() : found.ts, std::string(found.uid)};
        event.fields = {{kIndicatorField, "", watched.entries[hit.indicator].value},
                        {"list_version", "", std::to_string(watched.list.version)}};
      }
      const search::Leaf& leaf = *scan.fields[hit.field];
      if (std::ranges::count(event.fields, leaf.name, &EventField::name) != 0) continue;
      const bool whole = !hit.value.starts_with("...") && !hit.value.ends_with("...");
      event.fields.push_back({leaf.name, whole ? ColumnOf(leaf) : "", std::move(hit.value)});
    }
    for (auto& [indicator, event] : by_indicator) sink({watched.rule, std::move(event)});
  });
}

/// A materialised view would repeat its table's events with each refresh.
search::Targets TargetsOf(query::StatementContext& context) {
  search::Targets targets = search::FindTargets(context, {});
  std::erase_if(targets.tables, [](const search::Target& target) {
    return target.table->properties.contains(catalog::kViewSqlProperty);
  });
  return targets;
}

class ListDetector final : public Detector {
 public:
  std::string name() const override { return "lists"; }

  std::vector<catalog::TableName> Tables(query::StatementContext& context) override {
    if (!Reload(context)) return {};
    const search::Targets targets = TargetsOf(context);
    // Left out, one would pass for a table that the lists have no use for.
    std::vector<catalog::TableName> names = targets.out_of_reach;
    std::ranges::transform(targets.tables, std::back_inserter(names), &search::Target::name);
    return names;
  }

  std::vector<RuleStanding> Check(query::StatementContext& context) override {
    std::vector<RuleStanding> standings;
    if (!Reload(context)) return standings;
    const search::Targets targets = TargetsOf(context);
    for (const auto& watched : lists_) {
      RuleStanding& standing = standings.emplace_back(RuleStanding{watched->rule});
      for (const search::Target& target : targets.tables) {
        if (!search::Scan(target, watched->matcher, false).fields.empty())
          standing.tables.push_back(target.name.ToString());
      }
      if (!standing.tables.empty()) continue;
      standing.state = RuleStanding::State::kNoTable;
      standing.reason = "no table has a field for its indicators";
    }
    return standings;
  }

  void Backtest(query::StatementContext& context, const TimeRange& range, const MatchSink& sink) override {
    if (!Reload(context)) return;
    const search::Targets targets = TargetsOf(context);
    if (!targets.unreadable.empty()) throw Error(ErrorCode::kQueryFailed, targets.unreadable[0]);
    for (const search::Target& target : targets.tables) {
      for (const auto& watched : lists_) {
        search::Scan scan(target, watched->matcher, false);
        scan.range = {range.since, range.until};
        ChooseFiles(context, scan);
        GiveMatches(context, *watched, scan, sink);
      }
    }
  }

  void Advance(query::StatementContext& context, Pass& pass, const MatchSink& sink) override {
    if (!Reload(context)) return;
    const search::Targets targets = TargetsOf(context);
    for (const Arrival& arrival : pass.arrivals) {
      if (arrival.added.tasks.empty()) continue;
      const auto target = std::ranges::find(targets.tables, arrival.added.table.uuid,
                                            [](const search::Target& each) { return each.table->uuid; });
      // So that its cursor stays.
      if (target == targets.tables.end())
        throw Error(ErrorCode::kQueryFailed, arrival.name.ToString() + " could not be searched");
      for (const auto& watched : lists_) {
        search::Scan scan(*target, watched->matcher, false);
        scan.files = arrival.added.tasks;
        scan.left_out = arrival.added.left_out;
        GiveMatches(context, *watched, scan, sink);
      }
    }
  }

 private:
  /// False if there is no list.
  bool Reload(query::StatementContext& context) {
    std::vector<std::shared_ptr<const Watched>> next;
    context.guard().Read([&](const policy::Draft& facts) {
      next.clear();
      for (const SavedList& list : search::ListsFor(facts, context.guard().principal())) {
        if (!RaisesAlerts(list)) continue;
        const auto known = std::ranges::find_if(lists_, [&](const auto& each) {
          return each->list.name == list.name && each->list.version == list.version &&
                 each->list.saved == list.saved;
        });
        next.push_back(known != lists_.end()
                           ? *known
                           : std::make_shared<const Watched>(list, search::EntriesOf(facts, list.name)));
      }
    });
    lists_ = std::move(next);
    return !lists_.empty();
  }

  std::vector<std::shared_ptr<const Watched>> lists_;
};

}  // namespace

std::unique_ptr<Detector> NewListDetector() { return std::make_unique<ListDetector>(); }

std::vector<RulePtr> VisibleListRules(policy::Guard& guard) {
  std::vector<RulePtr> rules;
  std::ranges::transform(search::VisibleLists(guard), std::back_inserter(rules), RuleOf);
  return rules;
}

std::set<Micros> ListSaveTimes(const catalog::Warehouse& warehouse) {
  std::set<Micros> times;
  for (const SavedList& list : search::AllLists(warehouse.catalog().facts())) {
    if (RaisesAlerts(list)) times.insert(list.saved);
  }
  return times;
}

}  // namespace tarn::detect
