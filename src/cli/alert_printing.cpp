#include "cli/alert_printing.h"

#include <fmt/ranges.h>

#include <nlohmann/json.hpp>
#include <ranges>

#include "base/text.h"
#include "base/time.h"
#include "cli/terminal.h"
#include "query/row_stream.h"

namespace tarn::cli {
namespace {

using nlohmann::json;
using query::JsonColumn;
using query::TextColumn;
using query::TimeColumn;

std::string TextOf(const json& value) {
  if (value.is_null()) return "";
  return value.is_string() ? value.get<std::string>()
                           : value.dump(-1, ' ', false, json::error_handler_t::replace);
}

void PrintObjects(const json& objects, const std::vector<query::Column>& columns, Format format,
                  Output& out) {
  const auto printer = MakePrinter(format, out);
  query::RowStream rows(*printer, columns);
  for (const json& object : objects) {
    std::vector<std::optional<std::string>> cells;
    for (const query::Column& column : columns) {
      const json value = object.value(column.name, json());
      cells.push_back(value.is_null() && format != Format::kTable ? std::nullopt
                                                                  : std::optional(TextOf(value)));
    }
    rows.Write(cells);
  }
  rows.End();
}

/// Everything on it goes through Printable(), as logs and people wrote it.
class Page {
 public:
  explicit Page(Output& out) : out_(out) {}

  void Heading(const std::string& text) { out_.Write('\n' + Printable(text) + '\n'); }
  void Line(const std::string& text) { out_.Write("  " + Printable(text) + '\n'); }
  void Fact(const char* label, const std::string& text) {
    if (!text.empty()) Line(fmt::format("{:<9} {}", label, text));
  }
  void Lines(std::string_view text) {
    while (text.ends_with('\n') || text.ends_with('\r')) text.remove_suffix(1);
    for (const auto line : std::views::split(text, '\n')) {
      const std::string_view whole(line.begin(), line.end());
      Line(std::string(whole.ends_with('\r') ? whole.substr(0, whole.size() - 1) : whole));
    }
  }

 private:
  Output& out_;
};

std::string Pairs(const json& fields) {
  std::vector<std::string> pairs;
  for (const auto& [name, value] : fields.items()) pairs.push_back(name + "=" + TextOf(value));
  return fmt::to_string(fmt::join(pairs, "  "));
}

void PrintFacts(const json& alert, Page& page) {
  const auto at = [&](const char* pointer) { return alert.value(json::json_pointer(pointer), json()); };
  const auto text = [&](const char* pointer) { return TextOf(at(pointer)); };
  const auto texts = [&](const char* pointer) {
    return fmt::to_string(
        fmt::join(alert.value(json::json_pointer(pointer), std::vector<std::string>()), ", "));
  };
  const auto time = [&](const char* name) {
    return FormatTime(alert.value(name, Micros{0}) * kMicrosPerMilli);
  };
  page.Fact("level", ToLower(text("/severity")));
  page.Fact("status", ToLower(text("/status")) + (alert.contains("status_detail") ? ", by " : "") +
                          text("/status_detail"));
  page.Fact("assignee", text("/assignee/name"));
  page.Fact("matches",
            fmt::format("{}, from {} to {}", text("/count"), time("start_time"), time("end_time")));
  page.Fact("key", Pairs(at("/unmapped/key")));
  page.Fact("tables", texts("/finding_info/data_sources"));
  page.Fact("rule",
            fmt::format("{} ({})", text("/finding_info/analytic/name"), text("/finding_info/analytic/uid")));
  page.Fact("author", text("/unmapped/rule_author"));
  page.Fact("tags", texts("/metadata/labels"));
  page.Fact("notice", text("/unmapped/notice"));
  if (!at("/unmapped/history").empty()) page.Heading("History");
  for (const json& entry : at("/unmapped/history")) {
    const std::string principal = entry.value("principal", "");
    page.Line(fmt::format(
        "{}Z  {}{}: {}", entry.value("ts", "").substr(0, std::string_view("2026-01-01T00:00:00").size()),
        principal.empty() ? "" : principal + "  ", entry.value("action", ""), entry.value("text", "")));
  }
}

}  // namespace

void PrintAlerts(const json& list, Format format, Output& out) {
  std::vector<query::Column> columns = {
      TextColumn("id"),      TimeColumn("last_seen"),     TextColumn("level"),
      TextColumn("status"),  query::CountColumn("count"), TextColumn("title"),
      TextColumn("assignee")};
  // A terminal has no room for these.
  if (format != Format::kTable)
    columns.insert(columns.end(), {TextColumn("rule_id"), TimeColumn("first_seen")});
  PrintObjects(list.at("alerts"), columns, format, out);
  if (list.at("more").get<bool>()) PrintMessage("note", "there are more; raise --limit, or narrow the list");
}

void PrintAlert(const json& shown, Format format, Output& out) {
  if (format != Format::kTable) {
    // One object, not an array of one.
    PrintObjects(json::array({shown}), {JsonColumn("alert"), JsonColumn("rule"), JsonColumn("events")},
                 format == Format::kJson ? Format::kJsonLines : format, out);
  } else {
    const json& alert = shown.at("alert");
    out.Write(Printable(fmt::format("{}  {}", alert.value("/finding_info/uid"_json_pointer, ""),
                                    alert.value("/finding_info/title"_json_pointer, ""))) +
              '\n');
    Page page(out);
    PrintFacts(alert, page);
    if (!shown.at("rule").is_null()) {
      page.Heading("Rule, version " + shown.at("rule").value("version", ""));
      page.Lines(shown.at("rule").value("text", ""));
    }
    for (const json& event : shown.at("events")) {
      page.Heading(fmt::format("{} at {} in {}", event.at("related").get<bool>() ? "Related event" : "Match",
                               TextOf(event.at("ts")), TextOf(event.at("table"))));
      page.Fact("fields", Pairs(event.at("fields")));
      page.Fact("event", TextOf(event.at("event")));
    }
    out.Flush();
  }
  for (const json& notice : shown.at("notices")) PrintMessage("note", TextOf(notice));
}

void PrintAlertSuppressions(const json& suppressions, Format format, Output& out) {
  PrintObjects(suppressions,
               {TextColumn("id"), TextColumn("rule_id"), JsonColumn("fields"), TextColumn("reason"),
                TimeColumn("expires"), TextColumn("created_by"), TextColumn("removed_by")},
               format, out);
}

}  // namespace tarn::cli
