#include "detect/sql/windows.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace tarn::detect {
namespace {

using Form = SqlRule::Form;

/// More cost the planner more than they save.
constexpr std::size_t kMostSpans = 16;

/// Each after a comma.
std::string Fields(const RowLayout& layout) {
  std::string fields;
  for (std::size_t i = 0; i < layout.fields; ++i) fields += fmt::format(", c{}", i);
  return fields;
}

std::string Partition(const RowLayout& layout) {
  return layout.by.empty() ? "" : fmt::format("PARTITION BY c{}", fmt::join(layout.by, ", c"));
}

std::string During(const TimeRange& range) {
  std::string condition = "true";
  if (range.since) condition += fmt::format(" AND ts >= make_timestamptz({}::BIGINT)", *range.since);
  if (range.until) condition += fmt::format(" AND ts < make_timestamptz({}::BIGINT)", *range.until);
  return condition;
}

/// The times that are at most `within` from one of the spans, which are in order.
std::string Near(const std::vector<TimeRange>& spans, std::optional<Micros> within) {
  if (!within || spans.empty()) return "true";
  std::vector<TimeRange> wide;
  for (const TimeRange& span : spans) {
    const Micros since = span.since.value_or(0) - *within;
    if (wide.empty() || wide.back().until < since) wide.push_back({.since = since});
    wide.back().until = span.until.value_or(0) + *within;
  }
  std::string whole = During({.since = wide.front().since, .until = wide.back().until});
  if (wide.size() == 1 || wide.size() > kMostSpans) return whole;
  std::vector<std::string> each;
  each.reserve(wide.size());
  for (const TimeRange& span : wide) each.push_back(During(span));
  return fmt::format("{} AND ({})", whole, fmt::join(each, " OR "));
}

/// Each distinct row, with how many of it were `known` and how many are `fresh`. In `rows`, one that has
/// `arrived` may be there a second time, as stored.
std::string Tally(const RowLayout& layout, const std::string& rows) {
  return fmt::format(
      "SELECT origin, ts, epoch_us(ts) AS t, uid{0}, count(*) FILTER (WHERE arrived) AS fresh, "
      "greatest(count(*) - 2 * count(*) FILTER (WHERE arrived), 0) AS known "
      "FROM ({1}) GROUP BY origin, ts, uid{0}",
      Fields(layout), rows);
}

/// Whether the window reaches the threshold, if each row counts `copies` times.
std::string Reaches(const SqlRule& rule, const RowLayout& layout, const std::string& copies) {
  std::string measure = fmt::format("sum({})", copies);
  if (rule.measure == SqlRule::Measure::kDistinct) {
    measure = fmt::format("count(DISTINCT CASE WHEN {} > 0 THEN c{} END)", copies, layout.measured);
  } else if (rule.measure == SqlRule::Measure::kSum) {
    // Decimals add up alike in any order, and without negative ones no later row can undo a match.
    measure =
        fmt::format("sum(({}) * greatest(TRY_CAST(c{} AS DECIMAL(28, 6)), 0))", copies, layout.measured);
  }
  return fmt::format("{} OVER w >= {}", measure, rule.at_least);
}

std::string Threshold(const SqlRule& rule, const RowLayout& layout, const std::string& tally) {
  return fmt::format(
      "SELECT *, CASE WHEN {} THEN fresh WHEN {} THEN known + fresh ELSE 0 END AS copies FROM ({}) "
      "WINDOW w AS ({} ORDER BY t RANGE BETWEEN {} PRECEDING AND CURRENT ROW)",
      Reaches(rule, layout, "known"), Reaches(rule, layout, "known + fresh"), tally, Partition(layout),
      rule.within.value_or(0));
}

/// A run is a key's rows with no gap longer than `within`. Its first row is a match, unless the run holds a
/// row that was one already.
std::string FirstSeen(const SqlRule& rule, const RowLayout& layout, const std::string& tally,
                      const Beginning& beginning) {
  const auto starts = [&](const char* previous) {
    return rule.within ? fmt::format("coalesce(t - {} > {}, true)", previous, *rule.within)
                       : fmt::format("{} IS NULL", previous);
  };
  const auto learnt = [&](std::optional<Micros> earliest) -> std::string {
    if (!rule.learn) return "true";
    return earliest ? fmt::format("t >= {}", *earliest + *rule.learn) : "false";
  };
  const std::string order = fmt::format("{} ORDER BY t, origin, uid{}", Partition(layout), Fields(layout));
  const std::string marked = fmt::format(
      "SELECT *, {} AS starts, known > 0 AND {} AND {} AS matched FROM ({}) "
      "WINDOW w AS ({} ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING)",
      starts("max(t) OVER w"), starts("max(CASE WHEN known > 0 THEN t END) OVER w"), learnt(beginning.before),
      tally, order);
  const std::string numbered = fmt::format(
      "SELECT *, sum(starts::INTEGER) OVER ({} ROWS UNBOUNDED PRECEDING) AS run FROM ({})", order, marked);
  return fmt::format(
      "SELECT *, (starts AND {} AND NOT bool_or(matched) OVER ({}, run))::INTEGER AS copies FROM ({})",
      learnt(beginning.after), Partition(layout), numbered);
}

std::string Choose(const SqlRule& rule, const RowLayout& layout, const std::string& rows,
                   const TimeRange& range, const Beginning& beginning) {
  if (rule.form == Form::kEveryRow)
    return fmt::format("SELECT origin, epoch_us(ts), uid{}, 1 FROM ({})", Fields(layout), rows);
  const std::string tally = Tally(layout, rows);
  return fmt::format(
      "SELECT origin, t, uid{0}, copies FROM ({1}) WHERE copies > 0 AND {2} ORDER BY t, origin, uid{0}",
      Fields(layout),
      rule.form == Form::kThreshold ? Threshold(rule, layout, tally)
                                    : FirstSeen(rule, layout, tally, beginning),
      During(range));
}

}  // namespace

