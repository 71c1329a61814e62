#pragma once

#include <vector>

#include "detect/live/follower.h"
#include "detect/live/status.h"

// What the runner tells of itself: in the log, in metrics, and in the notes for `tarn detect status`.
namespace tarn::detect {

std::vector<StatusRow> NotesOn(const Lineup& lineup);
std::vector<StatusRow> NotesOn(const Follower& follower);

// These do nothing unless it is a server.

void AnnounceRules(const Environment& environment, const Lineup& lineup);
void AnnounceUnreadRules(const Environment& environment, const Lineup& lineup);
void AnnouncePass(const Environment& environment, const Follower& follower, const PassReport& report,
                  Micros duration);
void AnnounceLateStart(const Environment& environment, const std::string& table);

struct Vitals {
  bool leading = false;
  std::int64_t failing = 0;
  std::int64_t refused = 0;
  /// The oldest commit that waits for a detector that follows each one, or 0.
  Micros waiting_since = 0;
};

void AnnounceVitals(const Environment& environment, const Vitals& vitals);

}  // namespace tarn::detect
