#include "detect/alerts/grouping.h"

#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <ranges>

#include "base/crypto.h"
#include "detect/alerts/alert_spec.h"

namespace tarn::detect {
namespace {

using storage::kSortKeySize;

constexpr std::size_t kAlertIdDigits = 16;
constexpr std::size_t kMostSeriesListed = 500;
constexpr std::size_t kMostRangesListed = 64;
constexpr std::size_t kMostStreamsKnown = 10'000;
/// Leaves room to add windows to any time.
constexpr Micros kFurthest = std::int64_t{1} << 62;

// A series' stored alerts sort before its matches.
constexpr char kAlert = 'a';
constexpr char kMatch = 'm';

std::string StreamIdOf(const std::string& series) { return series.substr(0, Stream::kIdDigits); }
std::string OverflowSeries(const std::string& stream) {
  return fmt::format("{:0<{}}", stream, kSeriesDigits);
}
std::int64_t HourOf(Micros ts) { return FloorDiv(ts, kMicrosPerHour); }

}  // namespace

bool Group::overflow() const { return series == OverflowSeries(stream->id); }

Heading Group::heading() const {
  if (!overflow()) return HeadingOf(*stream->rule, first_matches.at(0));
  return {
      fmt::format("{}: more than {} alerts in an hour", stream->rule->title, FormatCount(kMostAlertsAnHour)),
      "{}"};
}

/// Takes one series' stored alerts, and then its matches in the order of their time.
class Grouping::Sweep {
 public:
  Sweep(Grouping& grouping, const Listener& listener, std::string series)
      : grouping_(grouping),
        listener_(listener),
        series_(std::move(series)),
        spec_(AlertSpecOf(*grouping.streams_.at(StreamIdOf(series_)).rule)) {}

  const std::string& series() const { return series_; }

  void TakeAlert(GroupedRow alert) { open_.push_back(grouping_.NewGroup(series_, std::move(alert))); }

  void TakeMatch(GroupedRow match) {
    EndThrough(match.ts - spec_.window);
    if (!open_.empty()) {
      // A late match would have opened that alert had it been on time, so it raises no second one.
      const Micros lead = match.place ? 0 : spec_.window - 1;
      if (open_.front().row.ts - lead <= match.ts) return Join(open_.front(), match);
    }
    waiting_.push_back(std::move(match));
    if (std::ssize(waiting_) < spec_.threshold) return;
    Group& alert = Raise(waiting_.front().ts);
    for (const GroupedRow& each : std::exchange(waiting_, {})) Join(alert, each);
  }

  /// Ends the windows that opened no later.
  void EndThrough(Micros ts) {
    for (; !open_.empty() && open_.front().row.ts <= ts; open_.pop_front()) {
      if (open_.front().gained.count > 0) listener_.finish(open_.front());
    }
    for (; !waiting_.empty() && waiting_.front().ts <= ts; waiting_.pop_front()) {
      if (!waiting_.front().place) listener_.place(waiting_.front(), "");
    }
  }

 private:
  Group& Raise(Micros ts) {
    const StreamHour hour{StreamIdOf(series_), HourOf(ts)};
    if (grouping_.raised_[hour]++ < kMostAlertsAnHour)
      return open_.emplace_front(grouping_.NewGroup(series_, {ts}));
    const auto [overflow, is_new] = grouping_.overflows_.try_emplace(hour);
    if (is_new)
      overflow->second = grouping_.NewGroup(OverflowSeries(hour.first), {hour.second * kMicrosPerHour});
    return overflow->second;
  }

  void Join(Group& alert, const GroupedRow& match) const {
    alert.gained.Add(match.ts);
    if (alert.first_matches.size() < query::kMostEvidences) alert.first_matches.push_back(match.json);
    listener_.place(match, alert.id);
  }

