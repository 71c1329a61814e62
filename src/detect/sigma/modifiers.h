#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "detect/sigma/budget.h"
#include "detect/sigma/condition.h"

namespace tarn::detect::sigma {

/// A scalar of a rule.
struct Value {
  enum class Style : std::uint8_t { kNull, kUnquoted, kQuoted };

  Style style = Style::kNull;
  std::string text;
};

/// Of one entry of a search. `key` is a field's name, if any, and its modifiers. Throws as ParseDetection.
Condition ParseItem(std::string_view key, const std::vector<Value>& values,
                    const std::map<std::string, std::vector<std::string>>& placeholders, Budget& budget);

}  // namespace tarn::detect::sigma
