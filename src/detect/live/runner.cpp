#include "detect/live/runner.h"

#include <algorithm>
#include <ranges>
#include <utility>

#include "base/log.h"
#include "detect/live/crew.h"
#include "detect/live/silence.h"

namespace tarn::detect {
namespace {

using namespace std::chrono_literals;

constexpr auto kTick = 250ms;
/// While there is nothing to detect, or another server does it.
constexpr auto kSlowTick = 1000ms;
/// The rules are also checked before any pass over a new commit.
constexpr Micros kCheckRulesEvery = 2 * kMicrosPerSecond;
/// For new tables in the databases in which nothing is watched.
constexpr Micros kListAllEvery = 4 * kMicrosPerSecond;
constexpr Micros kReviewEvery = 600 * kMicrosPerSecond;

}  // namespace

class Runner::State {
 public:
  explicit State(Environment environment) : environment_(std::move(environment)) {}

  void Start() {
    Reload();
    if (lineup_.names().empty()) return;
    store_ = ProgressStore::FindOrCreate(warehouse_);
    lineup_.Enlist(*store_, /*retire=*/false);
    List();
    RunAll(lineup_.names(), Examine::kNothing, nullptr);
  }

  void Serve(const std::stop_token& stop) {
    std::string last_code;
    while (!stop.stop_requested()) {
      try {
        Tick();
        last_code.clear();
      } catch (const std::exception& exception) {
        const auto* error = dynamic_cast<const Error*>(&exception);
        const std::string code(ErrorCodeName(error == nullptr ? ErrorCode::kInternal : error->code()));
        if (std::exchange(last_code, code) != code)
          Log(LogLevel::kError, "cannot run detection", {{"code", code}});
      }
      Measure();
      crew_.Wait(stop, (lease_ || lineup_.settling()) && last_code.empty() ? kTick : kSlowTick);
    }
    crew_.GiveUp();
    lease_.reset();
  }

  CaughtUp CatchUp(const CancelToken* cancel) {
    Reload();
    if (!HasWork()) return {};
    // A server that has the lease goes on saying which detectors there are, and how they fare.
    const bool leads = Lead();
    Enlist(leads);
    List();
    // Only the server knows how long it has been listening.
    std::set<std::string> names = lineup_.names();
    if (!leads) names.erase(kSilenceDetector);
    RunAll(std::move(names), Examine::kNow, cancel);
    if (store_) commons_.pins.Tidy(*store_, /*all=*/leads);
    if (leads) Publish();
    const auto tallies = std::views::values(tallies_);
    return {{tallies.begin(), tallies.end()}, Notes(), begun_late_};
  }

 private:
  void Tick() {
    crew_.Collect();
    const bool committed = lease_ && List();
    if (committed || !lease_ || lineup_.settling() || Now() >= rules_checked_ + kCheckRulesEvery) Reload();
    if (!HasWork() && !crew_.busy()) return lease_.reset();
    if (!Lead()) return crew_.StandBy();
    if (review_at_ <= Now()) {
      Enlist(/*retire=*/true);
      listed_all_ = 0;
      List();
      if (store_) commons_.pins.Tidy(*store_, /*all=*/true);
      review_at_ = Now() + kReviewEvery;
    }
    if (store_ && !lineup_.settling()) {
      crew_.Dispatch([&](const Follower& follower) { return follower.IsDue(*list_); },
                     [store = *store_, list = list_](Follower& follower, PassControl& control) {
                       return follower.Run(store, *list, Examine::kIfRested, Now(), control);
                     });
      commons_.pins.Tidy(*store_, /*all=*/false);
    }
    Publish();
  }

  void Reload() {
    std::optional<Lineup::Change> change = lineup_.Refresh();
    rules_checked_ = Now();
    if (!change) return;
    crew_.Replace(std::move(change->entrants), lineup_.names());
    review_at_ = 0;
    begun_late_.clear();
    if (change->rules_failed) AnnounceUnreadRules(environment_, lineup_);
    if (change->rules_loaded && (std::exchange(had_rules_, lineup_.rule_files() > 0) || had_rules_))
      AnnounceRules(environment_, lineup_);
  }

  /// A lake that has never had anything to detect is left as it is.
  bool HasWork() {
    if (!lineup_.names().empty()) return true;
    if (review_at_ > Now()) return false;
    if (!store_) store_ = ProgressStore::Find(warehouse_);
    if (store_ || lineup_.rule_files() > 0 || !published_.value_or(std::vector<StatusRow>()).empty())
      return true;
    review_at_ = Now() + kReviewEvery;
    return false;
  }

