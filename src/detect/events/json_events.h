#pragma once

#include <optional>
#include <string>
#include <vector>

#include "detect/events/json_tree.h"
#include "detect/sigma/matcher.h"

namespace tarn::detect {

/// JSON objects as a matcher's events. A field's name finds in them what it would find in `unmapped`.
class JsonEvents final : public sigma::EventBatch {
 public:
  /// `fields` are the matcher's. Throws kInvalidInput unless each event is one JSON object.
  JsonEvents(std::vector<std::string> fields, std::vector<std::string> events);

  std::size_t size() const override { return events_.size(); }
  sigma::FieldValues Get(std::size_t row, std::size_t field) override;

 private:
  std::vector<std::string> fields_;
  std::vector<std::string> events_;
  JsonTree tree_;
  std::optional<std::size_t> row_;
  JsonTree::NodeId root_ = JsonTree::kNowhere;
  /// By field, for the present row.
  std::vector<std::vector<std::string_view>> texts_;
};

}  // namespace tarn::detect
