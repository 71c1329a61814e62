#include "query/erase/out_of_reach.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <ranges>

#include "catalog/materialized_view.h"
#include "catalog/raw_zone.h"
#include "query/erase/readings.h"
#include "query/saved/saved_queries.h"
#include "query/search/saved_lists.h"
#include "upkeep/erase/history_rows.h"
#include "upkeep/neighbours.h"
#include "upkeep/result_files.h"

namespace tarn::query {
namespace {

using catalog::TableKind;
using catalog::TableRecord;

class Outlook {
 public:
  Outlook(const upkeep::Erasure& erasure, const std::vector<iceberg::ColumnPath>& columns)
      : erasure_(erasure), columns_(columns) {}

  std::vector<upkeep::ErasureItem> Find() && {
    for (const TableRecord& table : upkeep::AllTables(catalog_)) NoteTable(table);
    NotePolicy();
    NoteCopies();
    folders_.insert(erasure_.warehouse.Locate(upkeep::OwnResultsFolder(erasure_.warehouse)));
    NoteStrayFiles();
    if (erasure_.mentions.empty())
      Add("text", "", "the condition names no value to look for in quarantine or in the text of statements");
    if (!erasure_.sources.empty())
      Add("inputs", "", "the files that were ingested, and their names in the ledger and in quarantine");
    const auto remote = [](const TableRecord& table) { return storage::IsRemote(table.location); };
    if (storage::IsRemote(erasure_.warehouse.root()) || std::ranges::any_of(erasure_.tables, remote))
      Add("bucket", "", "earlier versions of objects, replicas and unfinished uploads, if it keeps any");
    Add("other-cells", "", "rows that do not match, and text that quotes only other cells of those that do");
    Add("disk", "", "backups and copies of the lake, and freed blocks");
    Add("clients", "", "results that were delivered, and the history files of `tarn sql` and of shells");
    return std::move(items_);
  }

 private:
  void Add(const char* place, const std::string& name, const std::string& detail) {
    items_.push_back(
        {.place = place, .name = name, .status = upkeep::ErasureStatus::kOutOfReach, .detail = detail});
  }

  bool Mentions(std::string_view text) const { return erasure_.mentions.Any(text, /*related=*/false); }
  bool IsHolder(const std::string& table) const { return erasure_.holders.contains(ToLower(table)); }

  void NoteTable(const TableRecord& table) {
    const std::string name = table.name.ToString();
    if (!table.location.empty()) folders_.insert(erasure_.warehouse.Locate(table.location));
    if (Mentions(table.definition)) Add("definition", name, "its definition has one of the values");
    if (table.kind == TableKind::kExternal)
      Add("table", name, "an external table, whose files are not the lake's");
    if (table.kind == TableKind::kFederated) Add("table", name, "a federated table, in another database");
    if (table.kind != TableKind::kIceberg || EqualsIgnoreCase(table.name.database, "system")) return;
    try {
      if (const auto version = erasure_.warehouse.Load(table.name)) NoteIceberg(table, version->metadata);
    } catch (const Error& error) {
      Add("table", name, fmt::format("it cannot be read: {}", ErrorCodeName(error.code())));
    }
  }

  void NoteIceberg(const TableRecord& record, const iceberg::TableMetadata& table) {
    const std::string name = record.name.ToString();
    if (Mentions(table.Property(catalog::kViewSqlProperty, "")) || Mentions(table.Property("comment", "")))
      Add("definition", name, "its definition has one of the values");
    const auto has = [&](const iceberg::ColumnPath& column) { return !ReadingsOf(table, {column}).empty(); };
    const auto telling = [&](const iceberg::ColumnPath& column) {
      return has(column) && (columns_.size() == 1 || column != iceberg::ColumnPath{"ts"});
    };
    const auto overwrites = [](const iceberg::Snapshot& snapshot) {
      const auto operation = snapshot.summary.find("operation");
      return operation != snapshot.summary.end() && operation->second == "overwrite";
    };
    if (IsHolder(name) && !table.properties.contains(catalog::kViewSqlProperty) &&
        std::ranges::any_of(table.snapshots, overwrites))
      Add("earlier-values", name,
          "what a row held before an UPDATE or a MERGE, where that does not match; erase by a column that "
          "stayed the same");
    if (IsHolder(name)) return;
    if (std::ranges::none_of(columns_, telling)) {
      unlisted_.insert(ToLower(name));
      return;
    }
    if (record.foreign) return Add("table", name, "a registered table, whose files are not the lake's");
    Add("table", name,
        std::ranges::all_of(columns_, has) ? "it has the condition's columns, but was not named"
                                           : "it has only some of the condition's columns");
  }

