#pragma once

#include <yaml-cpp/yaml.h>

#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "detect/sigma/matcher.h"

namespace tarn::detect::sigma {

/// A field with no texts is null.
using TestEvent = std::map<std::string, std::vector<std::string>>;

class TestBatch : public EventBatch {
 public:
  TestBatch(const Matcher& matcher, const std::vector<TestEvent>& events)
      : fields_(matcher.fields()), events_(events), texts_(fields_.size()) {}

  std::size_t size() const override { return events_.size(); }

  FieldValues Get(std::size_t row, std::size_t field) override {
    asked.emplace(row, fields_[field]);
    texts_[field].clear();
    for (const auto& [name, texts] : events_[row]) {
      if (name != fields_[field] && fields_[field] != kKeywords) continue;
      texts_[field].insert(texts_[field].end(), texts.begin(), texts.end());
    }
    return {texts_[field], events_[row].contains(fields_[field])};
  }

  /// Each row and field.
  std::multiset<std::pair<std::size_t, std::string>> asked;

 private:
  const std::vector<std::string>& fields_;
  const std::vector<TestEvent>& events_;
  std::vector<std::vector<std::string_view>> texts_;
};

inline Condition Search(const std::string& yaml) { return ParseSearch(YAML::Load(yaml)); }

inline bool Meets(const Condition& condition, const TestEvent& event) {
  Matcher matcher({condition});
  const std::vector<TestEvent> events{event};
  TestBatch batch(matcher, events);
  return !matcher.Run(batch).empty();
}

}  // namespace tarn::detect::sigma
