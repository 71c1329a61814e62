#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "detect/sigma/budget.h"

// The ways in which modifiers respell a text of a rule. All throw kInvalidConfig.
namespace tarn::detect::sigma {

enum class Respelling : std::uint8_t {
  kContains,
  kStartsWith,
  kEndsWith,
  kWindash,
  kBase64,
  kBase64Offset,
  kUtf16,
  kUtf16Le,
  kUtf16Be,
};

/// The patterns, as in pattern.h, that a value with wildcards stands for after these steps.
std::vector<std::string> PatternsOf(std::string_view value, const std::vector<Respelling>& steps, bool cased,
                                    Budget& budget);

/// One value for each choice among the values of its placeholders. Throws kUnsupported if one has none.
std::vector<std::string> Expanded(std::string_view value, bool is_regex,
                                  const std::map<std::string, std::vector<std::string>>& placeholders,
                                  Budget& budget);

}  // namespace tarn::detect::sigma
