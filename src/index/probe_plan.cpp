#include "index/probe_plan.h"

#include <algorithm>
#include <functional>
#include <map>

#include "index/words.h"

namespace tarn::index {
namespace {

using Node = ProbePlan::Node;
using Fields = std::vector<IndexedField>;

/// Each word is a test of its own, so a long list goes by one word of each value.
constexpr std::size_t kMostPhrases = 64;
constexpr std::size_t kMostWords = 16;

void Join(std::vector<TermRange>& ranges) {
  std::ranges::sort(ranges);
  std::vector<TermRange> joined;
  for (const TermRange& range : ranges) {
    if (joined.empty() || range.first > joined.back().last) joined.push_back(range);
    joined.back().last = std::max(joined.back().last, range.last);
  }
  ranges = std::move(joined);
}

/// The longest are likely the rarest.
std::vector<std::string_view> LongestWords(std::string_view text, std::size_t most) {
  std::vector<std::string_view> words;
  ForEachWord(text, [&](std::string_view word) { words.push_back(word); });
  std::ranges::stable_sort(words, std::greater(), &std::string_view::size);
  words.resize(std::min(words.size(), most));
  return words;
}

/// Each step gives nothing for what may hold anywhere.
class Planner {
 public:
  Planner(const Folder& folder, std::vector<ProbePlan::Test>& tests)
      : indexed_(folder.fields), maker_(folder.seed), tests_(tests) {}

  std::optional<Node> Plan(const Probe& probe) {
    const std::size_t before = tests_.size();
    const bool compound = probe.op == Probe::Op::kAnd || probe.op == Probe::Op::kOr;
    std::optional<Node> node = compound ? PlanChildren(probe) : PlanValues(probe);
    if (node && !node->children.empty()) return node;
    tests_.resize(before);
    return std::nullopt;
  }

 private:
  std::optional<Node> PlanChildren(const Probe& probe) {
    Node node{.all = probe.op == Probe::Op::kAnd};
    for (const Probe& child : probe.children) {
      std::optional<Node> planned = Plan(child);
      if (!planned && !node.all) return std::nullopt;
      if (planned) node.children.push_back(std::move(*planned));
    }
    return node;
  }

  std::optional<Node> PlanValues(const Probe& probe) {
    std::map<Scheme, Fields> by_scheme;
    for (const int id : probe.field_ids) {
      const auto field = std::ranges::find(indexed_, id, &IndexedField::id);
      if (field == indexed_.end()) return std::nullopt;
      by_scheme[field->scheme].push_back(*field);
    }
    Node any;
    for (const auto& [scheme, fields] : by_scheme) {
      std::optional<Node> node = scheme == Scheme::kWords
                                     ? PlanWords(probe, fields)
                                     : PlanTest(probe.op, fields, {probe.values.begin(), probe.values.end()});
      if (!node) return std::nullopt;
      any.children.push_back(std::move(*node));
    }
    return any;
  }

  /// A text that equals a value has its words.
  std::optional<Node> PlanWords(const Probe& probe, const Fields& fields) {
    const bool equal = probe.op == Probe::Op::kEquals && std::ranges::none_of(probe.values, IsAddress);
    if (!equal && probe.op != Probe::Op::kHasWords) return std::nullopt;
    const std::size_t most = probe.values.size() > kMostPhrases ? 1 : kMostWords;
    Node any;
    std::vector<std::string_view> lone_words;
    for (const std::string& value : probe.values) {
      const std::vector<std::string_view> words = LongestWords(value, most);
      if (words.empty()) return std::nullopt;
      if (words.size() == 1) {
        lone_words.push_back(words[0]);
        continue;
      }
      Node& all = any.children.emplace_back(Node{.all = true});
      for (const std::string_view word : words) all.children.push_back(*PlanTest(probe.op, fields, {word}));
    }
    any.children.push_back(*PlanTest(probe.op, fields, lone_words));
    return any;
  }

  std::optional<Node> PlanTest(Probe::Op op, const Fields& fields,
                               const std::vector<std::string_view>& values) {
    ProbePlan::Test test{fields};
    for (const std::string_view value : values) {
      if (!maker_.AddRanges(fields[0].scheme, op, value, test.ranges)) return std::nullopt;
    }
    Join(test.ranges);
    tests_.push_back(std::move(test));
    return Node{.test = tests_.size() - 1};
  }

  const Fields& indexed_;
  TermMaker maker_;
  std::vector<ProbePlan::Test>& tests_;
};

}  // namespace

ProbePlan::ProbePlan(const Probe& probe, const Folder& folder) { root = Planner(folder, tests).Plan(probe); }

}  // namespace tarn::index
