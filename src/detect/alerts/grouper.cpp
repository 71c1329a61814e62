#include "detect/alerts/grouper.h"

#include <algorithm>

#include "detect/alerts/alert_spec.h"
#include "detect/alerts/grouping.h"

namespace tarn::detect {

AlertGrouper::AlertGrouper(std::filesystem::path scratch_folder)
    : grouping_(std::make_unique<Grouping>(std::move(scratch_folder))) {}
AlertGrouper::~AlertGrouper() = default;

void AlertGrouper::Add(const Match& match) { grouping_->Add(match); }

std::vector<RaisedAlert> AlertGrouper::Alerts() {
  std::vector<RaisedAlert> alerts;
  const auto finish = [&](const Group& group) {
    const RulePtr& rule = group.stream->rule;
    const Heading heading = group.heading();
    alerts.push_back({group.id, rule, heading.title, AlertLevelOf(*rule), group.stream->tables, heading.key,
                      group.gained.first_seen, group.gained.last_seen, group.gained.count});
  };
  grouping_->Run({.place = [](const GroupedRow& /*match*/, const std::string& /*id*/) {}, .finish = finish});
  std::ranges::sort(alerts, {},
                    [](const RaisedAlert& alert) { return std::tie(alert.first_seen, alert.id); });
  return alerts;
}

}  // namespace tarn::detect
