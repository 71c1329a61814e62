#include "upkeep/erase/mentions.h"

#include <algorithm>

#include "base/text.h"
#include "upkeep/erase/escapes.h"

namespace tarn::upkeep {
namespace {

constexpr std::size_t kShortestTelling = 4;

bool InWord(char c) { return (c >= '0' && c <= '9') || (c >= 'a' && c <= 'z'); }

/// The start and the end of the first word from `at` on.
std::pair<std::size_t, std::size_t> NextWord(std::string_view text, std::size_t at) {
  while (at < text.size() && !InWord(text[at])) ++at;
  std::size_t end = at;
  while (end < text.size() && InWord(text[end])) ++end;
  return {at, end};
}

}  // namespace

Mentions::Mentions(const ValueTree& tree) { Compile(tree, root_.children); }

void Mentions::Compile(const ValueTree& tree, std::vector<Node>& into) {
  using enum ValueTree::Kind;
  if (tree.kind == kAny || tree.kind == kAll) {
    Node node{.all = tree.kind == kAll, .doubtful = tree.doubtful};
    for (const ValueTree& child : tree.children) {
      const std::size_t before = node.children.size();
      Compile(child, node.children);
      node.doubtful |= node.all && child.kind == kAny && node.children.size() == before;
    }
    if (!node.children.empty()) into.push_back(std::move(node));
    return;
  }
  if (tree.text.empty()) return;
  std::string text = ToLower(tree.text);
  const auto [start, end] = NextWord(text, 0);
  if (tree.kind == kFragment || start == end) {
    others_.push_back(values_.size());
  } else {
    by_first_word_.emplace(text.substr(start, end - start), values_.size());
  }
  into.push_back({.value = values_.size()});
  values_.push_back({std::move(text), tree.kind != kNumber && tree.text.size() >= kShortestTelling, start});
}

void Mentions::Search(std::string_view text, Found& found) const {
  for (const std::size_t index : others_) {
    if (text.find(values_[index].text) != std::string_view::npos) found.insert(index);
  }
  for (auto word = NextWord(text, 0); word.first < word.second; word = NextWord(text, word.second)) {
    const auto [first, last] =
        by_first_word_.equal_range(std::string(text.substr(word.first, word.second - word.first)));
    for (auto candidate = first; candidate != last; ++candidate) {
      const Value& value = values_[candidate->second];
      if (value.word_start > word.first) continue;
      const std::string_view rest = text.substr(word.first - value.word_start);
      if (!rest.starts_with(value.text)) continue;
      if (rest.size() == value.text.size() || !InWord(value.text.back()) || !InWord(rest[value.text.size()]))
        found.insert(candidate->second);
    }
  }
}

Mentions::Found Mentions::Find(std::string_view text, bool related) const {
  Found found;
  if (empty()) return found;
  std::string layer(text);
  for (int depth = 0; depth < kMostLayers; ++depth) {
    std::string lower = ToLower(layer);
    Search(lower, found);
    // A URL's query spells a space so.
    if (lower.find('+') != std::string::npos) {
      std::ranges::replace(lower, '+', ' ');
      Search(lower, found);
    }
    std::string inner = Unescape(layer);
    if (inner == layer) break;
    layer = std::move(inner);
  }
  if (!related && std::ranges::none_of(found, [&](std::size_t index) { return values_[index].telling; }))
    found.clear();
  return found;
}

Mentions::Match Mentions::Holds(const Node& node, const Found& found) {
  if (node.children.empty()) return found.contains(node.value) ? Match::kYes : Match::kNo;
  Match match = node.all ? Match::kYes : Match::kNo;
  for (const Node& child : node.children)
    match = node.all ? std::min(match, Holds(child, found)) : std::max(match, Holds(child, found));
  return std::min(match, node.doubtful ? Match::kPerhaps : Match::kYes);
}

bool Mentions::Any(std::string_view text, bool related) const { return !Find(text, related).empty(); }

Mentions::Match Mentions::Enough(std::string_view text, bool related) const {
  const Found found = Find(text, related);
  return found.empty() ? Match::kNo : Holds(root_, found);
}

}  // namespace tarn::upkeep
