#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

// What people ask of alerts, with names and times as they type them.
namespace tarn::detect {

struct AlertFilter {
  /// Any of these. "open" is new and in_progress.
  std::vector<std::string> statuses;
  /// This one and above.
  std::optional<std::string> level;
  /// Its id or its title.
  std::optional<std::string> rule;
  /// "me" is the caller, and "none" is nobody.
  std::optional<std::string> assignee;
  /// An alert counts if the span of its matches overlaps them.
  std::optional<std::string> since;
  std::optional<std::string> until;
  std::int64_t limit = 100;
  std::int64_t offset = 0;
};

inline constexpr std::int64_t kEventsShown = 10;

struct Triage {
  /// Each may be the start of an id.
  std::vector<std::string> ids;
  std::optional<std::string> status;
  /// As in AlertFilter.
  std::optional<std::string> assignee;
  std::optional<std::string> comment;
};

struct SuppressionRequest {
  /// Its id, name or title. Empty for every rule.
  std::string rule;
  std::map<std::string, std::string> fields;
  std::string reason;
  /// How long it lasts, such as "12h", or when it ends.
  std::string expires = "7d";
};

}  // namespace tarn::detect
