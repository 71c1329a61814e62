#include "detect/rule.h"

#include <array>

namespace tarn::detect {

std::string_view NameOf(Level level) {
  constexpr std::array kNames = {"informational", "low", "medium", "high", "critical"};
  return kNames.at(static_cast<std::size_t>(level));
}

std::string_view NameOf(RuleKind kind) {
  constexpr std::array kNames = {"sigma", "correlation", "sql", "list", "silence"};
  return kNames.at(static_cast<std::size_t>(kind));
}

}  // namespace tarn::detect