  bool Lead() {
    if (lease_ && lease_->held()) return true;
    lease_.reset();
    lease_ = warehouse_.catalog().leases().TakePlace(kDetectionLease, 1);
    if (lease_ == nullptr) return false;
    review_at_ = 0;
    published_.reset();
    return true;
  }

  void Enlist(bool retire) {
    if (!lineup_.names().empty()) store_ = ProgressStore::FindOrCreate(warehouse_);
    if (!store_) return;
    for (const std::string& uuid : lineup_.Enlist(*store_, retire)) commons_.pins.Review(uuid);
  }

  /// Whether anything has changed.
  bool List() {
    TableList list;
    if (Now() >= listed_all_ + kListAllEvery) {
      list = TableList::Read(warehouse_.catalog());
      listed_all_ = Now();
    } else {
      std::set<std::string> databases = {"logs"};
      for (const std::string& uuid : crew_.WatchedTables()) {
        if (const auto table = list_->tables.find(uuid); table != list_->tables.end())
          databases.insert(table->second.database);
      }
      list = list_->Reread(warehouse_.catalog(), databases);
    }
    if (list == *list_) return false;
    list_ = std::make_shared<const TableList>(std::move(list));
    return true;
  }

  /// Until each follower has had a pass that leaves nothing for another.
  void RunAll(std::set<std::string> names, Examine examine, const CancelToken* cancel) {
    const Micros now = Now();
    unfinished_ = std::move(names);
    while (!unfinished_.empty()) {
      if (cancel != nullptr) cancel->ThrowIfCancelled();
      crew_.Dispatch([&](const Follower& follower) { return unfinished_.contains(follower.name()); },
                     [store = *store_, list = list_, examine, now](Follower& follower, PassControl& control) {
                       return follower.Run(store, *list, examine, now, control);
                     });
      crew_.Wait({}, kTick);
      crew_.Collect();
    }
  }

  void Record(const Follower& follower, const PassReport& report, Micros duration) {
    if (!report.more) unfinished_.erase(follower.name());
    AnnouncePass(environment_, follower, report, duration);
    for (const std::string& table : report.begun_late) {
      if (begun_late_.insert(table).second) AnnounceLateStart(environment_, table);
    }
    if (environment_.serves()) return;
    Tally& tally = tallies_.try_emplace(follower.name(), Tally{follower.name()}).first->second;
    tally.events += report.events;
    tally.matches += report.matches;
    tally.alerts += report.alerts;
    tally.lost.insert(tally.lost.end(), report.lost.begin(), report.lost.end());
  }

  std::vector<StatusRow> Notes() const {
    std::vector<StatusRow> notes = NotesOn(lineup_);
    std::ranges::move(crew_.Notes(), std::back_inserter(notes));
    return notes;
  }

  void Publish() {
    std::vector<StatusRow> notes = Notes();
    if (notes == published_) return;
    PublishNotes(warehouse_, notes);
    published_ = std::move(notes);
  }

  void Measure() const {
    if (!store_ && !had_rules_) return;
    Vitals vitals{.leading = lease_ != nullptr, .waiting_since = crew_.WaitingSince()};
    for (const StatusRow& note : Notes()) {
      vitals.failing += note.kind == "detector" && note.state == "failing" ? 1 : 0;
      vitals.refused += note.kind == "rule" ? 1 : 0;
    }
    AnnounceVitals(environment_, vitals);
  }

  const Environment environment_;
  const catalog::Warehouse& warehouse_ = environment_.warehouse;
  Commons commons_{environment_, {warehouse_, environment_.options.keep_history}};
  Lineup lineup_{environment_};
  Micros rules_checked_ = 0;
  bool had_rules_ = false;
  std::optional<ProgressStore> store_;
  std::unique_ptr<catalog::Lease> lease_;
  /// When next to bring the roster and all pins up to date.
  Micros review_at_ = 0;
  std::shared_ptr<const TableList> list_ = std::make_shared<const TableList>();
  Micros listed_all_ = 0;
  std::optional<std::vector<StatusRow>> published_;
  std::set<std::string> unfinished_;
  std::map<std::string, Tally> tallies_;
  /// Since the rules last changed.
  std::set<std::string> begun_late_;
  /// Last, so that its passes end first.
  Crew crew_{commons_, std::bind_front(&State::Record, this)};
};

Runner::Runner(Environment environment) : state_(std::make_unique<State>(std::move(environment))) {}

Runner::~Runner() = default;

void Runner::Start() { state_->Start(); }

void Runner::Serve(const std::stop_token& stop) { state_->Serve(stop); }

CaughtUp Runner::CatchUp(const CancelToken* cancel) { return state_->CatchUp(cancel); }

}  // namespace tarn::detect
