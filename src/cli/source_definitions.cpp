#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "base/text.h"
#include "cli/backend.h"
#include "cli/ingest_report.h"
#include "cli/reporting.h"
#include "cli/source_commands.h"
#include "cli/terminal.h"
#include "ingest/definition/source_folder.h"
#include "ingest/definition/source_name.h"

namespace tarn::cli {
namespace {

void PrintNotes(const CommonArguments& common, const ingest::Draft& draft, const std::string& samples) {
  if (!draft.known_as.empty()) {
    const bool built_in = ingest::SourceLibrary().Names().contains(draft.known_as);
    PrintMessage("note",
                 Printable(fmt::format(
                     "the sample is of the {3}source {0}: `{1} ingest {0} {2}` takes it as it is, and a "
                     "definition can add to that with extends: {0}",
                     draft.known_as, TarnCommand(common), samples, built_in ? "built-in " : "")));
  }
  for (const std::string& note : draft.notes) PrintMessage("note", Printable(note));
  if (const ingest::TrialReport& report = draft.report; report.quarantined > 0) {
    PrintMessage("warning",
                 Printable(fmt::format("{} of the sample would be quarantined, the first on line {}: {}",
                                       Counted(report.quarantined, "record"), report.failures[0].line,
                                       report.failures[0].reason)));
  }
}

void PrintDraft(const CommonArguments& common, const ingest::Draft& draft, const std::string& file,
                const std::string& samples, Output& out) {
  const auto line = [&](const std::string& text) { out.Write(Printable(text) + "\n"); };
  line("Wrote " + file);
  line("  format   " + draft.format);
  line("  time     " + draft.time);
  line(fmt::format("  sample   {} of {} read, into {}", FormatCount(draft.report.mapped),
                   Counted(draft.report.records(), "record"),
                   Counted(std::ssize(draft.report.columns), "column")));
  line("Next:");
  const std::string tarn = TarnCommand(common);
  line(fmt::format("  {} source test {} {}", tarn, draft.name, samples));
  line(fmt::format("  {} ingest {} {}", tarn, draft.name, samples));
  line(fmt::format("  {} sql \"SELECT * FROM logs.{} LIMIT 10\"", tarn, draft.name));
}

}  // namespace

ExitStatus RunSourceNew(const CommonArguments& common, const SourceArguments& arguments, Output& out) {
  const SourceBench bench(common);
  if (!arguments.force && !arguments.print) ingest::RequireFreeName(bench.library, arguments.draft.name);
  const std::vector<ingest::InputFile> files = bench.Find(arguments.samples);
  const ingest::Draft draft =
      ingest::DraftSource(bench.library, arguments.draft, *bench.store,
                          std::ranges::max(files, {}, &ingest::InputFile::size), bench.options);
  std::string samples;
  for (const std::string& path : arguments.samples)
    samples += (samples.empty() ? "" : " ") + (path == "-" ? "FILE" : ShellWord(path));
  std::string file;
  if (!arguments.print)
    file =
        (std::filesystem::path(common.lake) / "sources" / ingest::SaveDraft(bench.library, draft).filename())
            .lexically_normal();

  PrintNotes(common, draft, samples);
  if (!ForPeople(common)) {
    constexpr auto kNumber = query::ValueKind::kNumber;
    PrintRows(ForOneRow(common), out,
              {{.name = "name"},
               {.name = "file"},
               {.name = "format"},
               {.name = "time"},
               {.name = "known_as"},
               {.name = "records", .kind = kNumber},
               {.name = "mapped", .kind = kNumber},
               {.name = "definition"}},
              {{draft.name, file, draft.format, draft.time, draft.known_as,
                std::to_string(draft.report.records()), std::to_string(draft.report.mapped), draft.yaml}});
  } else if (arguments.print) {
    WriteText(draft.yaml, out);
  } else {
    PrintDraft(common, draft, file, samples, out);
  }
  return ExitStatus::kDone;
}

ExitStatus RunSourceShow(const CommonArguments& common, const SourceArguments& arguments, Output& out) {
  const ingest::DefinitionText text =
      ingest::FindDefinitionText(SourceBench(common).library.folder(), arguments.draft.name);
  if (ForPeople(common)) {
    WriteText(text.yaml, out);
  } else {
    PrintRows(
        ForOneRow(common), out, {{.name = "name"}, {.name = "file"}, {.name = "definition"}},
        {{ingest::NormalSourceName(arguments.draft.name), text.folder.empty() ? "" : text.file, text.yaml}});
  }
  return ExitStatus::kDone;
}

ExitStatus RunSources(const CommonArguments& common, Output& out) {
  std::vector<std::vector<std::string>> rows;
  const auto sources = Connect(common)->Sources();
  rows.reserve(sources.size());
  for (const ingest::SourceInfo& source : sources) rows.push_back({source.name, source.description});
  PrintRows(common.format.value_or(Format::kTable), out, {{.name = "name"}, {.name = "description"}}, rows);
  return ExitStatus::kDone;
}

ExitStatus RunSourceList(const CommonArguments& common, const SourceArguments& /*arguments*/, Output& out) {
  // A server does not say where its sources are defined.
  if (common.server) return RunSources(common, out);
  std::vector<std::vector<std::string>> rows;
  for (const auto& [name, description, file] : Connect(common)->Sources())
    rows.push_back({name, file, description});
  PrintRows(common.format.value_or(Format::kTable), out,
            {{.name = "name"}, {.name = "file"}, {.name = "description"}}, rows);
  return ExitStatus::kDone;
}

}  // namespace tarn::cli