  void NotePolicy() {
    std::map<std::string, std::int64_t> by_kind;
    for (const catalog::Fact& fact : catalog_.facts().Find({{}}).facts) {
      if (fact.kind == search::kEntriesFact || fact.kind == kSavedQueryFact) continue;
      if (!fact.kind.starts_with("erasure") && Mentions(fact.subject + "\n" + fact.key + "\n" + fact.body))
        ++by_kind[fact.kind];
    }
    for (const auto& [kind, count] : by_kind)
      Add("policy", kind, Counted(count, "definition") + " with one of the values");
  }

  /// A statement that writes rows names its own table first.
  void NoteCopies() {
    const std::set<std::string> writes = {"create table", "insert", "merge", "update"};
    std::vector<std::pair<std::string, std::vector<std::string>>> acts;
    VisitHistory(erasure_, [&](const catalog::AuditRow& /*row*/, const policy::AuditEvent& event) {
      if (event.outcome == "succeeded" && event.action != "query" && !event.tables.empty())
        acts.emplace_back(event.action, event.tables);
      return false;
    });
    // It has the old name and then the new.
    const auto renames = [](const auto& act) { return act.first == "alter table" && act.second.size() == 2; };
    std::set<std::string> holders = erasure_.holders;
    for (const auto& act : std::views::reverse(acts)) {
      if (renames(act) && holders.contains(ToLower(act.second[1]))) holders.insert(ToLower(act.second[0]));
    }
    std::set<std::string> copies;
    std::int64_t exports = 0;
    const auto has_rows = [&](const std::string& table) {
      return (holders.contains(ToLower(table)) && !table.starts_with("system.")) ||
             copies.contains(ToLower(table));
    };
    for (const auto& act : acts) {
      const auto& [action, tables] = act;
      if (std::ranges::none_of(tables, has_rows)) continue;
      if (action == "export") ++exports;
      if (writes.contains(action) && !IsHolder(tables[0])) copies.insert(ToLower(tables[0]));
      if (renames(act) && copies.contains(ToLower(tables[0]))) copies.insert(ToLower(tables[1]));
    }
    for (const std::string& name : copies) {
      if (unlisted_.contains(name)) Add("copy", name, "it was written from these tables");
    }
    if (exports > 0) Add("exports", "", "the files of " + Counted(exports, "export") + " from these tables");
  }

  /// A table that is dropped may be told to keep its files, so these are not ours to remove.
  void NoteStrayFiles() {
    std::int64_t files = 0;
    const catalog::Warehouse& warehouse = erasure_.warehouse;
    folders_.insert(warehouse.Locate(catalog::RawZoneOf(warehouse)));
    warehouse.store().Walk(warehouse.Locate(warehouse.root()), [&](const storage::ObjectInfo& file) {
      erasure_.CheckCancelled();
      const std::string_view path = file.location;
      for (std::size_t end = 0; (end = path.find('/', end + 1)) != std::string_view::npos;) {
        if (folders_.contains(path.substr(0, end))) return;
      }
      ++files;
    });
    if (files == 0) return;
    Add("other-files", "", Counted(files, "file") + " in the warehouse, in the folder of no table");
    items_.back().files = files;
  }

  const upkeep::Erasure& erasure_;
  const std::vector<iceberg::ColumnPath>& columns_;
  catalog::Catalog& catalog_ = erasure_.warehouse.catalog();
  std::set<std::string, std::less<>> folders_;
  /// The Iceberg tables that the receipt does not name so far.
  std::set<std::string> unlisted_;
  std::vector<upkeep::ErasureItem> items_;
};

}  // namespace

std::vector<upkeep::ErasureItem> FindOutOfReach(const upkeep::Erasure& erasure,
                                                const std::vector<iceberg::ColumnPath>& columns) {
  return Outlook(erasure, columns).Find();
}

}  // namespace tarn::query
