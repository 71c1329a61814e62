#pragma once

#include <nlohmann/json_fwd.hpp>

namespace YAML {  // NOLINT(readability-identifier-naming): the library's own name
class Node;
}

namespace tarn::ingest {

/// A scalar without quotes is a number or a boolean if JSON would take it for one. Throws kInvalidConfig if
/// aliases make the whole larger than any file.
nlohmann::json YamlToJson(const YAML::Node& node);

}  // namespace tarn::ingest
