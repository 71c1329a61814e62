#include "detect/rules/rule_book.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "base/text.h"
#include "detect/alerts/alert_spec.h"
#include "detect/correlation/correlation_detector.h"
#include "detect/options.h"
#include "detect/rules/sigma_detector.h"
#include "detect/sql/sql_detector.h"

namespace tarn::detect {
namespace {

constexpr int kMostCorrelated = 100;
/// A correlation or a SQL rule runs by itself, with its own view of the sources or its own plans.
constexpr std::size_t kBytesForADetector = kMiB / 2;
/// Many correlations may name one long rule.
constexpr std::size_t kLongestJoinedText = 32 * kKiB;

LogSource ReadLogSource(const YAML::Node& document) {
  const YAML::Node node = document["logsource"];
  if (!node || !node.IsMap()) throw Mistake("it needs a `logsource`, with a product, category or service");
  LogSource source{ToLower(TextOf(node, "product")), ToLower(TextOf(node, "category")),
                   ToLower(TextOf(node, "service"))};
  if (source.product.empty() && source.category.empty() && source.service.empty())
    throw Mistake("`logsource` needs a product, category or service");
  return source;
}

bool Covers(const LogSource& wide, const LogSource& narrow) {
  const auto agree = [&](auto part) { return (wide.*part).empty() || wide.*part == narrow.*part; };
  return agree(&LogSource::product) && agree(&LogSource::category) && agree(&LogSource::service);
}

/// In any of YAML's spellings.
bool Generates(const YAML::Node& map) { return map["generate"] && map["generate"].as<bool>(false); }

class Reader {
 public:
  Reader(const std::vector<RuleFile>& files, const Options& options, Allowance& allowance)
      : placeholders_(options.placeholders),
        allowance_(allowance),
        book_{.correlation_memory = options.correlation_memory},
        documents_(ReadDocuments(files, allowance, book_.refused)) {
    for (const Document& document : documents_) {
      for (const std::string& reference : std::set{document.rule->id, document.rule->name})
        by_reference_[reference].push_back(&document);
    }
    by_reference_.erase("");
  }

  RuleBook Read() && {
    for (const Document& document : documents_) NoteReferences(document);
    RefuseTwins();
    ForEach("sql", [&](const Document& document) {
      allowance_.Spend(kBytesForADetector);
      book_.sql.push_back(document);
    });
    ForEach("detection", [&](const Document& document) {
      const SigmaRule rule{document.rule, ReadLogSource(document.node),
                           sigma::ParseDetection(document.node["detection"], placeholders_)};
      allowance_.Spend(rule.condition);
      parsed_[document.rule.get()] = rule;
    });
    ForEach("filter", [&](const Document& document) { ReadFilter(document); });
    // In one list, which no number of filters makes deeper.
    for (auto& [rule, conditions] : filters_) {
      sigma::Condition& own = parsed_.at(rule).condition;
      conditions.insert(conditions.begin(), own);
      own = sigma::AllOf(std::move(conditions));
    }
    ForEach("correlation", [&](const Document& document) {
      allowance_.Spend(kBytesForADetector);
      int budget = kMostCorrelated;
      Correlation correlation = Link(document, budget);
      if (StandsAlone(*document.rule)) book_.correlations.push_back(std::move(correlation));
    });
    for (const Document& document : documents_) {
      const auto rule = parsed_.find(document.rule.get());
      if (rule != parsed_.end() && StandsAlone(*document.rule)) book_.sigma.push_back(rule->second);
    }
    return std::move(book_);
  }

 private:
  void ForEach(const char* key, const std::function<void(const Document&)>& read) {
    for (Document& document : documents_) {
      if (document.refused || !std::as_const(document.node)[key]) continue;
      allowance_.Spend(0);
      document.refused = !TryToRead(document.rule, book_.refused, [&] { read(document); });
    }
  }

  /// Alerts and cursors go by the id. A rule that is only part of correlations has neither.
  void RefuseTwins() {
    std::map<std::string, std::string> file_by_id;
    for (Document& document : documents_) {
      if (document.refused || !StandsAlone(*document.rule)) continue;
      const auto [first, added] = file_by_id.emplace(document.rule->id, document.rule->file);
      if (added) continue;
      document.refused = true;
      book_.refused.push_back(
          Refusal(document.rule,
                  Mistake("a rule in " + first->second + " has the same id", "give each rule its own `id`")));
    }
  }

  std::vector<const Document*> Named(const std::string& reference) const {
    const auto found = by_reference_.find(reference);
    if (found == by_reference_.end()) return {};
    allowance_.Spend(found->second.size());
    return found->second;
  }

  void ReadFilter(const Document& filter) {
    const LogSource source = ReadLogSource(filter.node);
    const sigma::Condition condition = sigma::ParseFilter(filter.node["filter"], placeholders_);
    const std::vector<std::string> named = TextsOf(filter.node["filter"], "rules");
    if (named.empty()) throw Mistake("a filter needs `rules`", "list their ids or names, or write `any`");
    const bool any = named.size() == 1 && EqualsIgnoreCase(named[0], "any");
    std::set<Rule*> meant;
    for (const std::string& reference : named) {
      for (const Document* document : Named(reference)) meant.insert(document->rule.get());
    }
    bool applied = false;
    for (const auto& [rule, parsed] : parsed_) {
      if ((!any && !meant.contains(rule)) || !Covers(source, parsed.logsource)) continue;
      allowance_.Spend(condition);
      filters_[rule].push_back(condition);
      MixVersion(*rule, filter.rule->version);
      applied = true;
    }
    if (!applied)
      throw Error(ErrorCode::kUnsupported,
                  "the filter applies to no rule: none that it names has its log source");
  }

