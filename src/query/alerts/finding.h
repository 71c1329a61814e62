#pragma once

#include <cstddef>
#include <cstdint>
#include <nlohmann/json_fwd.hpp>
#include <string>

#include "base/time.h"

// Changes to a row of system.alerts that keep its OCSF attributes in agreement. A `match` is a row of
// system.alert_events.
namespace tarn::query {

/// With OCSF's ids.
enum class AlertStatus : std::uint8_t { kNew = 1, kInProgress, kSuppressed, kResolved, kArchived };

/// A match keeps this many bytes of a value, and then an ellipsis.
inline constexpr std::size_t kLongestMatchValue = 1024;
inline constexpr std::size_t kMostEvidences = 5;

/// Whether a match may have only the start of this value.
bool IsCut(const std::string& value);
/// The dotted name of the column that a field's expression gives unchanged, or as text. Empty for any other.
std::string PlainColumnOf(std::string expression);

/// As commands spell it, such as "in_progress".
std::string NameOf(AlertStatus status);
/// Throws kUsage.
AlertStatus ParseAlertStatus(const std::string& name);

AlertStatus StatusOf(const nlohmann::json& alert);
void SetStatus(nlohmann::json& alert, AlertStatus status);
/// Adds to its history.
void NoteChange(nlohmann::json& alert, const std::string& principal, const char* action,
                const std::string& text);

struct MatchTally {
  std::int64_t count = 0;
  Micros first_seen = 0;
  Micros last_seen = 0;

  void Add(Micros ts);
};

void CountMatches(nlohmann::json& alert, const MatchTally& more);
/// Unless it has enough.
void AddEvidence(nlohmann::json& alert, const nlohmann::json& match);
/// Takes out its counts and evidences.
void ForgetMatches(nlohmann::json& alert);
/// Takes out all that it copied from events, and says so in its history. The counts stay.
void DropEvidence(nlohmann::json& alert);
/// Whether an entry of its history is that one.
bool TellsOfExpiry(const nlohmann::json& entry);

}  // namespace tarn::query
