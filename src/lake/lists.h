#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "lake/lake.h"
#include "query/search/request.h"

// Saved lists of indicators, which Lake::Search() takes by name and live detection watches for. Each function
// gives `sink` one result, and is audited.
namespace tarn::lake {

struct ListChange {
  enum class Mode : std::uint8_t { kReplace, kAdd, kRemove };

  std::string name;
  /// As in SearchRequest. With neither values nor a list, the entries stay.
  std::vector<std::string> values;
  std::optional<query::ListText> list;
  bool lenient = false;
  Mode mode = Mode::kReplace;

  // What is not set stays as it is.
  std::optional<std::string> description;
  /// That of its alerts, or "off".
  std::optional<std::string> level;
  /// Such as "1h": for so long, events with one indicator share an alert.
  std::optional<std::string> window;
  /// The users and roles who may read it and search with it.
  std::optional<std::vector<std::string>> share;
};

/// For administrators, since its alerts tell of every table. Warns `sink` of each entry that it leaves out.
void SaveList(const Lake& lake, const ListChange& change, query::ResultSink& sink);
/// For administrators.
void DropList(const Lake& lake, const std::string& name, query::ResultSink& sink);
/// Those that the caller may read.
void ListLists(const Lake& lake, query::ResultSink& sink);
/// Its entries.
void ShowList(const Lake& lake, const std::string& name, query::ResultSink& sink);

}  // namespace tarn::lake
