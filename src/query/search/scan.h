#pragma once

#include <functional>
#include <limits>
#include <optional>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

#include "base/time_range.h"
#include "iceberg/scan.h"
#include "query/search/matcher.h"
#include "query/search/targets.h"

namespace tarn::query::search {

/// Stands for the time of an event that has none.
inline constexpr Micros kNoTime = std::numeric_limits<Micros>::max();

/// What is looked for in one table, and where.
struct Scan {
  /// Must not outlive `table` or `indicators`.
  Scan(const Target& table, const Matcher& indicators, bool look_deep);

  /// Those that decide whether an event matches: `fields`, and what holds a URL's path.
  std::vector<const Leaf*> Tested() const;

  const Target& target;
  const Matcher& matcher;
  bool deep;
  /// If there are none, nothing can match.
  std::vector<const Leaf*> fields;
  TimeRange range;
  /// A URL's host alone, as in a DNS query, is no match.
  bool whole_urls = false;

  std::vector<iceberg::ScanTask> files;
  /// As in engine::ChosenFiles.
  std::unordered_map<std::string, std::vector<bool>> left_out;
  /// The ids of those of `fields` that match nowhere in `files`, and so are not read.
  std::set<int> idle;
};

/// Sets `files` to those of the table's present snapshot that neither the range nor the index rules out.
void ChooseFiles(StatementContext& context, Scan& scan);

struct Tally {
  std::int64_t count = 0;
  Micros first = kNoTime;
  Micros last = std::numeric_limits<Micros>::min();

  void Add(const Tally& other) {
    count += other.count;
    first = std::min(first, other.first);
    last = std::max(last, other.last);
  }
};

/// By indicator, the events that have it. It takes `files`, as does VisitEvents().
std::unordered_map<std::uint32_t, Tally> CountEvents(StatementContext& context, Scan& scan);

struct Hit {
  std::uint32_t indicator = 0;
  std::uint32_t field = 0;  ///< In Scan::fields.
  std::string value;

  auto operator<=>(const Hit&) const = default;
};

struct FoundEvent {
  Micros ts = kNoTime;
  /// For ReadHits().
  std::string_view hits;
  std::string_view description;
  std::string_view uid;
  std::string_view json;
};

/// Sorted, and each once.
std::vector<Hit> ReadHits(std::string_view hits);
std::string WriteHits(const std::vector<Hit>& hits);

struct Wanted {
  bool description = false;
  bool json = false;
  /// More may come, but among them are the first so many by time, hits, description and uid.
  std::optional<std::int64_t> first;
  bool newest_first = false;
};

/// In any order.
void VisitEvents(StatementContext& context, Scan& scan, const Wanted& wanted,
                 const std::function<void(const FoundEvent&)>& visit);

/// The leaf that names an event, or null.
inline const Leaf* UidOf(const Target& target) { return target.Find("metadata.uid"); }

}  // namespace tarn::query::search
