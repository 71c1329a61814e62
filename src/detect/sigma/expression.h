#pragma once

#include <map>
#include <string>
#include <string_view>

#include "detect/sigma/budget.h"
#include "detect/sigma/condition.h"

namespace tarn::detect::sigma {

using Searches = std::map<std::string, Condition, std::less<>>;

/// Of the text under a detection's key `condition`. Throws kInvalidConfig.
Condition ParseExpression(std::string_view text, const Searches& searches, Budget& budget);

}  // namespace tarn::detect::sigma
