#include "query/erase/alerts.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "iceberg/deleted_rows.h"
#include "query/alerts/finding.h"
#include "query/alerts/table_edit.h"
#include "query/alerts/tables.h"
#include "query/erase/derived_views.h"
#include "query/erase/erased_events.h"
#include "upkeep/erase/table_store.h"
#include "upkeep/packing.h"

namespace tarn::query {
namespace {

using iceberg::DataFile;
using iceberg::TableMetadata;
using nlohmann::json;
using upkeep::Erasure;
using upkeep::ErasureItem;
using upkeep::FoundRows;
using upkeep::RowFinder;
using Match = upkeep::Mentions::Match;
using Ids = std::set<std::string>;

constexpr const char* kPlace = "alerts";
constexpr const char* kErased = "(erased)";
/// Each evidence is a match that is still stored, and the first gave the title and the key. An alert whose
/// matches have expired has none.
constexpr const char* kCopies = "finding_info.uid AS id, evidences, unmapped.history AS history";

/// Finds the rows of one of the alerts' tables that meet a test.
class JsonFinder final : public RowFinder {
 public:
  struct Test {
    const char* columns;
    std::function<bool(const json&)> holds;
    /// Leaves the table's present rows to be rewritten, since they have more than what must go.
    bool spares_present = false;
  };

  JsonFinder(const Erasure& erasure, Service& service, Test test)
      : erasure_(erasure), service_(service), test_(std::move(test)) {}

  FoundRows Find(const TableMetadata& table, const std::vector<DataFile>& files) override {
    JsonScan scan{.columns = test_.columns};
    for (const DataFile& file : files) scan.files.push_back({file});
    FoundRows found;
    ScanJson(service_, erasure_.warehouse, table, scan,
             [&](const json& row, std::size_t i, std::int64_t position) {
               erasure_.CheckCancelled();
               if (test_.holds(row))
                 found.try_emplace(files[i].location, files[i].record_count).first->second.at(position) =
                     true;
             });
    if (test_.spares_present) SparePresent(table, found);
    return found;
  }

 private:
  void SparePresent(const TableMetadata& table, FoundRows& found) const {
    iceberg::DeletedRows deleted(erasure_.warehouse.store(), table);
    for (const iceberg::ScanTask& task : upkeep::CurrentFiles(erasure_.warehouse.store(), table)) {
      const auto file = found.find(task.file.location);
      if (file == found.end()) continue;
      const std::vector<bool> past = deleted.Of(task);
      std::transform(past.begin(), past.end(), file->second.begin(), file->second.begin(),
                     std::logical_and());
      if (std::ranges::none_of(file->second, std::identity())) found.erase(file);
    }
  }

  const Erasure& erasure_;
  Service& service_;
  Test test_;
};

class Alerts final : public AlertStore {
 public:
  Alerts(Erasure& erasure, Service& service) : erasure_(erasure), service_(service) {
    for (const catalog::TableName& name : {AlertsTable(), AlertEventsTable(), AlertSuppressionsTable()})
      folders_.push_back(
          std::make_unique<upkeep::TableStore>(erasure, kPlace, name, std::make_unique<RowFinder>()));
  }

  std::unique_ptr<RowFinder> Watch(std::unique_ptr<RowFinder> finder) override {
    return std::make_unique<Watcher>(*this, std::move(finder));
  }

  void Survey() override {
    if (!Exists()) return;
    for (const auto& folder : folders_) folder->Survey();
    const auto lease = warehouse().catalog().leases().Take();
    FindCopies();
    Open(AlertRulesTable()).Read({.columns = "rule_id, text"}, [&](const json& rule, RowPlace /*place*/) {
      if (Mentions(rule.value("text", ""))) rules_.insert(rule.value("rule_id", ""));
    });
  }

  bool Erase() override {
    if (!Exists()) return false;
    const auto lease = warehouse().catalog().leases().Take();
    rows_noted_ = false;
    const std::size_t known = matches_.size() + suppressions_.size();
    const Ids alerts = FindCopies();
    if (!alerts.empty()) RetryEdit(erasure_.request.cancel, [&] { return Rewrite(alerts); });
    // The matches go last, since a later run would find the alerts by them.
    bool found = EraseRows(AlertsTable(), {kCopies, std::bind_front(&Alerts::MustGo, this), true});
    found |=
        EraseRows(AlertEventsTable(), {"match_id", std::bind_front(&Alerts::IsErased, this, "match_id")});
    found |= EraseRows(AlertSuppressionsTable(), {"*", std::bind_front(&Alerts::HasValues, this)});
    return found || !alerts.empty() || matches_.size() + suppressions_.size() > known;
  }

  void Purge() override {
    for (const auto& folder : folders_) folder->Purge();
  }

