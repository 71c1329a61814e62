#include "detect/rules/rule_book.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <set>

#include "base/text.h"
#include "detect/alerts/alert_spec.h"
#include "detect/correlation/correlation_detector.h"
#include "detect/rules/sigma_detector.h"
#include "detect/sql/sql_detector.h"

namespace tarn::detect {
namespace {

constexpr int kMostCorrelated = 100;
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

bool GoesBy(const Rule& rule, const std::string& reference) {
  return rule.id == reference || rule.name == reference;
}

class Reader {
 public:
  Reader(const std::vector<RuleFile>& files, const Placeholders& placeholders)
      : placeholders_(placeholders), documents_(ReadDocuments(files, book_.refused)) {}

  RuleBook Read() && {
    ForEach("sql", [&](const Document& document) { book_.sql.push_back(document); });
    ForEach("detection", [&](const Document& document) {
      parsed_[document.rule.get()] = {document.rule, ReadLogSource(document.node),
                                      sigma::ParseDetection(document.node["detection"], placeholders_)};
    });
    ForEach("filter", [&](const Document& document) { ApplyFilter(document); });
    ForEach("correlation", [&](const Document& document) { NoteReferences(document); });
    ForEach("correlation", [&](const Document& document) {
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
    for (const Document& document : documents_) {
      if (!document.node[key] || failed_.contains(document.rule.get())) continue;
      try {
        read(document);
        continue;
      } catch (const Error& error) {
        book_.refused.push_back(Refusal(document.rule, error));
      } catch (const YAML::Exception& error) {
        book_.refused.push_back(Refusal(document.rule, Mistake(fmt::format("`{}`: {}", key, error.msg))));
      }
      failed_.insert(document.rule.get());
    }
  }

  void ApplyFilter(const Document& filter) {
    const LogSource source = ReadLogSource(filter.node);
    const sigma::Condition condition = sigma::ParseFilter(filter.node["filter"], placeholders_);
    const std::vector<std::string> named = TextsOf(filter.node["filter"], "rules");
    if (named.empty()) throw Mistake("a filter needs `rules`", "list their ids or names, or write `any`");
    const bool any = named.size() == 1 && EqualsIgnoreCase(named[0], "any");
    bool applied = false;
    for (const Document& document : documents_) {
      const auto rule = parsed_.find(document.rule.get());
      if (rule == parsed_.end() || !Covers(source, rule->second.logsource)) continue;
      if (!any && std::ranges::none_of(named, [&](const auto& each) { return GoesBy(*document.rule, each); }))
        continue;
      rule->second.condition = sigma::AllOf({rule->second.condition, condition});
      MixVersion(*document.rule, filter.rule->version);
      applied = true;
    }
    if (!applied)
      throw Error(ErrorCode::kUnsupported,
                  "the filter applies to no rule: none that it names has its log source");
  }

  const Document& Find(const std::string& reference, const Document& from) const {
    std::vector<const Document*> found;
    for (const Document& document : documents_) {
      if (GoesBy(*document.rule, reference)) found.push_back(&document);
    }
    // A name need only be unique in its file.
    if (found.size() > 1)
      std::erase_if(found, [&](const Document* each) { return each->rule->file != from.rule->file; });
    if (found.size() != 1) throw Mistake(fmt::format("no one valid rule has the id or name {:?}", reference));
    return *found[0];
  }

  /// Even for a correlation that cannot run, since its parts alone would raise a flood of alerts.
  void NoteReferences(const Document& correlation) {
    const YAML::Node section = correlation.node["correlation"];
    if (!section.IsMap()) throw Mistake("`correlation` must be a map");
    const bool generate = EqualsIgnoreCase(TextOf(section, "generate"), "true") ||
                          EqualsIgnoreCase(TextOf(correlation.node, "generate"), "true");
    for (const std::string& reference : TextsOf(section, "rules")) {
      const Document* part = nullptr;
      try {
        part = &Find(reference, correlation);
      } catch (const Error&) {
        continue;  // Link() says so.
      }
      generated_[part->rule.get()] |= generate;
    }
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
      } else if (part.rule->kind == RuleKind::kCorrelation) {
        input.correlation = std::make_shared<Correlation>(Link(part, budget));
      } else {
        throw Mistake(fmt::format("{:?} is no Sigma rule that can run", input.reference));
      }
      const Rule& linked = *(input.correlation ? input.correlation->rule : input.rule.rule);
      MixVersion(*rule, linked.version);
      // An alert keeps this text, which alone would not say what was counted.
      if (rule->text.size() + linked.text.size() <= kLongestJoinedText)
        rule->text += (rule->text.ends_with('\n') ? "---\n" : "\n---\n") + linked.text;
      input.aliases = AliasesOf(document.node["correlation"], *part.rule);
    }
    SetDefaultKey(*rule, correlation.group_by);
    correlation.rule = rule;
    return correlation;
  }

  const Placeholders& placeholders_;
  RuleBook book_;
  std::vector<Document> documents_;
  std::map<const Rule*, SigmaRule> parsed_;
  /// Has the rules that a correlation refers to.
  std::map<const Rule*, bool> generated_;
  std::set<const Rule*> failed_;
};

}  // namespace

RuleBook ReadRuleBook(const std::vector<RuleFile>& files, const Placeholders& placeholders) {
  return Reader(files, placeholders).Read();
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
    if (wanted(*correlation.rule)) set.detectors.push_back(NewCorrelationDetector(correlation));
  }
  for (const Document& document : sql) {
    try {
      if (wanted(*document.rule)) set.detectors.push_back(NewSqlDetector(document.rule, document.node));
    } catch (const Error& error) {
      set.refused.push_back(Refusal(document.rule, error));
    } catch (const YAML::Exception& error) {
      set.refused.push_back(Refusal(document.rule, Mistake(error.msg)));
    }
  }
  return set;
}

RuleSet CompileRules(const std::vector<RuleFile>& files, const Placeholders& placeholders) {
  return ReadRuleBook(files, placeholders).Compile([](const Rule&) { return true; });
}

}  // namespace tarn::detect
