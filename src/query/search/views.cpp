#include "query/search/views.h"

#include <fmt/ranges.h>

#include <map>
#include <set>

#include "query/commands/context.h"
#include "query/result_json.h"
#include "query/row_stream.h"
#include "query/search/histogram.h"
#include "query/search/timeline.h"

namespace tarn::query::search {
namespace {

using Cell = std::optional<std::string>;

std::string JsonString(std::string_view text) {
  return ToJson({TextColumn(""), {{{.null = false, .length = text.size()}}, std::string(text)}, 0});
}

/// As SQL prints it.
Cell TimeCell(Micros time) {
  if (time == kNoTime) return std::nullopt;
  std::string text = FormatTime(time);
  while (time % kMicrosPerSecond != 0 && text.ends_with("0Z")) text.erase(text.size() - 2, 1);
  return text;
}

Cell TextCell(std::string_view text) { return text.empty() ? Cell() : std::string(text); }

class TimelineView final : public View {
 public:
  TimelineView(StatementContext& context, const SearchRequest& request)
      : request_(request),
        cancel_(context.cancel()),
        timeline_(context.service().options().scratch_folder, request.newest_first) {}

  void Read(StatementContext& context, Scan& scan) override {
    const auto table = static_cast<std::uint32_t>(scans_.size());
    scans_.push_back(&scan);
    ChooseFiles(context, scan);
    Wanted wanted{true, request_.whole_events, request_.limit, request_.newest_first};
    // One more tells whether the limit cuts the timeline short.
    if (wanted.first && *wanted.first < std::numeric_limits<std::int64_t>::max()) ++*wanted.first;
    VisitEvents(context, scan, wanted, [&](const FoundEvent& event) {
      ++found_;
      timeline_.Add(table, event);
    });
  }

  std::int64_t Write(ResultSink& sink) override {
    std::vector<Column> columns = {TimeColumn("ts"),          TextColumn("table"),  TextColumn("indicator"),
                                   TextColumn("description"), JsonColumn("fields"), TextColumn("uid")};
    if (request_.whole_events) columns.push_back(JsonColumn("event"));
    if (request_.limit && found_ > *request_.limit)
      sink.Notify({.message = fmt::format("there are more events than the limit of {}", *request_.limit)});
    RowStream rows(sink, std::move(columns));
    std::int64_t count = 0;
    timeline_.Read([&](std::uint32_t table, const FoundEvent& event) {
      if (cancel_ != nullptr) cancel_->ThrowIfCancelled();
      const Scan& scan = *scans_[table];
      const std::vector<Hit> hits = ReadHits(event.hits);
      std::vector<Cell> cells = {TimeCell(event.ts),     scan.target.name.ToString(),
                                 Indicators(scan, hits), TextCell(event.description),
                                 Fields(scan, hits),     TextCell(event.uid)};
      if (request_.whole_events) cells.emplace_back(event.json);
      rows.Write(cells);
      return ++count != request_.limit;
    });
    rows.End();
    return count;
  }

 private:
  static std::string Indicators(const Scan& scan, const std::vector<Hit>& hits) {
    std::string text;
    for (std::size_t i = 0; i < hits.size(); ++i) {
      if (i > 0 && hits[i].indicator == hits[i - 1].indicator) continue;
      (text += i == 0 ? "" : ", ") += scan.matcher.indicators()[hits[i].indicator].given;
    }
    return text;
  }

  /// An object of each field that matched, with its value or, of a list, those of its values that did.
  static std::string Fields(const Scan& scan, const std::vector<Hit>& hits) {
    std::map<std::uint32_t, std::set<std::string>> values;
    for (const Hit& hit : hits) values[hit.field].insert(JsonString(hit.value));
    std::string json;
    for (const auto& [field, texts] : values) {
      const Leaf& leaf = *scan.fields[field];
      json += fmt::format("{}{}:{}", json.empty() ? '{' : ',', JsonString(leaf.name),
                          leaf.in_list ? fmt::format("[{}]", fmt::join(texts, ",")) : *texts.begin());
    }
    return json + '}';
  }

  const SearchRequest& request_;
  const CancelToken* cancel_;
  Timeline timeline_;
  std::vector<const Scan*> scans_;
  std::int64_t found_ = 0;
};

class SummaryView final : public View {
 public:
  explicit SummaryView(const IndicatorList& list) : list_(list) {}

