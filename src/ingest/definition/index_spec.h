#pragma once

#include <optional>
#include <string>
#include <vector>

#include "ingest/definition/yaml_reader.h"

namespace tarn::ingest {

/// A definition's `index` section.
struct IndexSpec {
  struct Column {
    std::string name;
    std::string kind;  ///< Empty unless it is given.
    std::string file;
    int line = 0;
  };

  std::optional<bool> enabled;
  std::vector<Column> fields;
  std::vector<Column> exclude;
  std::vector<Column> words;
};

/// Each key replaces what the definition's bases have set. Leaves the columns' `file` to the caller.
void ParseIndex(const YamlReader& yaml, const YAML::Node& node, IndexSpec& spec);

}  // namespace tarn::ingest
