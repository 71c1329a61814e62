#include "detect/live/crew.h"

#include <algorithm>
#include <ranges>
#include <utility>

namespace tarn::detect {
namespace {

/// A pass that takes longer no longer counts among the first limit, so that slow ones keep no other waiting.
constexpr Micros kQuickPass = kMicrosPerSecond;
constexpr int kMostQuickPasses = 4;
constexpr int kMostPasses = 32;

}  // namespace

void Crew::Replace(std::vector<Entrant> entrants, const std::set<std::string>& names) {
  for (Entrant& entrant : entrants) {
    auto follower = std::make_unique<Follower>(commons_, std::move(entrant));
    Seat& seat = seats_[follower->name()];
    std::unique_ptr<Follower>& place = seat.control ? seat.successor : seat.follower;
    if (place) follower->Succeed(*place);
    place = std::move(follower);
  }
  for (auto& [name, seat] : seats_) {
    seat.leaves = !names.contains(name);
    if (seat.control && (seat.leaves || seat.successor)) seat.control->cancel.Cancel();
  }
  Collect();
}

void Crew::Dispatch(const std::function<bool(const Follower&)>& is_due, const Work& work) {
  int running = 0;
  int quick = 0;
  std::vector<Seat*> due;
  for (Seat& seat : std::views::values(seats_)) {
    if (seat.control) {
      ++running;
      quick += Now() - seat.began < kQuickPass ? 1 : 0;
    } else if (is_due(*seat.follower)) {
      due.push_back(&seat);
    }
  }
  // A scheduled detector gives way for a while to those that follow each commit.
  std::ranges::sort(due, {}, [](const Seat* seat) {
    constexpr Micros kGivesWay = 60 * kMicrosPerSecond;
    return seat->follower->follows_commits() ? seat->began - kGivesWay : seat->began;
  });
  for (Seat* seat : due) {
    if (running++ >= kMostPasses || quick++ >= kMostQuickPasses) return;
    auto control = std::make_unique<PassControl>();
    seat->began = Now();
    seat->ended = false;
    seat->thread = std::jthread([this, seat, work, own = control.get()] {
      seat->report = work(*seat->follower, *own);
      const std::scoped_lock lock(mutex_);
      seat->ended = any_ended_ = true;
      woken_.notify_one();
    });
    seat->control = std::move(control);
  }
}

void Crew::Finish(Seat& seat) {
  seat.thread.join();
  seat.control.reset();
  const Follower& follower = *seat.follower;
  seat.watched = follower.watched();
  seat.notes = NotesOn(follower);
  seat.waiting_since = follower.follows_commits() ? follower.waiting_since() : 0;
  listener_(follower, seat.report, Now() - seat.began);
  if (!seat.successor) return;
  seat.successor->Succeed(follower);
  seat.follower = std::move(seat.successor);
}

void Crew::Collect() {
  for (Seat& seat : std::views::values(seats_)) {
    if (!seat.control) continue;
    if (Now() > seat.control->deadline) seat.control->cancel.Cancel();
    if (seat.ended) Finish(seat);
  }
  std::erase_if(seats_, [](const auto& named) { return named.second.leaves && !named.second.control; });
}

void Crew::Wait(const std::stop_token& stop, std::chrono::milliseconds time) {
  std::unique_lock lock(mutex_);
  woken_.wait_for(lock, stop, time, [&] { return any_ended_; });
  any_ended_ = false;
}

void Crew::GiveUp() {
  for (const Seat& seat : std::views::values(seats_)) {
    if (seat.control) seat.control->cancel.Cancel();
  }
  for (Seat& seat : std::views::values(seats_)) {
    if (seat.control) Finish(seat);
  }
}

void Crew::StandBy() {
  GiveUp();
  Collect();
  for (Seat& seat : std::views::values(seats_)) {
    seat.follower->StandBy();
    seat.notes.clear();
    seat.waiting_since = 0;
  }
}

bool Crew::busy() const {
  return std::ranges::any_of(std::views::values(seats_),
                             [](const Seat& seat) { return seat.control != nullptr; });
}

std::set<std::string> Crew::WatchedTables() const {
  std::set<std::string> tables;
  for (const Seat& seat : std::views::values(seats_)) tables.insert(seat.watched.begin(), seat.watched.end());
  return tables;
}

std::vector<StatusRow> Crew::Notes() const {
  std::vector<StatusRow> notes;
  for (const Seat& seat : std::views::values(seats_))
    notes.insert(notes.end(), seat.notes.begin(), seat.notes.end());
  return notes;
}

Micros Crew::WaitingSince() const {
  Micros oldest = 0;
  for (const Seat& seat : std::views::values(seats_)) {
    // What a running pass has found is not known yet, but it was there before the pass.
    const bool working = seat.control && seat.waiting_since == 0 && seat.follower->follows_commits();
    const Micros since = working ? seat.began : seat.waiting_since;
    if (since != 0 && (oldest == 0 || since < oldest)) oldest = since;
  }
  return oldest;
}

}  // namespace tarn::detect