  void Read(StatementContext& context, Scan& scan) override {
    ChooseFiles(context, scan);
    const std::string table = JsonString(scan.target.name.ToString());
    for (const auto& [indicator, tally] : CountEvents(context, scan)) {
      Seen& seen = seen_[indicator];
      seen.tally.Add(tally);
      (seen.tables += seen.tables.empty() ? "" : ",") += table;
    }
  }

  std::int64_t Write(ResultSink& sink) override {
    RowStream rows(
        sink, {TextColumn("indicator"), TextColumn("kind"), TimeColumn("first_seen"), TimeColumn("last_seen"),
               CountColumn("count"), JsonColumn("tables"), TextColumn("value"), TextColumn("problem")});
    const Seen never;
    for (std::uint32_t i = 0; i < list_.valid().size(); ++i) {
      const Indicator& indicator = list_.valid()[i];
      const auto& [tally, tables] = seen_.contains(i) ? seen_.at(i) : never;
      rows.Write({indicator.given, std::string(NameOf(indicator.kind)), TimeCell(tally.first),
                  TimeCell(tally.first == kNoTime ? kNoTime : tally.last), std::to_string(tally.count),
                  "[" + tables + "]", indicator.value, Cell()});
    }
    for (const Indicator& entry : list_.invalid())
      rows.Write(
          {entry.given, std::string(NameOf(entry.kind)), Cell(), Cell(), Cell(), "[]", Cell(), entry.fault});
    rows.End();
    return std::ssize(list_.valid()) + std::ssize(list_.invalid());
  }

 private:
  struct Seen {
    Tally tally;
    std::string tables;
  };

  const IndicatorList& list_;
  std::unordered_map<std::uint32_t, Seen> seen_;
};

class HistogramView final : public View {
 public:
  void Read(StatementContext& context, Scan& scan) override {
    const auto table = static_cast<std::uint32_t>(tables_.size());
    tables_.push_back(scan.target.name.ToString());
    ChooseFiles(context, scan);
    VisitEvents(context, scan, {}, [&](const FoundEvent& event) {
      // A foreign table may have no time in a row, or an infinite one.
      if (std::abs(event.ts) < kFarthest) histogram_.Add(event.ts, table);
    });
  }

  std::int64_t Write(ResultSink& sink) override {
    RowStream rows(sink,
                   {TimeColumn("since"), TimeColumn("until"), TextColumn("table"), CountColumn("count")});
    for (const auto& [bar, count] : histogram_.counts()) {
      rows.Write({TimeCell(bar.first), TimeCell(bar.first + histogram_.width()), tables_[bar.second],
                  std::to_string(count)});
    }
    rows.End();
    return std::ssize(histogram_.counts());
  }

 private:
  static constexpr Micros kFarthest = 3'000'000 * kMicrosPerDay;

  std::vector<std::string> tables_;
  Histogram histogram_;
};

class FieldsView final : public View {
 public:
  void Read(StatementContext& /*context*/, Scan& scan) override {
    for (const Leaf& leaf : scan.target.leaves) {
      if (!leaf.kind && !(scan.deep && leaf.text())) continue;
      const std::string_view kind =
          leaf.kind ? index::KindNames().at(static_cast<std::size_t>(*leaf.kind)) : "text";
      rows_.push_back({scan.target.name.ToString(), leaf.name, std::string(kind)});
    }
  }

  std::int64_t Write(ResultSink& sink) override {
    RowStream rows(sink, {TextColumn("table"), TextColumn("field"), TextColumn("kind")});
    for (const std::vector<Cell>& row : rows_) rows.Write(row);
    rows.End();
    return std::ssize(rows_);
  }

 private:
  std::vector<std::vector<Cell>> rows_;
};

}  // namespace

std::unique_ptr<View> NewView(StatementContext& context, const SearchRequest& request,
                              const IndicatorList& list) {
  if (request.view == SearchRequest::View::kSummary) return std::make_unique<SummaryView>(list);
  if (request.view == SearchRequest::View::kFields) return std::make_unique<FieldsView>();
  if (request.view == SearchRequest::View::kHistogram) return std::make_unique<HistogramView>();
  return std::make_unique<TimelineView>(context, request);
}

}  // namespace tarn::query::search
