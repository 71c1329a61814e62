#include "ingest/definition/yaml_json.h"

#include <yaml-cpp/yaml.h>

#include <nlohmann/json.hpp>

#include "base/error.h"
#include "base/limits.h"

namespace tarn::ingest {
namespace {

using nlohmann::json;

constexpr std::size_t kLargest = 64 * kMiB;
constexpr int kDeepest = 256;

json Convert(const YAML::Node& node, int depth, std::size_t& size) {
  size += sizeof(json) + node.Scalar().size();
  if (size > kLargest || depth > kDeepest)
    throw Error(ErrorCode::kInvalidConfig, "the YAML is too large or too deep");
  if (node.IsNull()) return nullptr;
  if (node.IsScalar()) {
    const bool quoted = node.Tag() == "!";
    return !quoted && json::accept(node.Scalar()) ? json::parse(node.Scalar()) : json(node.Scalar());
  }
  json converted = node.IsMap() ? json::object() : json::array();
  for (const auto& child : node) {
    if (node.IsMap()) {
      size += child.first.Scalar().size();
      converted[child.first.Scalar()] = Convert(child.second, depth + 1, size);
    } else {
      converted.push_back(Convert(child, depth + 1, size));
    }
  }
  return converted;
}

}  // namespace

json YamlToJson(const YAML::Node& node) {
  std::size_t size = 0;
  return Convert(node, 0, size);
}

}  // namespace tarn::ingest
