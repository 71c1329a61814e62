#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

#include "base/text.h"
#include "cli/interrupt.h"
#include "cli/reporting.h"
#include "cli/source_commands.h"
#include "cli/terminal.h"
#include "ingest/definition/source_definition.h"
#include "ingest/enrich/enrich.h"
#include "ingest/trial/cases.h"
#include "ingest/trial/trial_json.h"

namespace tarn::cli {
namespace {

using ingest::CaseResult;
using ingest::TrialReport;

constexpr std::size_t kUnmappedShown = 30;
constexpr std::size_t kEmptyShown = 12;
constexpr std::size_t kDifferencesShown = 20;

using Lines = std::vector<std::string>;

std::string Place(const std::string& file, std::int64_t line) {
  const std::string name =
      storage::IsRemote(file) || file == "-" ? file : std::filesystem::proximate(file).string();
  const std::string& shorter = name.starts_with("..") ? file : name;
  return line == 0 ? shorter : fmt::format("{}:{}", shorter, line);
}

void DescribeRows(const TrialReport& report, Lines& lines) {
  for (const ingest::TrialRow& row : report.rows) {
    const std::vector<ingest::TrialCell> cells = ingest::CellsOf(row);
    std::size_t width = 0;
    for (const ingest::TrialCell& cell : cells)
      width = std::max(width, std::min<std::size_t>(cell.name.size(), 40));
    lines.push_back(fmt::format("{} -> {}", Place(row.file, row.line), row.table));
    for (const ingest::TrialCell& cell : cells)
      lines.push_back(fmt::format("  {:<{}}  {}", cell.name, width, cell.text));
    lines.emplace_back();
  }
}

void DescribeFields(const TrialReport& report, Lines& lines) {
  std::vector<std::pair<std::string, std::int64_t>> unmapped(report.unmapped.begin(), report.unmapped.end());
  std::ranges::stable_sort(unmapped, std::greater(), [](const auto& field) { return field.second; });
  if (!unmapped.empty()) lines.emplace_back("Unmapped fields, and the rows that keep each in `unmapped`:");
  for (const auto& [name, rows] : unmapped | std::views::take(kUnmappedShown))
    lines.push_back(fmt::format("{:>9}  {}", FormatCount(rows), name));
  if (unmapped.size() > kUnmappedShown)
    lines.push_back(
        fmt::format("{:>9}  and {} more; --format json lists all", "", unmapped.size() - kUnmappedShown));
  if (report.empty_columns.empty()) return;
  const std::size_t empty = report.empty_columns.size();
  lines.push_back(fmt::format("Columns that no row fills: {}{}",
                              fmt::join(report.empty_columns | std::views::take(kEmptyShown), ", "),
                              empty > kEmptyShown ? fmt::format(" and {} more", empty - kEmptyShown) : ""));
}

void DescribeCounts(const TrialReport& report, Lines& lines) {
  if (!report.failures.empty()) lines.emplace_back("Failures:");
  for (const auto& [file, line, reason] : report.failures)
    lines.push_back(fmt::format("  {}: {}", Place(file, line), reason));
  if (const std::int64_t more = report.quarantined + report.failed_files - std::ssize(report.failures);
      more > 0)
    lines.push_back(fmt::format("  and {} more", FormatCount(more)));
  lines.push_back(fmt::format("{}: {} mapped, {} would be quarantined{}. Nothing was stored.",
                              Counted(report.records(), "record"), FormatCount(report.mapped),
                              FormatCount(report.quarantined),
                              report.dropped > 0 ? ", " + FormatCount(report.dropped) + " dropped" : ""));
}

void DescribeCases(const std::vector<CaseResult>& cases, Lines& lines) {
  std::int64_t failed = 0;
  for (const auto& [name, differences] : cases) {
    failed += differences.empty() ? 0 : 1;
    lines.push_back(fmt::format("{} {}", differences.empty() ? "ok    " : "FAILED", name));
    for (const std::string& difference : differences | std::views::take(kDifferencesShown))
      lines.push_back("  " + difference);
    if (differences.size() > kDifferencesShown)
      lines.push_back(fmt::format("  and {} more", differences.size() - kDifferencesShown));
  }
  if (!cases.empty())
    lines.push_back(fmt::format("{}, {} failed", Counted(std::ssize(cases), "case"), failed));
}

/// With the columns that some row fills.
void PrintRowsAsCsv(const TrialReport& report, Output& out) {
  std::vector<query::Column> columns;
  std::vector<std::vector<std::string>> rows;
  for (const ingest::TrialRow& row : report.rows) {
    std::vector<std::string>& texts = rows.emplace_back();
    for (ingest::TrialCell& cell : ingest::CellsOf(row)) {
      auto column = std::ranges::find(columns, cell.name, &query::Column::name);
      if (column == columns.end()) column = columns.insert(column, {.name = cell.name});
      texts.resize(columns.size());
      texts[static_cast<std::size_t>(column - columns.begin())] = std::move(cell.text);
    }
  }
  for (std::vector<std::string>& texts : rows) texts.resize(columns.size());
  if (!columns.empty()) PrintRows(Format::kCsv, out, columns, rows);
}

void Print(Format format, const TrialReport* report, const std::vector<CaseResult>& cases, Output& out) {
  if (format == Format::kJson || format == Format::kJsonLines) {
    std::vector<query::Column> columns;
    std::vector<std::string> row;
    for (auto& [name, json] : ingest::MembersAsJson(report == nullptr ? TrialReport() : *report, cases)) {
      columns.push_back({.name = name, .kind = query::ValueKind::kJson});
      row.push_back(std::move(json));
    }
    return PrintRows(Format::kJsonLines, out, columns, {row});
  }
  Lines lines;
  if (report != nullptr) {
    format == Format::kCsv ? PrintRowsAsCsv(*report, out) : DescribeRows(*report, lines);
    DescribeFields(*report, lines);
    DescribeCounts(*report, lines);
  }
  DescribeCases(cases, lines);
  if (lines.empty())
    lines.emplace_back(
        "The definition has no mistake. It has no saved cases; give a sample to see its rows.");
  for (const std::string& line : lines) {
    if (format == Format::kCsv) {
      PrintMessage("test", Printable(line));
    } else {
      out.Write(Printable(line) + "\n");
    }
  }
}

}  // namespace

ExitStatus RunSourceTest(const CommonArguments& common, const SourceArguments& arguments, Output& out) {
  const SourceBench bench(common);
  const std::string& name = arguments.draft.name;
  const ingest::TrialOptions options{.most_rows = arguments.rows,
                                     .fields = arguments.fields,
                                     .limits = bench.options.limits,
                                     .cancel = &Interruption()};
  ingest::Trial trial(bench.library, name, options);
  for (const auto& [file, text] : ingest::LookupWarnings(bench.library.Load(name)))
    PrintMessage("warning", Printable(fmt::format("{}: {}", file, text)));
  const std::vector<ingest::InputFile> files = bench.Find(arguments.samples);
  if (!arguments.save.empty() && files.size() != 1)
    throw Error(ErrorCode::kUsage, "--save takes exactly one sample file");
  ingest::InputOpener opener(*bench.store, files);
  for (std::size_t index = 0; index < files.size(); ++index) {
    const std::string& file = files[index].location;
    const auto open = [&] { return ingest::OpenContent(opener.Open(index), storage::IsRemote(file)); };
    trial.Add(file, open);
    if (arguments.save.empty()) continue;
    ingest::SaveCase(bench.library, name, arguments.save, file, open, options);
    PrintMessage("saved",
                 Printable(fmt::format("the sample and its rows, as the case {} in {}", arguments.save,
                                       Place(ingest::CasesFile(bench.library, name), 0))));
  }
  const std::vector<CaseResult> cases = ingest::CheckCases(bench.library, name, options);
  const TrialReport& report = trial.report();
  PrintUnlessReaderIsGone(out, [&] {
    Print(common.format.value_or(Format::kTable), files.empty() ? nullptr : &report, cases, out);
  });
  if (std::ranges::any_of(cases, [](const CaseResult& result) { return !result.differences.empty(); }))
    return ExitStatus::kFailed;
  return report.quarantined > 0 || report.failed_files > 0 ? ExitStatus::kSomeInputRejected
                                                           : ExitStatus::kDone;
}

}  // namespace tarn::cli
