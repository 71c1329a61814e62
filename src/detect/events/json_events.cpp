#include "detect/events/json_events.h"

#include <utility>

#include "base/error.h"
#include "ingest/mapping/inner_text.h"

namespace tarn::detect {

JsonEvents::JsonEvents(std::vector<std::string> fields, std::vector<std::string> events)
    : fields_(std::move(fields)), events_(std::move(events)), texts_(fields_.size()) {
  for (std::string& event : events_) {
    const auto compact = ingest::JsonInText(tree_.arena().Copy(event), tree_.arena());
    if (!compact || !compact->starts_with('{'))
      throw Error(ErrorCode::kInvalidInput, "an event is not a JSON object");
    event = *compact;
    tree_.Clear();
  }
}

sigma::FieldValues JsonEvents::Get(std::size_t row, std::size_t field) {
  if (std::exchange(row_, row) != row) {
    tree_.Clear();
    root_ = tree_.Add(tree_.arena().Copy(events_[row]));
  }
  std::vector<std::string_view>& texts = texts_[field];
  texts.clear();
  if (fields_[field] == sigma::kKeywords) {
    tree_.AddLeaves(root_, texts);
    return {texts, true};
  }
  std::vector<JsonTree::NodeId> found;
  tree_.Find(root_, fields_[field], JsonTree::Spelling::kLoose, found);
  for (const JsonTree::NodeId node : found) tree_.AddTexts(node, texts);
  return {texts, !found.empty()};
}

}  // namespace tarn::detect
