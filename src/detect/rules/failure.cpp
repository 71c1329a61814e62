#include "detect/rules/failure.h"

#include "detect/alerts/alert_spec.h"

namespace tarn::detect {

Match FailureOf(const Rule& rule, const std::string& cause, Micros now, std::vector<TableUsePtr> uses) {
  const auto failure = std::make_shared<Rule>(rule);
  failure->id = "failing:" + rule.id;
  // So that it fits the destinations that the rule's id does.
  if (rule.name.empty()) failure->name = rule.id;
  failure->title = "A rule fails on some events: " + rule.title;
  failure->description = cause;
  failure->level = AlertLevelOf(rule);
  failure->carried_fields.clear();
  failure->alert = std::make_shared<AlertSpec>(
      AlertSpec{.window = kMicrosPerDay, .notify = AlertSpecOf(rule).notify, .keyless = true});
  return {.rule = failure, .event = {.table = uses.at(0), .ts = now}, .also_read = std::move(uses)};
}

}  // namespace tarn::detect