  Grouping& grouping_;
  const Listener& listener_;
  std::string series_;
  const AlertSpec& spec_;
  std::deque<Group> open_;
  /// For the threshold.
  std::deque<GroupedRow> waiting_;
};

const Stream& Grouping::FindStream(const Match& match, const std::string& suppression) {
  if (known_streams_.size() > kMostStreamsKnown) known_streams_.clear();
  const Stream*& known = known_streams_[{match.rule, UsesOf(match), suppression}];
  if (known == nullptr) {
    const Stream stream = StreamOf(match, suppression);
    known = &streams_.try_emplace(stream.id, stream).first->second;
  }
  return *known;
}

void Grouping::Add(const Match& match, const std::string& suppression) {
  const Stream& stream = FindStream(match, suppression);
  const std::string series = SeriesOf(stream, match.event);
  const Micros ts = std::clamp(match.event.ts, -kFurthest, kFurthest);
  AddRecord(series, kMatch, {.ts = ts, .json = MatchRow(stream, series, match)});

  Touched& touched = touched_[AlertSpecOf(*stream.rule).window];
  touched.streams.insert(stream.id);
  if (touched.series.size() <= kMostSeriesListed) touched.series.insert(series);
  touched.hours.insert(HourOf(ts));
}

std::vector<Grouping::Reach> Grouping::Reaches() const {
  std::vector<Reach> reaches;
  for (const auto& [window, touched] : touched_) {
    Reach& reach = reaches.emplace_back(Reach{.streams = touched.streams});
    if (touched.series.size() <= kMostSeriesListed) {
      reach.series = touched.series;
      for (const std::string& stream : touched.streams) reach.series.insert(OverflowSeries(stream));
    }
    // In whole hours, since the limit counts by them.
    const std::int64_t margin = HourOf(window - 1) + 1;
    for (const std::int64_t hour : touched.hours) {
      const Micros start = (hour - margin) * kMicrosPerHour;
      if (reach.times.empty() ||
          (start > reach.times.back().second && reach.times.size() < kMostRangesListed))
        reach.times.emplace_back(start, start);
      reach.times.back().second = (hour + margin + 1) * kMicrosPerHour;
    }
  }
  return reaches;
}

void Grouping::CountStored(const std::string& series, Micros ts) {
  ++raised_[{StreamIdOf(series), HourOf(ts)}];
}

void Grouping::AddStoredAlert(const std::string& series, GroupedRow alert) {
  const StreamHour hour{StreamIdOf(series), HourOf(alert.ts)};
  if (series != OverflowSeries(hour.first)) return AddRecord(series, kAlert, alert);
  overflows_[hour] = NewGroup(series, std::move(alert));
}

void Grouping::AddStoredMatch(const std::string& series, const GroupedRow& match) {
  AddRecord(series, kMatch, match);
}

void Grouping::AddRecord(const std::string& series, char kind, const GroupedRow& row) {
  records_.Add(fmt::format("{}{}{}{}{}", series, kind, storage::SortKey(row.ts),
                           storage::SortKey(row.place.value_or(-1)), row.json));
}

Group Grouping::NewGroup(const std::string& series, GroupedRow row) const {
  std::string id = Sha256(fmt::format("{} {}", series, row.ts)).substr(0, kAlertIdDigits);
  return {&streams_.at(StreamIdOf(series)), series, std::move(id), std::move(row)};
}

void Grouping::Run(const Listener& listener) {
  std::optional<Sweep> sweep;
  records_.Drain([&](std::string_view record) {
    if (!sweep || !record.starts_with(sweep->series())) {
      if (sweep) sweep->EndThrough(kFurthest);
      sweep.emplace(*this, listener, std::string(record.substr(0, kSeriesDigits)));
    }
    const std::string_view rest = record.substr(kSeriesDigits + 1);
    GroupedRow row{.ts = storage::ReadSortKey(rest), .json = std::string(rest.substr(2 * kSortKeySize))};
    if (const query::RowPlace place = storage::ReadSortKey(rest.substr(kSortKeySize)); place >= 0)
      row.place = place;
    record[kSeriesDigits] == kAlert ? sweep->TakeAlert(std::move(row)) : sweep->TakeMatch(std::move(row));
  });
  if (sweep) sweep->EndThrough(kFurthest);
  for (const Group& overflow : std::views::values(overflows_)) {
    if (overflow.gained.count > 0) listener.finish(overflow);
  }
}

}  // namespace tarn::detect
