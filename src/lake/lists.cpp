#include "lake/lists.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <unordered_set>

#include "base/duration.h"
#include "base/text.h"
#include "detect/alerts/alert_spec.h"
#include "lake/admission.h"
#include "lake/state.h"
#include "query/row_stream.h"
#include "query/search/indicator_list.h"
#include "query/search/saved_lists.h"

namespace tarn::lake {
namespace {

namespace search = query::search;
using search::Indicator;
using search::IndicatorList;
using search::SavedList;

constexpr std::size_t kLongestName = 64;
constexpr std::size_t kLongestDescription = 1000;

std::string CheckedName(const std::string& given) {
  std::string name = ToLower(given);
  if (name.empty() || name.size() > kLongestName || name[0] == '-' || name[0] == '.' ||
      name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_-.") != std::string::npos) {
    throw Error(ErrorCode::kUsage,
                fmt::format("a list's name has up to {} letters, digits, `_`, `-` and `.`", kLongestName));
  }
  return name;
}

/// All but its readers, who must be looked up.
void ApplySettings(const ListChange& change, SavedList& list) {
  list.description = change.description.value_or(list.description);
  if (list.description.size() > kLongestDescription)
    throw Error(ErrorCode::kUsage, fmt::format("a description has at most {} bytes", kLongestDescription));
  list.level = ToLower(change.level.value_or(list.level));
  if (list.level != search::kNoAlerts && !detect::FindLevel(list.level)) {
    throw Error(ErrorCode::kUsage, "there is no level " + search::Quoted(list.level),
                Hint{"use informational, low, medium, high or critical, or off for no alerts"});
  }
  if (!change.window) return;
  const auto window = ParseDuration(*change.window);
  if (!window || *window < std::chrono::seconds(1))
    throw Error(ErrorCode::kUsage, "the window is a time such as 15m, 12h or 7d");
  list.window = std::chrono::microseconds(*window).count();
}

std::vector<Indicator> NextEntries(const policy::Draft& facts, const std::string& name, ListChange::Mode mode,
                                   const IndicatorList& given) {
  if (mode == ListChange::Mode::kReplace) return given.valid();
  std::vector<Indicator> entries = search::EntriesOf(facts, name);
  if (mode == ListChange::Mode::kRemove) {
    std::unordered_set<std::string_view> removed;
    for (const Indicator& entry : given.valid()) removed.insert(entry.value);
    if (std::erase_if(entries, [&](const Indicator& entry) { return removed.contains(entry.value); }) == 0)
      throw Error(ErrorCode::kNotFound, fmt::format("the list {} has none of these indicators", name));
    return entries;
  }
  IndicatorList all;
  for (Indicator& entry : entries) all.Add(std::move(entry));
  for (const Indicator& entry : given.valid()) all.Add(entry);
  return all.valid();
}

std::optional<SavedList> FindList(const policy::Draft& facts, const std::string& name) {
  const std::vector<SavedList> lists = search::AllLists(facts);
  const auto found = std::ranges::find(lists, name, &SavedList::name);
  return found == lists.end() ? std::nullopt : std::optional(*found);
}

void WriteLists(const std::vector<SavedList>& lists, query::ResultSink& sink) {
  using query::CountColumn;
  using query::TextColumn;
  query::RowStream rows(sink,
                        {TextColumn("name"), CountColumn("indicators"), TextColumn("level"),
                         CountColumn("window_seconds"), TextColumn("shared_with"), CountColumn("version"),
                         query::TimeColumn("saved"), TextColumn("saved_by"), TextColumn("description")});
  for (const SavedList& list : lists) {
    rows.Write({list.name, std::to_string(list.count), list.level,
                std::to_string(list.window / kMicrosPerSecond), fmt::to_string(fmt::join(list.readers, ", ")),
                std::to_string(list.version), FormatTime(list.saved / kMicrosPerSecond * kMicrosPerSecond),
                list.saved_by, list.description});
  }
  rows.End();
}

void Edit(const Lake& lake, const char* verb, const std::string& statement,
          const std::function<void(policy::Draft&)>& edit) {
  const catalog::Warehouse& warehouse = lake.state().Require();
  lake.state().Act(lake.principal(), fmt::format("{} list", verb), statement, [&](policy::Guard& guard) {
    // An erasure waits for it, and then finds what it stored.
    const auto lease = warehouse.catalog().leases().Take();
    EditPolicy(guard, warehouse, [&](policy::Draft& facts) {
      // By the draft, so that it cannot be the last act of one who is no administrator any more.
      if (!guard.is_owner() && !IsAdministrator(LoadCaller(facts, guard.principal())))
        throw Error(ErrorCode::kPermissionDenied, fmt::format("only an administrator may {} a list", verb));
      edit(facts);
    });
  });
}

}  // namespace

void SaveList(const Lake& lake, const ListChange& change, query::ResultSink& sink) {
  const std::string name = CheckedName(change.name);
  const bool has_entries = !change.values.empty() || change.list;
  if (!has_entries && change.mode != ListChange::Mode::kReplace)
    throw Error(ErrorCode::kUsage, "there is nothing to add or remove",
                Hint{"give values, or a list with --file"});
  SavedList list{.name = name};
  // Checked first, so that a slip of the keyboard creates no lake.
  ApplySettings(change, list);
  IndicatorList given;
  for (const std::string& value : change.values) given.AddValue(value, change.lenient);
  if (change.list) given.AddFile(*change.list, change.lenient);
  if (has_entries) given.Report(sink);
  if (has_entries && lake.principal().empty()) lake.state().FindOrCreate();

  constexpr std::array kModes = {"", " --add", " --remove"};
  std::string statement = name + kModes.at(static_cast<std::size_t>(change.mode));
  if (change.level) statement += " --level " + list.level;
  if (change.window) statement += " --window " + *change.window;
  if (change.share) statement += fmt::format(" --share '{}'", fmt::join(*change.share, ","));
  const std::size_t longest = lake.limits().sql_size;
  Edit(lake, "save", statement.substr(0, longest) + given.ToText(longest), [&](policy::Draft& facts) {
    const std::optional<SavedList> before = FindList(facts, name);
    if (!before && (!has_entries || change.mode == ListChange::Mode::kRemove)) {
      throw Error(ErrorCode::kNotFound, search::NoSuchList(name).what(),
                  Hint{"to create it, give values, or a list with --file"});
    }
    list = before.value_or(SavedList{.name = name});
    ApplySettings(change, list);
    if (change.share) {
      std::set<std::string> readers;
      for (const std::string& reader : *change.share) readers.insert(ToLower(reader));
      for (const std::string& reader : readers) policy::RequirePrincipal(facts, reader);
      list.readers.assign(readers.begin(), readers.end());
    }
    list.saved_by = lake.principal().empty() ? policy::kOwnerName : lake.principal();
    const auto entries =
        has_entries ? NextEntries(facts, name, change.mode, given) : std::vector<Indicator>();
    search::StoreList(facts, list, has_entries ? &entries : nullptr);
  });
  WriteLists({list}, sink);
}

void DropList(const Lake& lake, const std::string& name, query::ResultSink& sink) {
  const std::string known = CheckedName(name);
  std::vector<SavedList> dropped;
  Edit(lake, "drop", known, [&](policy::Draft& facts) {
    const std::optional<SavedList> list = FindList(facts, known);
    if (!list) throw search::NoSuchList(name);
    dropped = {*list};
    search::RemoveList(facts, known);
  });
  WriteLists(dropped, sink);
}

void ListLists(const Lake& lake, query::ResultSink& sink) {
  std::vector<SavedList> lists;
  lake.state().Act(lake.principal(), "list lists", "",
                   [&](policy::Guard& guard) { lists = search::VisibleLists(guard); });
  WriteLists(lists, sink);
}

void ShowList(const Lake& lake, const std::string& name, query::ResultSink& sink) {
  std::vector<Indicator> entries;
  lake.state().Act(lake.principal(), "show list", CheckedName(name),
                   [&](policy::Guard& guard) { entries = search::RequireEntries(guard, name); });
  query::RowStream rows(
      sink, {query::TextColumn("indicator"), query::TextColumn("kind"), query::TextColumn("value")});
  for (const Indicator& entry : entries)
    rows.Write({entry.given, std::string(NameOf(entry.kind)), entry.value});
  rows.End();
}

}  // namespace tarn::lake
