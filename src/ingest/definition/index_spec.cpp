#include "ingest/definition/index_spec.h"

#include "index/fields.h"

namespace tarn::ingest {
namespace {

std::vector<IndexSpec::Column> ParseColumns(const YamlReader& yaml, const YAML::Node& node) {
  std::vector<IndexSpec::Column> columns;
  if (node.IsNull()) return columns;
  for (std::string& name : yaml.Texts(node))
    columns.push_back({.name = std::move(name), .line = yaml.Line(node)});
  return columns;
}

std::vector<IndexSpec::Column> ParseFields(const YamlReader& yaml, const YAML::Node& node) {
  if (!node.IsMap()) return ParseColumns(yaml, node);
  std::vector<IndexSpec::Column> columns;
  for (const auto& [name, kind] : yaml.Entries(node)) {
    const std::string_view known = index::KindNames()[yaml.Choice(kind, "kind", index::KindNames())];
    columns.push_back({.name = name, .kind = std::string(known), .line = yaml.Line(kind)});
  }
  return columns;
}

}  // namespace

void ParseIndex(const YamlReader& yaml, const YAML::Node& node, IndexSpec& spec) {
  if (node.IsNull()) {
    spec = {};
  } else if (node.IsScalar()) {
    spec.enabled = yaml.Flag(node);
  } else {
    yaml.ExpectKeys(node, {"fields", "exclude", "words"});
    spec.enabled.reset();
    if (node["fields"]) spec.fields = ParseFields(yaml, node["fields"]);
    if (node["exclude"]) spec.exclude = ParseColumns(yaml, node["exclude"]);
    if (node["words"]) spec.words = ParseColumns(yaml, node["words"]);
  }
}

}  // namespace tarn::ingest