  void Report(std::vector<ErasureItem>& items) const override {
    const std::array<std::pair<std::int64_t, std::string>, 3> lines = {{
        {std::ssize(alerts_),
         Counted(std::ssize(alerts_), "alert") + " with such matches, or comments with the values"},
        {std::ssize(matches_), fmt::format("{} of the matches, made from the rows or with the values",
                                           FormatCount(std::ssize(matches_)))},
        {std::ssize(suppressions_), Counted(std::ssize(suppressions_), "suppression") + " with the values"},
    }};
    for (std::size_t i = 0; i < lines.size(); ++i) {
      const std::size_t first = items.size();
      folders_[i]->Report(items);
      if (items.size() > first) std::tie(items[first].rows, items[first].detail) = lines.at(i);
    }
    const auto beyond = [&](const catalog::TableName& table, const Ids& ids, const char* detail) {
      if (ids.empty()) return;
      items.push_back({kPlace, table.ToString(), upkeep::ErasureStatus::kOutOfReach, std::ssize(ids), 0,
                       FormatCount(std::ssize(ids)) + detail});
    };
    beyond(AlertEventsTable(), doubtful_,
           " of the matches with the values, where the rest of the condition cannot be tested; "
           "a condition of = and IN alone takes them");
    beyond(AlertRulesTable(), rules_, " of the rules with one of the values in their text");
  }

 private:
  class Watcher final : public RowFinder {
   public:
    Watcher(Alerts& alerts, std::unique_ptr<RowFinder> finder)
        : alerts_(alerts), finder_(std::move(finder)) {}

    FoundRows Find(const TableMetadata& table, const std::vector<DataFile>& files) override {
      FoundRows found = finder_->Find(table, files);
      if (found.empty() || !alerts_.Exists()) return found;
      const policy::NamedReads reads = policy::LoadReads(alerts_.warehouse().catalog());
      for (const DataFile& file : files) {
        if (file.content != iceberg::FileContent::kData || !found.contains(file.location)) continue;
        alerts_.events_.Note(alerts_.erasure_, table, file, found.at(file.location), reads);
        alerts_.rows_noted_ = true;
      }
      return found;
    }
    void Suppress() override {
      finder_->Suppress();
      if (alerts_.rows_noted_) alerts_.Erase();
    }
    std::vector<int> BlankedIds(const TableMetadata& table) const override {
      return finder_->BlankedIds(table);
    }

   private:
    Alerts& alerts_;
    std::unique_ptr<RowFinder> finder_;
  };

  /// What is left of an alert's matches.
  struct Remainder {
    MatchTally tally;
    std::vector<json> first;
  };

  const catalog::Warehouse& warehouse() const { return erasure_.warehouse; }
  bool Exists() const { return warehouse().catalog().FindTable(AlertsTable()).has_value(); }
  TableEdit Open(const catalog::TableName& name) const { return {service_, warehouse(), name}; }
  bool Mentions(std::string_view text) const { return erasure_.mentions.Any(text, /*related=*/false); }
  bool IsErased(const char* id, const json& row) const { return matches_.contains(row.value(id, "")); }

  bool IsCommentWithValues(const json& entry) const {
    return entry.value("action", "") == "comment" && entry.value("text", "") != kErased &&
           Mentions(entry.value("text", ""));
  }

  bool HasCopies(const json& alert) const {
    return std::ranges::any_of(alert.value("evidences", json()),
                               std::bind_front(&Alerts::IsErased, this, "uid")) ||
           std::ranges::any_of(alert.value("history", json()),
                               std::bind_front(&Alerts::IsCommentWithValues, this));
  }

  /// What an alert had copied before it expired goes in any case, since no match may be left to judge it by.
  bool MustGo(const json& past) const {
    return HasCopies(past) || (expired_.contains(past.value("id", "")) && past.contains("evidences"));
  }

  bool HasValues(const json& suppression) const {
    return Mentions(suppression.value("reason", "")) ||
           std::ranges::any_of(json::parse(suppression.value("fields", "{}")),
                               [&](const json& value) { return Mentions(value.get<std::string>()); });
  }

  /// The names of the reads whose matches are searched for the values: their rows may be gone already, or
  /// have been summed up or joined.
  Ids ReadsToSearch() const {
    std::vector<catalog::TableRecord> tables = DerivedViewsOf(erasure_);
    tables.insert(tables.end(), erasure_.tables.begin(), erasure_.tables.end());
    const auto is_meant = [&](const policy::TableRead& read) {
      return std::ranges::count(tables, read.uuid, &catalog::TableRecord::uuid) > 0 ||
             (erasure_.request.tables.empty() && !warehouse().catalog().FindTableByUuid(read.uuid));
    };
    Ids names;
    for (const auto& [name, reads] : policy::LoadReads(warehouse().catalog())) {
      if (std::ranges::any_of(reads, is_meant)) names.insert(name);
    }
    return names;
  }

  Match Judge(json match, bool search) {
    json events = json::parse(match.value("earlier", "[]"));
    for (const char* name : {"fields", "columns"}) match[name] = json::parse(match.value(name, "{}"));
    events.push_back(std::move(match));
    Match verdict = Match::kNo;
    for (const json& event : events) {
      if (events_.Has(event)) return Match::kYes;
      if (!search) continue;
      std::string text = event.value("uid", "");
      for (const json& value : event.at("fields")) (text += '\n') += value.get<std::string>();
      verdict = std::max(verdict, erasure_.mentions.Enough(text, /*related=*/false));
    }
    return verdict;
  }

