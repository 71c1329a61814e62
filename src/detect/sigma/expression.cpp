#include "detect/sigma/expression.h"

#include <fnmatch.h>

#include <algorithm>

#include "base/text.h"
#include "detect/sigma/node.h"

namespace tarn::detect::sigma {
namespace {

constexpr int kDeepest = 64;

[[noreturn]] void Refuse(const std::string& message, const std::string& hint = "") {
  throw Error(ErrorCode::kInvalidConfig, message, Hint{hint});
}

class Parser {
 public:
  Parser(std::string_view text, const Searches& searches, Budget& budget)
      : rest_(text), searches_(searches), budget_(budget) {
    Advance();
  }

  Condition Whole() {
    Condition condition = Or(0);
    if (!token_.empty()) Expected("'and' or 'or'");
    return condition;
  }

 private:
  void Advance() {
    budget_.Spend(0);
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size()));
    token_ = rest_.substr(0, std::max<std::size_t>(1, rest_.find_first_of(" \t\r\n()|")));
    rest_.remove_prefix(token_.size());
  }

  bool Take(std::string_view word) {
    if (!EqualsIgnoreCase(token_, word)) return false;
    Advance();
    return true;
  }

  [[noreturn]] void Expected(const std::string& what) const {
    if (token_ == "|" || EqualsIgnoreCase(token_, "near")) {
      Refuse("aggregations after '|', and 'near', are obsolete and no longer part of Sigma",
             "write a correlation rule: event_count or value_count for count(), temporal for near");
    }
    Refuse("expected " + what + ", but " +
           (token_.empty() ? "it ends" : "found '" + std::string(token_.substr(0, 80)) + "'"));
  }

  Condition Or(int depth) {
    std::vector<Condition> parts{And(depth)};
    while (Take("or")) parts.push_back(And(depth));
    return AnyOf(std::move(parts));
  }

  Condition And(int depth) {
    std::vector<Condition> parts{Operand(depth)};
    while (Take("and")) parts.push_back(Operand(depth));
    return Conjunction(std::move(parts));
  }

  Condition Operand(int depth) {
    if (depth > kDeepest) Refuse("it is nested more than 64 deep");
    if (Take("not")) return Not(Operand(depth + 1));
    if (Take("(")) {
      Condition inner = Or(depth + 1);
      if (!Take(")")) Expected("')'");
      return inner;
    }
    const std::string name = TakeName();
    if (Take("of")) return Quantified(ToLower(name), TakeName());
    if (const auto found = searches_.find(name); found != searches_.end()) return found->second;
    Refuse("there is no search '" + name + "'",
           name.find('*') == std::string::npos ? Names() : "put '1 of' or 'all of' before a pattern");
  }

  std::string TakeName() {
    const bool is_operator = EqualsIgnoreCase(token_, "and") || EqualsIgnoreCase(token_, "or");
    if (token_.empty() || token_.find_first_of("()|") == 0 || is_operator) Expected("the name of a search");
    std::string name(token_);
    Advance();
    return name;
  }

  Condition Quantified(const std::string& quantifier, const std::string& pattern) {
    if (quantifier != "1" && quantifier != "any" && quantifier != "all") {
      Refuse("Sigma has '1 of' and 'all of', but not '" + quantifier + " of'");
    }
    std::vector<Condition> parts;
    for (const auto& [name, search] : searches_) {
      budget_.Spend(name.size() + pattern.size());
      if (name.starts_with('_') && !pattern.starts_with('_')) continue;
      if (pattern == "them" || fnmatch(pattern.c_str(), name.c_str(), FNM_NOESCAPE) == 0)
        parts.push_back(search);
    }
    if (parts.empty()) Refuse("'" + pattern + "' stands for no search", Names());
    return quantifier == "all" ? Conjunction(std::move(parts)) : AnyOf(std::move(parts));
  }

  std::string Names() const {
    std::string names;
    for (const auto& [name, search] : searches_) {
      if (names.size() < 300) names += (names.empty() ? "the detection has " : ", ") + name;
    }
    return names;
  }

  std::string_view rest_;
  /// Empty at the end.
  std::string_view token_;
  const Searches& searches_;
  Budget& budget_;
};

}  // namespace

Condition ParseExpression(std::string_view text, const Searches& searches, Budget& budget) {
  return Parser(text, searches, budget).Whole();
}

}  // namespace tarn::detect::sigma
