#pragma once

#include <yaml-cpp/yaml.h>

#include <memory>
#include <string>
#include <vector>

#include "base/error.h"
#include "detect/rule_set.h"

// Rule files as YAML, and the keys that all kinds of rule share.
namespace tarn::detect {

struct Document {
  std::shared_ptr<Rule> rule;
  YAML::Node node;
};

/// Passes over the files of sample events.
std::vector<Document> ReadDocuments(const std::vector<RuleFile>& files, std::vector<RuleStanding>& refused);

/// Throws kInvalidConfig.
std::vector<YAML::Node> LoadYaml(const std::string& text);

// These throw kInvalidConfig for another shape, and give nothing if the map lacks the key.
std::string TextOf(const YAML::Node& map, const std::string& key);
/// A list, for which one item alone may stand.
std::vector<std::string> TextsOf(const YAML::Node& map, const std::string& key);

void RefuseOtherKeys(const YAML::Node& map, const std::string& what, const std::vector<std::string>& keys);

inline Error Mistake(const std::string& message, const std::string& hint = "") {
  return {ErrorCode::kInvalidConfig, message, Hint{hint}};
}

RuleStanding Refusal(RulePtr rule, const Error& error);

/// Makes the rule's version depend on another's.
void MixVersion(Rule& rule, const std::string& other);

}  // namespace tarn::detect
