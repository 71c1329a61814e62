#include "cli/ingest_report.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <ranges>

#include "base/text.h"
#include "cli/interrupt.h"
#include "cli/progress_bar.h"
#include "cli/reporting.h"
#include "cli/terminal.h"
#include "ingest/decode/json_text.h"

namespace tarn::cli {
namespace {

using ingest::Summary;

constexpr std::size_t kReasonsShown = 5;

void PrintQuarantine(const CommonArguments& common, const Summary& summary) {
  std::string reasons = Counted(summary.quarantined, "record") + ", most often:";
  for (const auto& [reason, records] : summary.quarantine_reasons | std::views::take(kReasonsShown)) {
    reasons += fmt::format("\n{:>9}  {}", FormatCount(records), Printable(reason));
  }
  PrintMessage("quarantined", reasons);
  const std::string source = summary.table.substr(summary.table.find('.') + 1);
  PrintMessage("hint", Printable(fmt::format(
                           "see them with: tarn sql --{} {} \"SELECT * FROM system.quarantine{}\"",
                           common.server ? "server" : "lake", ShellWord(common.server.value_or(common.lake)),
                           source.empty() ? "" : " WHERE source = '" + source + "'")));
}

/// Leaves out the counts that are zero, and a line of nothing else.
void PrintCounts(std::string_view label, std::vector<std::string> parts,
                 const std::vector<std::pair<std::int64_t, std::string_view>>& counts, Output& out) {
  for (const auto& [count, what] : counts) {
    if (count != 0) parts.push_back(fmt::format("{} {}", FormatCount(count), what));
  }
  if (!parts.empty()) out.Write(fmt::format("  {:<8} {}\n", label, fmt::join(parts, ", ")));
}

std::string Destination(const Summary& summary) {
  if (summary.tables.size() == 1) return " in " + Printable(summary.tables[0].table);
  if (!summary.tables.empty()) return " in " + Counted(std::ssize(summary.tables), "table");
  return summary.table.empty() ? "" : " in " + summary.table;
}

void PrintForPeople(const Summary& summary, double seconds, Output& out) {
  out.Write(fmt::format("Stored {}{} ({:.1f} s)\n", Counted(summary.stored, "event"), Destination(summary),
                        seconds));
  if (summary.tables.size() > 1) {
    for (const auto& [table, stored] : summary.tables)
      out.Write(fmt::format("  {:>{}}  {}\n", FormatCount(stored), FormatCount(summary.stored).size(),
                            Printable(table)));
  }
  PrintCounts("files", {FormatCount(summary.files) + " found"},
              {{summary.skipped_files, "skipped (stored before, or not events)"},
               {summary.failed_files - std::ssize(summary.unplaced), "failed"},
               {std::ssize(summary.unplaced), "not placed"},
               {summary.archived_files, "archived"}},
              out);
  PrintCounts("records", {FormatCount(summary.records) + " read"},
              {{summary.quarantined, "quarantined"},
               {summary.dropped, "dropped"},
               {summary.duplicates, "stored before"},
               {summary.originals_kept, "originals kept"}},
              out);
  PrintCounts("fields", {},
              {{summary.dropped_fields, "dropped"},
               {summary.hashed_fields, "hashed"},
               {summary.redacted_fields, "redacted"}},
              out);
  if (summary.data_files == 0) return;
  out.Write(fmt::format("  size     {} of logs, now {} in {}\n",
                        FormatSize(static_cast<std::uint64_t>(summary.bytes_read)),
                        FormatSize(static_cast<std::uint64_t>(summary.data_bytes)),
                        Counted(summary.data_files, "Parquet file")));
}

void PrintForPrograms(const Summary& summary, Format format, Output& out) {
  std::vector<query::Column> columns;
  std::vector<std::string> row;
  const auto add = [&](const char* name, query::ValueKind kind, std::string text) {
    columns.push_back({.name = name, .kind = kind});
    row.push_back(std::move(text));
  };
  using Counts = std::vector<std::pair<const char*, std::int64_t>>;
  for (const auto& [name, count] : Counts{{"files", summary.files},
                                          {"skipped_files", summary.skipped_files},
                                          {"failed_files", summary.failed_files},
                                          {"records", summary.records},
                                          {"stored", summary.stored},
                                          {"quarantined", summary.quarantined},
                                          {"dropped", summary.dropped},
                                          {"duplicates", summary.duplicates}})
    add(name, query::ValueKind::kNumber, std::to_string(count));
  for (const auto& [name, count] : Counts{{"dropped_fields", summary.dropped_fields},
                                          {"hashed_fields", summary.hashed_fields},
                                          {"redacted_fields", summary.redacted_fields},
                                          {"originals_kept", summary.originals_kept},
                                          {"archived_files", summary.archived_files}}) {
    if (count != 0) add(name, query::ValueKind::kNumber, std::to_string(count));
  }
  std::vector<std::string> tables;
  tables.reserve(summary.tables.size());
  for (const auto& [table, stored] : summary.tables)
    tables.push_back(fmt::format("{}:{}", ingest::ToJsonString(table), stored));
  if (!tables.empty()) add("tables", query::ValueKind::kJson, fmt::format("{{{}}}", fmt::join(tables, ",")));
  std::vector<std::string> unplaced;
  unplaced.reserve(summary.unplaced.size());
  for (const auto& [file, reason] : summary.unplaced)
    unplaced.push_back(fmt::format(R"({{"file":{},"reason":{}}})", ingest::ToJsonString(file),
                                   ingest::ToJsonString(reason)));
  if (!unplaced.empty())
    add("unplaced", query::ValueKind::kJson, fmt::format("[{}]", fmt::join(unplaced, ",")));
  PrintRows(format, out, columns, {row});
}

}  // namespace

std::string ShellWord(const std::string& text) {
  const auto plain = [](unsigned char c) {
    return std::isalnum(c) != 0 || c == '/' || c == '.' || c == '_' || c == '-';
  };
  if (std::ranges::all_of(text, plain)) return text;
  std::string word = "'";
  for (const char c : text) word += c == '\'' ? std::string("'\\''") : std::string(1, c);
  return word + "'";
}

Summary WithProgress(ingest::Request request, const std::function<Summary(const ingest::Request&)>& work) {
  ProgressBar bar;
  request.on_progress = [&](const ingest::Progress& progress) { bar.Show(progress); };
  request.cancel = &Interruption();
  try {
    return work(request);
  } catch (const Error& error) {
    if (error.code() != ErrorCode::kCancelled) throw;
    throw Error(error.code(), error.what(), Hint{"run the same command again to store what is missing"});
  }
}

void PrintNotes(const CommonArguments& common, const Summary& summary) {
  for (const auto& [label, notes] :
       {std::pair("warning", &summary.warnings), std::pair("failed", &summary.failures),
        std::pair("not placed", &summary.unplaced)}) {
    for (const auto& [file, text] : *notes) PrintMessage(label, Printable(fmt::format("{}: {}", file, text)));
  }
  if (!summary.unplaced.empty()) {
    PrintMessage(
        "hint",
        "name their source with `tarn ingest SOURCE FILE`, or draft one with `tarn source new NAME FILE`");
  }
  if (summary.quarantined > 0) PrintQuarantine(common, summary);
}

ExitStatus ReportIngest(const CommonArguments& common, const Summary& summary, double seconds, Output& out) {
  PrintNotes(common, summary);
  PrintUnlessReaderIsGone(out, [&] {
    ForPeople(common) ? PrintForPeople(summary, seconds, out)
                      : PrintForPrograms(summary, ForOneRow(common), out);
  });
  return summary.quarantined > 0 || summary.failed_files > 0 ? ExitStatus::kSomeInputRejected
                                                             : ExitStatus::kDone;
}

}  // namespace tarn::cli