  /// Also the rows that are deleted, or only in old snapshots.
  void VisitAllVersions(const catalog::TableName& name, const std::function<void(const json&)>& visit) {
    const auto none = [&](const json& row) {
      visit(row);
      return false;
    };
    JsonFinder finder(erasure_, service_, {"*", none});
    if (const auto version = warehouse().Load(name))
      upkeep::RowSurvey(erasure_, finder).Update(version->metadata);
  }

  /// Returns the alerts that now have something to lose.
  Ids FindCopies() {
    const Ids searched = ReadsToSearch();
    Ids alerts;
    VisitAllVersions(AlertEventsTable(), [&](const json& match) {
      const Match verdict = Judge(match, searched.contains(match.value("reads", "")));
      if (verdict == Match::kPerhaps) doubtful_.insert(match.value("match_id", ""));
      if (verdict != Match::kYes) return;
      doubtful_.erase(*matches_.insert(match.value("match_id", "")).first);
      if (match.contains("alert_id")) alerts.insert(match.value("alert_id", ""));
    });
    Open(AlertsTable()).Read({.columns = kCopies}, [&](const json& alert, RowPlace /*place*/) {
      if (HasCopies(alert)) alerts.insert(alert.value("id", ""));
      if (std::ranges::any_of(alert.value("history", json()), TellsOfExpiry))
        expired_.insert(alert.value("id", ""));
    });
    Open(AlertSuppressionsTable()).Read({}, [&](const json& suppression, RowPlace /*place*/) {
      if (HasValues(suppression)) suppressions_.insert(suppression.value("id", ""));
    });
    alerts_.insert(alerts.begin(), alerts.end());
    return alerts;
  }

  /// An alert goes only with its last match, since the others are still evidence.
  bool Rewrite(const Ids& ids) {
    // Opened first, so that a match that comes later makes the commit fail.
    TableEdit alerts = Open(AlertsTable());
    std::map<std::string, Remainder> remainders;
    Open(AlertEventsTable()).Read({"alert_id", ids}, [&](const json& match, RowPlace /*place*/) {
      if (IsErased("match_id", match)) return;
      Remainder& remainder = remainders[match.value("alert_id", "")];
      remainder.tally.Add(match.at("ts"));
      if (remainder.first.size() < kMostEvidences) remainder.first.push_back(match);
    });
    alerts.Read({"finding_info.uid", ids}, [&](json& alert, RowPlace place) {
      alerts.Remove(place);
      const auto remainder = remainders.find(alert.at("finding_info").value("uid", ""));
      if (alert.contains("evidences")) {
        if (remainder == remainders.end()) return;
        Reduce(alert, remainder->second);
      }
      EraseComments(alert);
      alerts.Add(alert);
    });
    return TableEdit::Commit(warehouse(), {&alerts});
  }

  void Reduce(json& alert, const Remainder& remainder) const {
    json evidences = alert.at("evidences");
    json& finding = alert["finding_info"];
    const bool keeps_title = !IsErased("uid", evidences.at(0));
    if (!keeps_title) finding["title"] = finding.at("analytic").at("name");
    ForgetMatches(alert);
    CountMatches(alert, remainder.tally);
    if (keeps_title) {
      // The match that gave the title stays first, so that a later erasure finds it there.
      alert["evidences"].push_back(evidences.at(0));
      const json data = json::parse(evidences.at(0).value("data", "{}"));
      if (data.contains("uid")) finding["related_events"].push_back({{"uid", data.at("uid")}});
    }
    for (const json& match : remainder.first) {
      if (match.at("match_id") != evidences.at(0).at("uid")) AddEvidence(alert, match);
    }
  }

  void EraseComments(json& alert) const {
    if (!alert["unmapped"].contains("history")) return;
    for (json& entry : alert["unmapped"]["history"]) {
      if (IsCommentWithValues(entry)) entry["text"] = kErased;
      if (entry.at("action") == "comment") alert["comment"] = entry.at("text");
    }
  }

  /// From all snapshots. Each time anew, as more may have come to meet the test.
  bool EraseRows(const catalog::TableName& name, JsonFinder::Test test) {
    return upkeep::TableStore(erasure_, kPlace, name,
                              std::make_unique<JsonFinder>(erasure_, service_, std::move(test)))
        .Erase();
  }

  Erasure& erasure_;
  Service& service_;
  /// They find no row, and serve to sweep the tables' unused files.
  upkeep::ErasableStores folders_;
  ErasedEvents events_;
  bool rows_noted_ = false;
  Ids matches_;
  Ids doubtful_;
  Ids alerts_;
  Ids expired_;
  Ids suppressions_;
  Ids rules_;
};

}  // namespace

std::unique_ptr<AlertStore> NewAlertStore(Erasure& erasure, Service& service) {
  return std::make_unique<Alerts>(erasure, service);
}

}  // namespace tarn::query
