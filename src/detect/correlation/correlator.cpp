#include "detect/correlation/correlator.h"

#include <fmt/format.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <limits>
#include <unordered_map>
#include <unordered_set>

#include "base/text.h"
#include "detect/correlation/windows.h"

namespace tarn::detect {
namespace {

constexpr std::size_t kMostEarlier = 100;

struct Changes {
  std::vector<const Sighting*> added;
  std::vector<const Sighting*> removed;
};

std::vector<std::string> FieldsOf(const Correlation& correlation) {
  std::vector<std::string> fields = correlation.group_by;
  fields.insert(fields.end(), correlation.measured.begin(), correlation.measured.end());
  return fields;
}

}  // namespace

/// One correlation of a chain.
class Correlator::Stage {
 public:
  /// `wanted` are the fields that the stages above read of its matches.
  Stage(const Correlation& correlation, const std::vector<std::string>& wanted, std::vector<SigmaRule>& rules)
      : correlation_(correlation) {
    for (const CorrelationInput& input : correlation.inputs) {
      std::vector<std::string> needed = FieldsOf(correlation);
      std::vector<std::string> carried = wanted;
      carried.insert(carried.end(), needed.begin(), needed.end());
      for (std::string& field : needed) field = NameIn(input, field);
      for (std::string& field : carried) field = NameIn(input, field);
      first_rules_.push_back(rules.size());
      below_.push_back(input.correlation ? std::make_unique<Stage>(*input.correlation, carried, rules)
                                         : nullptr);
      if (!input.correlation) rules.push_back(Carrying(input.rule, needed, std::move(carried)));
    }
  }

  /// Of all that were sighted, it takes those of its own rules. Returns how its matches have changed.
  Changes Settle(const std::vector<std::vector<const Sighting*>>& by_rule) {
    std::map<std::string, Touch> touched;
    Changes changes;
    for (std::uint32_t input = 0; input < below_.size(); ++input) {
      const Changes taken =
          below_[input] ? below_[input]->Settle(by_rule) : Changes{by_rule[first_rules_[input]]};
      for (const Sighting* sighting : taken.added) Place(*sighting, input, true, touched);
      for (const Sighting* sighting : taken.removed) Place(*sighting, input, false, touched);
    }
    for (const auto& [key, touch] : touched) Judge(groups_.at(key), touch, changes);
    return changes;
  }

  void Matching(Micros since, Micros until, std::vector<const Sighting*>& found) const {
    for (const auto& [key, group] : groups_) {
      for (auto entry = From(group, since); entry != group.end() && entry->ts < until; ++entry) {
        if (entry->matched) found.push_back(entry->sighting);
      }
    }
  }

  /// Adds the events that led to a match, back to the one before it, so that a burst is not listed over and
  /// over.
  void Gather(const Sighting& match, std::vector<Event>& earlier) const {
    if (const auto& below = below_[InputOf(match)]) below->Gather(match, earlier);
    const Group& group = groups_.at(KeyOf(match, correlation_.group_by).value_or(""));
    const Micros ts = match.event.ts;
    const Entry own{.ts = ts, .input = static_cast<std::uint32_t>(InputOf(match)), .serial = match.serial};
    auto entry = std::ranges::lower_bound(group, own, std::less());
    while (entry != group.begin() && earlier.size() < kMostEarlier) {
      --entry;
      if (entry->matched || entry->ts < ts - correlation_.span) break;
      earlier.push_back(entry->sighting->event);
      if (const auto& below = below_[entry->input]) below->Gather(*entry->sighting, earlier);
    }
  }

  /// Null if the event lacks it.
  const EventField* Find(const Sighting& sighting, const std::string& field) const {
    const std::size_t input = InputOf(sighting);
    const std::string& name = NameIn(correlation_.inputs[input], field);
    if (below_[input]) return below_[input]->Find(sighting, name);
    const auto found = std::ranges::find(sighting.event.fields, name, &EventField::name);
    return found == sighting.event.fields.end() ? nullptr : &*found;
  }

  void Clear() {
    groups_.clear();
    for (const auto& below : below_) {
      if (below) below->Clear();
    }
  }

  const Correlation& correlation() const { return correlation_; }

 private:
  using Group = std::vector<Entry>;
  struct Touch {
    std::ptrdiff_t sorted = 0;
    Micros first = std::numeric_limits<Micros>::max();
    Micros last = std::numeric_limits<Micros>::min();
    std::unordered_set<const Sighting*> removed;
  };

  static const std::string& NameIn(const CorrelationInput& input, const std::string& field) {
    const auto alias = input.aliases.find(field);
    return alias == input.aliases.end() ? field : alias->second;
  }

  static Group::const_iterator From(const Group& group, Micros time) {
    return std::ranges::lower_bound(group, time, {}, &Entry::ts);
  }

  /// Asking for the fields in the condition also lets a check tell that a table never has one of them.
  static SigmaRule Carrying(SigmaRule part, const std::vector<std::string>& needed,
                            std::vector<std::string> carried) {
    const auto rule = std::make_shared<Rule>(*part.rule);
    rule->carried_fields = std::move(carried);
    part.rule = rule;
    YAML::Node search;
    for (const std::string& field : needed) search[field + "|exists"] = true;
    if (!needed.empty()) part.condition = sigma::AllOf({part.condition, sigma::ParseSearch(search)});
    return part;
  }

