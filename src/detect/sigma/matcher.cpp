#include "detect/sigma/matcher.h"

#include <algorithm>
#include <unordered_map>

#include "detect/sigma/evaluator.h"

namespace tarn::detect::sigma {
namespace {

std::vector<std::string> SortedFields(const std::vector<Condition>& conditions) {
  const std::set<std::string> fields = FieldsOf(AnyOf(conditions));
  return {fields.begin(), fields.end()};
}

}  // namespace

/// One program tells which guards hold. Behind each is another, so that an event pays only for the rules of
/// its own log source, and the rules of a log source that has no events are never compiled.
struct Matcher::State {
  struct Group {
    std::vector<Condition> bodies;
    /// For each body, the condition that it meets.
    std::vector<std::uint32_t> conditions;
    std::optional<Evaluator> evaluator;
  };

  explicit State(const std::vector<Condition>& conditions)
      : fields(SortedFields(conditions)), workspace(fields.size()) {
    const Condition always = Conjunction({});
    std::vector<Condition> guard_list;
    std::unordered_map<const Node*, std::size_t> places;
    for (std::uint32_t i = 0; i < conditions.size(); ++i) {
      for (const Condition& branch : AlternativesOf(conditions[i])) {
        const Condition& guard = branch->guarded ? branch->parts.front() : always;
        const auto [place, is_new] = places.try_emplace(guard.get(), groups.size());
        if (is_new) {
          guard_list.push_back(guard);
          groups.push_back(std::make_unique<Group>());
        }
        Group& group = *groups[place->second];
        group.bodies.push_back(branch->guarded ? Conjunction({branch->parts.begin() + 1, branch->parts.end()})
                                               : branch);
        group.conditions.push_back(i);
      }
    }
    guards.emplace(Compile(guard_list, fields), workspace);
  }

  /// Appends the conditions that the workspace's event meets, maybe more than once.
  void Collect(std::vector<std::uint32_t>& met) {
    for (const std::uint32_t place : guards->Run()) {
      Group& group = *groups[place];
      if (!group.evaluator) group.evaluator.emplace(Compile(group.bodies, fields), workspace);
      for (const std::uint32_t body : group.evaluator->Run()) met.push_back(group.conditions[body]);
    }
  }

  std::vector<std::string> fields;
  Workspace workspace;
  std::optional<Evaluator> guards;
  std::vector<std::unique_ptr<Group>> groups;
};

Matcher::Matcher(const std::vector<Condition>& conditions) : state_(std::make_unique<State>(conditions)) {}
Matcher::~Matcher() = default;

const std::vector<std::string>& Matcher::fields() const { return state_->fields; }

std::vector<Hit> Matcher::Run(EventBatch& batch) {
  std::vector<Hit> hits;
  std::vector<std::uint32_t> met;
  const std::size_t size = batch.size();
  for (std::uint32_t row = 0; row < size; ++row) {
    state_->workspace.MoveTo(batch, row);
    met.clear();
    state_->Collect(met);
    std::ranges::sort(met);
    for (std::size_t i = 0; i < met.size(); ++i) {
      if (i == 0 || met[i] != met[i - 1]) hits.push_back({row, met[i]});
    }
  }
  return hits;
}

}  // namespace tarn::detect::sigma