std::string BacktestQuery(const SqlRule& rule, const RowLayout& layout, const TimeRange& range,
                          const Beginning& beginning) {
  // A window reaches back before the range, as it would have live.
  TimeRange read = range;
  if (rule.form != Form::kEveryRow && read.since)
    read.since = rule.within ? std::optional(*read.since - *rule.within) : std::nullopt;
  return Choose(rule, layout,
                fmt::format("SELECT *, true AS arrived FROM {} WHERE {}", kStoredRows, During(read)), range,
                beginning);
}

std::string PassQuery(const SqlRule& rule, const RowLayout& layout, const std::vector<TimeRange>& spans,
                      const Beginning& beginning) {
  std::string rows = fmt::format("SELECT *, true AS arrived FROM {}", kArrivedRows);
  if (rule.form == Form::kEveryRow) return Choose(rule, layout, rows, {}, beginning);
  std::string stored = kStoredRows;
  // A row that is far from all the arrived ones, or has another key, stays as it was. A window that lacks
  // such rows lacks them both with and without the arrived ones. An earlier beginning concerns every key.
  if (beginning.before == beginning.after) {
    stored = fmt::format("(SELECT * FROM {} WHERE {}) s", kStoredRows, Near(spans, rule.within));
    std::vector<std::string> same;
    same.reserve(layout.by.size());
    for (const std::size_t key : layout.by)
      same.push_back(fmt::format("s.c{0} IS NOT DISTINCT FROM a.c{0}", key));
    if (!same.empty()) stored += fmt::format(" SEMI JOIN {} a ON {}", kArrivedRows, fmt::join(same, " AND "));
  }
  return Choose(rule, layout, fmt::format("{} UNION ALL SELECT *, false FROM {}", rows, stored), {},
                beginning);
}

}  // namespace tarn::detect
