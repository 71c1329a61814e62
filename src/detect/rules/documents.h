#pragma once

#include <yaml-cpp/yaml.h>

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "base/error.h"
#include "detect/rule_set.h"
#include "detect/rules/allowance.h"

// Rule files as YAML, and the keys that all kinds of rule share.
namespace tarn::detect {

struct Document {
  std::shared_ptr<Rule> rule;
  YAML::Node node;
  bool refused = false;
};

/// Passes over the files of sample events. A refused rule is among them too if it is a map, since what it
/// refers to, and what refers to it, still counts.
std::vector<Document> ReadDocuments(const std::vector<RuleFile>& files, Allowance& allowance,
                                    std::vector<RuleStanding>& refused);

/// Throws kInvalidConfig.
std::vector<YAML::Node> LoadYaml(const std::string& text, Allowance& allowance);

// These throw kInvalidConfig for another shape, and give nothing if the map lacks the key.
std::string TextOf(const YAML::Node& map, const std::string& key);
/// A list, for which one item alone may stand.
std::vector<std::string> TextsOf(const YAML::Node& map, const std::string& key);

void RefuseOtherKeys(const YAML::Node& map, const std::string& what, const std::vector<std::string>& keys);

inline Error Mistake(const std::string& message, const std::string& hint = "") {
  return {ErrorCode::kInvalidConfig, message, Hint{hint}};
}

std::string ReasonOf(const Error& error);
RuleStanding Refusal(RulePtr rule, const Error& error);
/// Runs `read`, and returns false if it has found a mistake in the rule, which then is in `refused`.
bool TryToRead(const RulePtr& rule, std::vector<RuleStanding>& refused, const std::function<void()>& read);

/// Makes the rule's version depend on another's.
void MixVersion(Rule& rule, const std::string& other);

}  // namespace tarn::detect