  /// A name need only be unique in its file.
  std::vector<const Document*> Meant(const std::string& reference, const Document& from) const {
    const std::vector<const Document*> all = Named(reference);
    std::vector<const Document*> near = all;
    std::erase_if(near, [&](const Document* each) { return each->rule->file != from.rule->file; });
    return near.empty() ? all : near;
  }

  const Document& Find(const std::string& reference, const Document& from) const {
    const std::vector<const Document*> found = Meant(reference, from);
    if (found.size() == 1) return *found[0];
    throw Mistake(
        fmt::format("{} rule has the id or name {:?}", found.empty() ? "no" : "more than one", reference));
  }

  /// Even for a correlation with mistakes, since its parts alone would raise a flood of alerts.
  void NoteReferences(const Document& document) {
    const YAML::Node section = document.node["correlation"];
    if (!section || !section.IsMap() || !section["rules"]) return;
    const bool generate = Generates(section) || Generates(document.node);
    const auto note = [&](const YAML::Node& reference) {
      for (const Document* part : Meant(reference.Scalar(), document))
        generated_[part->rule.get()] |= generate;
    };
    const YAML::Node rules = section["rules"];
    if (!rules.IsSequence()) return note(rules);
    for (const YAML::Node& reference : rules) note(reference);
  }

  bool StandsAlone(const Rule& rule) const {
    const auto referred = generated_.find(&rule);
    return referred == generated_.end() || referred->second;
  }

  Correlation Link(const Document& document, int& budget) const {
    Correlation correlation = ParseCorrelation(document.node["correlation"]);
    const auto rule = std::make_shared<Rule>(*document.rule);
    std::set<const Document*> parts;
    for (CorrelationInput& input : correlation.inputs) {
      if (--budget < 0)
        throw Mistake(fmt::format("it refers to itself, or to more than {} rules in all", kMostCorrelated));
      const Document& part = Find(input.reference, document);
      if (!parts.insert(&part).second) throw Mistake(fmt::format("it names {:?} twice", input.reference));
      if (const auto parsed = parsed_.find(part.rule.get()); parsed != parsed_.end()) {
        input.rule = parsed->second;
        allowance_.Spend(input.rule.condition);
      } else if (part.rule->kind == RuleKind::kCorrelation && !part.refused) {
        input.correlation = std::make_shared<Correlation>(Link(part, budget));
      } else {
        throw Mistake(fmt::format("{:?} is no Sigma rule that can run", input.reference));
      }
      const Rule& linked = input.named();
      MixVersion(*rule, linked.version);
      // An alert keeps this text, which alone would not say what was counted.
      if (rule->text.size() + linked.text.size() <= kLongestJoinedText)
        rule->text += (rule->text.ends_with('\n') ? "---\n" : "\n---\n") + linked.text;
      allowance_.Spend(linked.text.size());
    }
    ReadAliases(document.node["correlation"], correlation);
    SetDefaultKey(*rule, correlation.group_by);
    correlation.rule = rule;
    return correlation;
  }

  const Placeholders& placeholders_;
  Allowance& allowance_;
  RuleBook book_;
  std::vector<Document> documents_;
  std::map<std::string, std::vector<const Document*>> by_reference_;
  std::map<Rule*, SigmaRule> parsed_;
  std::map<Rule*, std::vector<sigma::Condition>> filters_;
  /// Has the rules that a correlation refers to.
  std::map<const Rule*, bool> generated_;
};

}  // namespace

RuleBook ReadRuleBook(const std::vector<RuleFile>& files, const Options& options, Allowance allowance) {
  return Reader(files, options, allowance).Read();
}

RuleSet RuleBook::Compile(const std::function<bool(const Rule&)>& wanted) const {
  RuleSet set;
  std::ranges::copy_if(refused, std::back_inserter(set.refused),
                       [&](const RuleStanding& each) { return wanted(*each.rule); });
  std::vector<SigmaRule> chosen;
  std::ranges::copy_if(sigma, std::back_inserter(chosen),
                       [&](const SigmaRule& each) { return wanted(*each.rule); });
  if (!chosen.empty()) set.detectors.push_back(NewSigmaDetector(std::move(chosen)));
  for (const Correlation& correlation : correlations) {
    if (wanted(*correlation.rule))
      set.detectors.push_back(NewCorrelationDetector(correlation, correlation_memory));
  }
  for (const Document& document : sql) {
    if (!wanted(*document.rule)) continue;
    TryToRead(document.rule, set.refused,
              [&] { set.detectors.push_back(NewSqlDetector(document.rule, document.node)); });
  }
  return set;
}

RuleSet CompileRules(const std::vector<RuleFile>& files, const Options& options) {
  return ReadRuleBook(files, options).Compile([](const Rule&) { return true; });
}

}  // namespace tarn::detect
