#include "detect/delivery/destination.h"

#include <fnmatch.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <fstream>

#include "base/error.h"
#include "base/text.h"
#include "detect/alerts/alert_spec.h"

namespace tarn::detect {
namespace {

constexpr std::size_t kLongestSecret = std::size_t{64} << 10;

bool Fits(const std::optional<std::vector<std::string>>& patterns, const std::vector<std::string>& names) {
  return !patterns || std::ranges::any_of(*patterns, [&](const std::string& pattern) {
    return std::ranges::any_of(names, [&](const std::string& name) {
      return fnmatch(pattern.c_str(), name.c_str(), FNM_CASEFOLD) == 0;
    });
  });
}

}  // namespace

std::string Secret::Read() const {
  if (!hidden()) return text;
  std::string value;
  if (file.empty()) {
    // NOLINTNEXTLINE(concurrency-mt-unsafe): nothing changes the environment.
    if (const char* set = std::getenv(variable.c_str())) value = set;
  } else {
    value.resize(kLongestSecret);
    std::ifstream stream(file, std::ios::binary);
    value.resize(static_cast<std::size_t>(stream.read(value.data(), std::ssize(value)).gcount()));
  }
  if (value.starts_with("\xEF\xBB\xBF")) value.erase(0, 3);
  value.erase(value.find_last_not_of(" \t\r\n") + 1);
  value.erase(0, value.find_first_not_of(" \t\r\n"));
  if (!value.empty()) return value;
  throw Error(ErrorCode::kInvalidConfig, file.empty() ? "the variable " + variable + " is not set"
                                                      : file.string() + " is empty or cannot be read");
}

std::string_view NameOf(Destination::Type type) {
  constexpr std::array kNames = {"webhook", "slack", "sns"};
  return kNames.at(static_cast<std::size_t>(type));
}

const Destination* DeliveryOptions::Find(std::string_view name) const {
  const auto found = std::ranges::find(destinations, ToLower(name), &Destination::name);
  return found == destinations.end() ? nullptr : &*found;
}

std::vector<const Destination*> DeliveryOptions::For(const Rule& rule) const {
  std::vector<const Destination*> chosen;
  if (const std::optional<std::vector<std::string>>& named = AlertSpecOf(rule).notify) {
    for (const std::string& name : *named) {
      const Destination* destination = Find(name);
      if (destination != nullptr && std::ranges::count(chosen, destination) == 0)
        chosen.push_back(destination);
    }
    // A misspelt name must not leave everyone untold.
    if (!chosen.empty() || named->empty()) return chosen;
  }
  for (const Destination& each : destinations) {
    if (AlertLevelOf(rule) >= each.least_level && Fits(each.rules, {rule.id, rule.name}) &&
        Fits(each.tags, rule.tags))
      chosen.push_back(&each);
  }
  return chosen;
}

}  // namespace tarn::detect
