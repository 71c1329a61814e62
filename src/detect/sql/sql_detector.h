#pragma once

#include <memory>

#include "detect/detector.h"

namespace YAML {  // NOLINT(readability-identifier-naming): the library's own name
class Node;
}

namespace tarn::detect {

/// For a rule's document that has the key `sql`. Throws kInvalidConfig.
std::unique_ptr<Detector> NewSqlDetector(RulePtr rule, const YAML::Node& document);

}  // namespace tarn::detect
