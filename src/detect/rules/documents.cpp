#include "detect/rules/documents.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "base/crypto.h"
#include "base/text.h"
#include "detect/alerts/alert_spec.h"
#include "ingest/definition/spelling.h"
#include "ingest/definition/yaml_size.h"

namespace tarn::detect {
namespace {

constexpr std::size_t kMostFields = 1000;
constexpr std::size_t kBytesForARule = 8 * kKiB;

std::string VersionOf(const std::string& text) { return Sha256(text).substr(0, 16); }

Level ReadLevel(const std::string& text) {
  if (text.empty()) return Level::kMedium;
  if (const std::optional<Level> level = FindLevel(text)) return *level;
  throw Mistake("`level` must be informational, low, medium, high or critical");
}

void ReadCommonKeys(const YAML::Node& node, Rule& rule) {
  if (!node.IsMap()) throw Mistake("a rule must be a map with keys such as `title` and `detection`");
  rule.name = TextOf(node, "name");
  for (const std::string& better : {rule.name, TextOf(node, "id")}) {
    if (!better.empty()) rule.id = better;
  }
  rule.title = TextOf(node, "title");
  if (rule.title.empty()) rule.title = rule.id;
  if (node["action"])
    throw Mistake("`action` belongs to Sigma 1's collections", "write each rule out in full");
  if (node["correlation"]) rule.kind = RuleKind::kCorrelation;
  if (node["sql"]) rule.kind = RuleKind::kSql;
  const auto has = [&](const char* key) { return node[key].IsDefined(); };
  if (std::ranges::count_if(std::array{"detection", "correlation", "filter", "sql"}, has) != 1)
    throw Mistake("a rule needs just one of `detection`, `correlation`, `filter` and `sql`");
  rule.description = TextOf(node, "description");
  rule.author = fmt::format("{}", fmt::join(TextsOf(node, "author"), ", "));
  rule.status = TextOf(node, "status");
  rule.level = ReadLevel(TextOf(node, "level"));
  rule.tags = TextsOf(node, "tags");
  rule.references = TextsOf(node, "references");
  rule.false_positives = TextsOf(node, "falsepositives");
  rule.carried_fields = TextsOf(node, "fields");
  if (node["alert"]) {
    rule.alert = std::make_shared<AlertSpec>(ParseAlertSpec(node["alert"]));
    std::ranges::copy(rule.alert->Fields(), std::back_inserter(rule.carried_fields));
  }
  if (rule.carried_fields.size() > kMostFields)
    throw Mistake(fmt::format("`fields` and `alert` name more than {} fields", FormatCount(kMostFields)));
}

std::shared_ptr<Rule> Unread(const RuleFile& file, std::size_t place) {
  std::string id = std::filesystem::path(file.name).stem();
  if (place > 0) id += fmt::format("-{}", place + 1);
  return std::make_shared<Rule>(Rule{.id = id, .title = id, .file = file.name});
}

}  // namespace

std::vector<YAML::Node> LoadYaml(const std::string& text, Allowance& allowance) {
  if (text.size() > kLongestRuleFile)
    throw Mistake("the file is longer than " + FormatSize(kLongestRuleFile));
  try {
    allowance.Spend(ingest::MeasureYaml(text));
    std::vector<YAML::Node> nodes;
    std::ranges::copy_if(YAML::LoadAll(text), std::back_inserter(nodes),
                         [](const YAML::Node& node) { return !node.IsNull(); });
    return nodes;
  } catch (const YAML::Exception& error) {
    throw Mistake(fmt::format("line {} is not YAML: {}", error.mark.line + 1, error.msg));
  }
}

std::vector<Document> ReadDocuments(const std::vector<RuleFile>& files, Allowance& allowance,
                                    std::vector<RuleStanding>& refused) {
  std::vector<Document> documents;
  for (const RuleFile& file : files) {
    if (HoldsSamples(file.name)) continue;
    std::vector<YAML::Node> nodes;
    allowance.Spend(kBytesForARule);
    TryToRead(Unread(file, 0), refused, [&] {
      nodes = LoadYaml(file.text, allowance);
      if (nodes.empty()) throw Mistake("the file holds no rule");
    });
    for (std::size_t i = 0; i < nodes.size(); ++i) {
      allowance.Spend(kBytesForARule + (3 * file.name.size()));
      const std::shared_ptr<Rule> rule = Unread(file, i);
      const bool read = TryToRead(rule, refused, [&] {
        ReadCommonKeys(nodes[i], *rule);
        rule->text = nodes.size() == 1 ? file.text : YAML::Dump(nodes[i]) + "\n";
        rule->version = VersionOf(rule->text);
      });
      if (nodes[i].IsMap()) documents.push_back({rule, nodes[i], !read});
    }
  }
  return documents;
}

std::string TextOf(const YAML::Node& map, const std::string& key) {
  const YAML::Node value = map[key];
  if (!value || value.IsNull()) return "";
  if (!value.IsScalar()) throw Mistake(fmt::format("`{}` must be text", key));
  return value.Scalar();
}

std::vector<std::string> TextsOf(const YAML::Node& map, const std::string& key) {
  const YAML::Node value = map[key];
  if (!value || value.IsNull()) return {};
  if (value.IsScalar()) return {value.Scalar()};
  const auto wrong = [&] { return Mistake(fmt::format("`{}` must be a list of texts", key)); };
  if (!value.IsSequence()) throw wrong();
  std::vector<std::string> texts;
  std::size_t size = 0;
  for (const YAML::Node& item : value) {
    if (item.IsNull()) continue;
    // Aliases can repeat a text beyond the size of any file.
    size += item.Scalar().size();
    if (!item.IsScalar() || size > kLongestRuleFile) throw wrong();
    texts.push_back(item.Scalar());
  }
  return texts;
}

void RefuseOtherKeys(const YAML::Node& map, const std::string& what, const std::vector<std::string>& keys) {
  const std::string known = fmt::format("its keys are {}", fmt::join(keys, ", "));
  if (!map.IsMap()) throw Mistake(what + " must be a map", known);
  for (const auto& entry : map) {
    const std::string& key = entry.first.Scalar();
    if (std::ranges::find(keys, key) == keys.end())
      throw Mistake(fmt::format("{} has an unknown key {:?}", what, key),
                    ingest::DidYouMean(key, keys, known));
  }
}

std::string ReasonOf(const Error& error) {
  return error.hint().empty() ? error.what() : fmt::format("{}; {}", error.what(), error.hint());
}

RuleStanding Refusal(RulePtr rule, const Error& error) {
  const bool well_formed = error.code() == ErrorCode::kUnsupported;
  return {.rule = std::move(rule),
          .state = well_formed ? RuleStanding::State::kCannotRun : RuleStanding::State::kInvalid,
          .reason = ReasonOf(error)};
}

bool TryToRead(const RulePtr& rule, std::vector<RuleStanding>& refused, const std::function<void()>& read) {
  try {
    read();
    return true;
  } catch (const Error& error) {
    // These are the allowance's, which is for the whole set.
    if (error.code() == ErrorCode::kLimitExceeded || error.code() == ErrorCode::kCancelled) throw;
    refused.push_back(Refusal(rule, error));
  } catch (const YAML::Exception& error) {
    refused.push_back(Refusal(rule, Mistake(error.msg)));
  }
  return false;
}

void MixVersion(Rule& rule, const std::string& other) { rule.version = VersionOf(rule.version + other); }

}  // namespace tarn::detect