  std::size_t InputOf(const Sighting& sighting) const {
    return std::ranges::upper_bound(first_rules_, sighting.rule) - first_rules_.begin() - 1;
  }

  std::optional<std::string> KeyOf(const Sighting& sighting, const std::vector<std::string>& fields) const {
    std::string key;
    for (const std::string& name : fields) {
      const EventField* field = Find(sighting, name);
      if (field == nullptr) return std::nullopt;
      if (fields.size() > 1) key += fmt::format("{}:", field->value.size());
      key += ToLower(field->value);
    }
    return key;
  }

  void Place(const Sighting& sighting, std::uint32_t input, bool added,
             std::map<std::string, Touch>& touched) {
    const std::optional<std::string> key = KeyOf(sighting, correlation_.group_by);
    std::optional<std::string> value = KeyOf(sighting, correlation_.measured);
    if (!key || !value) return;
    const std::optional<Amount> amount = correlation_.numeric() ? ParseAmount(*value) : 0;
    if (!amount) return;
    Group& group = groups_[*key];
    Touch& touch = touched.try_emplace(*key, Touch{std::ssize(group)}).first->second;
    const Micros ts = sighting.event.ts;
    touch.first = std::min(touch.first, ts);
    touch.last = std::max(touch.last, ts);
    if (added) {
      group.push_back({ts, input, false, sighting.serial, &sighting, std::move(*value), *amount});
    } else {
      touch.removed.insert(&sighting);
    }
  }

  void Judge(Group& group, const Touch& touch, Changes& changes) const {
    std::sort(group.begin() + touch.sorted, group.end());
    std::inplace_merge(group.begin(), group.begin() + touch.sorted, group.end());
    if (!touch.removed.empty()) {
      std::erase_if(group, [&](const Entry& entry) {
        if (!touch.removed.contains(entry.sighting)) return false;
        if (entry.matched) changes.removed.push_back(entry.sighting);
        return true;
      });
    }
    const Micros span = correlation_.span;
    JudgeWindows(correlation_, group, touch.first - (correlation_.waits() ? span : 0), touch.last + span,
                 [&](Entry& entry, bool matches) {
                   if (std::exchange(entry.matched, matches) != matches)
                     (matches ? changes.added : changes.removed).push_back(entry.sighting);
                 });
  }

  const Correlation& correlation_;
  /// For each input: the place of the first rule under it, and its stage unless it is a rule itself.
  std::vector<std::size_t> first_rules_;
  std::vector<std::unique_ptr<Stage>> below_;
  std::unordered_map<std::string, Group> groups_;
};

Correlator::Correlator(const Correlation& correlation, std::size_t most_bytes)
    : top_(std::make_unique<Stage>(correlation, correlation.rule->carried_fields, rules_)),
      most_bytes_(most_bytes) {}

Correlator::~Correlator() = default;

Sighting Correlator::Admit(std::size_t rule, Event event) {
  const std::vector<std::string>& carried = rules_[rule].rule->carried_fields;
  std::erase_if(event.fields,
                [&](const EventField& field) { return std::ranges::count(carried, field.name) == 0; });
  event.fields.shrink_to_fit();
  bytes_ += sizeof(Sighting) + (2 * sizeof(Entry)) + event.uid.size();
  // A value is also in its group's key, or in its entry.
  for (const EventField& field : event.fields)
    bytes_ += sizeof(field) + field.name.size() + field.column.size() + (2 * field.value.size());
  if (bytes_ > most_bytes_) throw Overflow();
  return {rule, std::move(event)};
}

void Correlator::Add(Sighting sighting) {
  sighting.serial = size();
  sightings_.push_back(std::move(sighting));
}

std::vector<const Sighting*> Correlator::Settle() {
  std::vector<std::vector<const Sighting*>> by_rule(rules_.size());
  for (; settled_ < size(); ++settled_) by_rule[sightings_[settled_].rule].push_back(&sightings_[settled_]);
  return top_->Settle(by_rule).added;
}

std::vector<const Sighting*> Correlator::Matching(Micros since, Micros until) const {
  std::vector<const Sighting*> found;
  top_->Matching(since, until, found);
  return found;
}

Match Correlator::Describe(const Sighting& sighting) const {
  const Correlation& correlation = top_->correlation();
  Match match{correlation.rule, {sighting.event.table, sighting.event.ts, sighting.event.uid}};
  for (const auto* names : {&correlation.group_by, &correlation.rule->carried_fields}) {
    for (const std::string& name : *names) {
      const EventField* field = top_->Find(sighting, name);
      if (field != nullptr && std::ranges::count(match.event.fields, name, &EventField::name) == 0)
        match.event.fields.emplace_back(*field).name = name;
    }
  }
  top_->Gather(sighting, match.earlier);
  return match;
}

void Correlator::Clear() {
  top_->Clear();
  sightings_.clear();
  settled_ = 0;
  bytes_ = 0;
}

}  // namespace tarn::detect
