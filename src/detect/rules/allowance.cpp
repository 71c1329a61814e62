#include "detect/rules/allowance.h"

#include <fmt/format.h>

#include <unordered_set>

#include "base/text.h"
#include "detect/sigma/node.h"

namespace tarn::detect {
namespace {

/// The parser's tokens take some hundred times as much, before anything can be counted.
constexpr std::size_t kLongestSent = kMiB;
constexpr std::size_t kMostBytes = 384 * kMiB;
constexpr std::int64_t kMostSeconds = 60;

Error TooMuch(const std::string& message) {
  return {ErrorCode::kLimitExceeded, message,
          Hint{"send fewer or smaller rules; the lake's own, and its owner's, have no such limit"}};
}

std::size_t OwnSize(const sigma::Node& node) {
  std::size_t size = sizeof(node) + sizeof(sigma::Test) + (node.parts.size() * sizeof(sigma::Condition));
  for (const std::string& field : node.fields) size += field.size();
  if (const auto* regex = std::get_if<sigma::Regex>(node.test.get())) size += regex->size();
  if (const auto* patterns = std::get_if<sigma::Patterns>(node.test.get())) {
    for (const std::string& pattern : patterns->alternatives) size += sizeof(std::string) + pattern.size();
  }
  return size;
}

}  // namespace

Allowance::Allowance(const std::vector<RuleFile>& files, const CancelToken* cancel)
    : deadline_(Now() + (kMostSeconds * kMicrosPerSecond)), cancel_(cancel) {
  for (const RuleFile& file : files) {
    if (file.text.size() > kLongestSent && !HoldsSamples(file.name))
      throw TooMuch(
          fmt::format("{:?} is longer than {}", file.name.substr(0, 200), FormatSize(kLongestSent)));
  }
}

void Allowance::Spend(std::size_t bytes) {
  if (!deadline_) return;
  if (cancel_ != nullptr) cancel_->ThrowIfCancelled();
  spent_ += bytes;
  if (spent_ > kMostBytes)
    throw TooMuch(fmt::format("the rules would take more than {} of memory", FormatSize(kMostBytes)));
  if (Now() > *deadline_) throw TooMuch(fmt::format("the rules take more than {} s to read", kMostSeconds));
}

void Allowance::Spend(const sigma::Condition& condition) {
  if (!deadline_) return;
  std::size_t size = 0;
  std::unordered_set<const sigma::Node*> seen;
  for (std::vector<const sigma::Node*> waiting{condition.get()}; !waiting.empty();) {
    const sigma::Node* node = waiting.back();
    waiting.pop_back();
    if (!seen.insert(node).second) continue;
    size += OwnSize(*node);
    for (const sigma::Condition& part : node->parts) waiting.push_back(part.get());
  }
  Spend(size);
}

}  // namespace tarn::detect
