#include "query/search/saved_lists.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <ranges>

#include "base/text.h"
#include "query/alerts/json_rows.h"

namespace tarn::query::search {
namespace {

using catalog::Fact;
using nlohmann::json;

/// Scope "lists"; key, its name; body, JSON.
constexpr const char* kListFact = "list";
constexpr const char* kScope = "lists";

Fact EntriesFact(const std::string& name) { return {.kind = kEntriesFact, .scope = "list:" + name}; }

SavedList FromFact(const Fact& fact) {
  try {
    const json body = json::parse(fact.body);
    return {fact.key,         body.at("description"), body.at("level"), body.at("window"),
            body.at("count"), body.at("version"),     body.at("saved"), body.at("saved_by")};
  } catch (const json::exception&) {
    throw Error(ErrorCode::kCorrupt, "the saved list " + fact.key + " is damaged");
  }
}

void RemoveHead(policy::Draft& facts, const std::string& name) {
  for (const Fact& fact : facts.Find({{.scope = kScope}})) {
    if (fact.key == name) facts.Remove(fact);
  }
}

/// Those without a subject come first.
std::vector<SavedList> FromFacts(const std::vector<Fact>& facts) {
  std::vector<SavedList> lists;
  for (const Fact& fact : facts) {
    if (fact.kind == kListFact) lists.push_back(FromFact(fact));
    const auto list = std::ranges::find(lists, fact.key, &SavedList::name);
    if (fact.kind == kListReaderFact && list != lists.end()) list->readers.push_back(fact.subject);
  }
  return lists;
}

void RequirePolicy(policy::Guard& guard) {
  if (!guard.IsAdministrator()) guard.Require(policy::Action::kSelect, {"system", "lists"});
}

}  // namespace

std::vector<SavedList> AllLists(const policy::Draft& facts) {
  return FromFacts(facts.Find({{.scope = kScope}}));
}

std::vector<SavedList> AllLists(catalog::FactStore& store) {
  return FromFacts(store.Find({{.scope = kScope}}).facts);
}

std::vector<SavedList> ListsFor(const policy::Draft& facts, const std::string& principal) {
  std::vector<SavedList> lists = AllLists(facts);
  if (principal.empty()) return lists;
  const policy::Caller caller = policy::LoadCaller(facts, principal);
  if (policy::IsAdministrator(caller)) return lists;
  std::erase_if(lists, [&](const SavedList& list) {
    return std::ranges::none_of(list.readers, [&](const std::string& reader) {
      return reader == principal || caller.roles.contains(reader);
    });
  });
  for (SavedList& list : lists) list.readers.clear();
  return lists;
}

std::vector<Indicator> EntriesOf(const policy::Draft& facts, const std::string& name) {
  const std::string lines = facts.FindOne(EntriesFact(name)).value_or(Fact()).body;
  std::vector<Indicator> entries;
  for (const auto line : std::views::split(lines, '\n')) {
    Indicator entry = ReadIndicator({line.begin(), line.end()}, /*lenient=*/true);
    if (entry.kind != Kind::kInvalid) entries.push_back(std::move(entry));
  }
  return entries;
}

void StoreList(policy::Draft& facts, SavedList& list, const std::vector<Indicator>* entries) {
  if (entries != nullptr) {
    Fact lines = EntriesFact(list.name);
    for (const Indicator& entry : *entries) (lines.body += entry.given) += '\n';
    facts.Store(std::move(lines));
    list.count = std::ssize(*entries);
  }
  ++list.version;
  list.saved = Now();
  const json body = {{"description", list.description}, {"level", list.level},
                     {"window", list.window},           {"count", list.count},
                     {"version", list.version},         {"saved", list.saved},
                     {"saved_by", list.saved_by}};
  RemoveHead(facts, list.name);
  facts.Store({kListFact, kScope, "", list.name, JsonText(body)});
  for (const std::string& reader : list.readers) facts.Store({kListReaderFact, kScope, reader, list.name});
}

void RemoveList(policy::Draft& facts, const std::string& name) {
  RemoveHead(facts, name);
  facts.Remove(EntriesFact(name));
}

std::vector<SavedList> VisibleLists(policy::Guard& guard) {
  RequirePolicy(guard);
  std::vector<SavedList> lists;
  guard.Read([&](const policy::Draft& facts) { lists = ListsFor(facts, guard.principal()); });
  return lists;
}

std::vector<Indicator> RequireEntries(policy::Guard& guard, const std::string& name) {
  RequirePolicy(guard);
  const std::string wanted = ToLower(name);
  std::vector<Indicator> entries;
  guard.Read([&](const policy::Draft& facts) {
    if (std::ranges::count(ListsFor(facts, guard.principal()), wanted, &SavedList::name) == 0) {
      if (std::ranges::count(AllLists(facts), wanted, &SavedList::name) != 0) {
        guard.activity().NoteDenial(
            fmt::format("the list {} is not shared with {}, so it looked absent", wanted, guard.principal()));
      }
      throw NoSuchList(name);
    }
    entries = EntriesOf(facts, wanted);
  });
  return entries;
}

Error NoSuchList(const std::string& name) {
  return {ErrorCode::kNotFound, "there is no saved list " + Quoted(name),
          Hint{"`tarn lists list` names them"}};
}

}  // namespace tarn::query::search
