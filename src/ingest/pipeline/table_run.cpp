#include "ingest/pipeline/table_run.h"

#include <algorithm>

#include "base/cores.h"
#include "base/error.h"
#include "catalog/raw_zone.h"
#include "ingest/dedupe/dedupe_spec.h"
#include "ingest/definition/keep_spec.h"
#include "ingest/pipeline/index_settings.h"
#include "ingest/pipeline/keep_warnings.h"
#include "ingest/pipeline/round.h"
#include "ingest/push/raw_zone.h"
#include "ingest/summary.h"

namespace tarn::ingest {
namespace {

constexpr int kMostRedos = 100;

/// The rest of the memory is for the program itself, Parquet's encoders and the largest records.
Budget Share(const Options& options, bool keeps_more) {
  const std::size_t wanted = options.threads == 0 ? UsableCores() : options.threads;
  const std::size_t threads = std::clamp<std::size_t>(options.memory / (64 * kMiB), 1, wanted);
  // An archive's pieces and trails, and the keys of duplicates, get half.
  const std::size_t memory = options.memory / (keeps_more ? 2 : 1);
  const std::size_t row_group = std::min(memory / 4 / threads, 64 * kMiB);
  return {.threads = threads,
          .shuffle = memory / 8,
          .row_group = row_group,
          .chunk = std::clamp(row_group / 4, 16 * kKiB, 4 * kMiB)};
}

Progress Sum(Progress earlier, const Progress& round) {
  earlier.files_done += round.files_done;
  earlier.bytes_done += round.bytes_done;
  earlier.records_read += round.records_read;
  earlier.records_written += round.records_written;
  return earlier;
}

void RunRounds(const Job& job, Summary& summary) {
  Progress done{.files_total = std::ssize(job.inputs)};
  for (const InputFile& input : job.inputs) done.bytes_total += input.size;
  const auto report = [&](const Progress& round) {
    if (job.request.on_progress) job.request.on_progress(Sum(done, round));
  };
  Damage damage;
  int redos = 0;
  for (std::size_t next = 0; next < job.inputs.size();) {
    Round round(job, next, damage);
    if (round.Run(report)) {
      next = round.next_input();
      done = Sum(done, round.progress());
      AddSummary(round.summary(), summary);
      redos = 0;
    } else if (++redos == kMostRedos) {
      throw Error(ErrorCode::kCommitConflict, "inputs kept failing or being taken by other processes",
                  Hint{"run it again"});
    }
  }
  report({});
  for (const auto& [input, cause] : damage.failures)
    summary.failures.push_back({job.inputs[input].location, cause});
}

}  // namespace

Summary FillTable(const catalog::Warehouse& warehouse, const Options& options, const Request& request,
                  const SourceDefinition& source, const std::vector<InputFile>& files, MemberShare* share) {
  const Mapper mapper(source, Mapper::Scope::kAll);
  Layouts layouts(source.format, mapper.fields());
  const LayoutId first_layout = request.fields.empty() ? kDefaultLayout : layouts.Declare(request.fields);
  std::vector<std::string> dedupe_key = DedupeKey(source, mapper, request.dedupe);
  if (request.archive) RefuseClearCopy(source, "--archive");
  const IndexSettings index(SourceLibrary(warehouse.sources_folder()), source);
  const TargetTable table = index.Apply(warehouse, OpenLogTable(warehouse, source, mapper, options.tables));
  const TargetTable quarantine = OpenQuarantineTable(warehouse, options.tables);

  // Without a server, nothing else takes what a killed run left. A watch, which has no paths, runs in one.
  const bool archives = request.archive || source.archive;
  if (archives && !request.paths.empty())
    SweepRawZone(warehouse, catalog::RawZoneOf(warehouse), source.name,
                 {.since = 0, .cancel = request.cancel});

  Summary summary{.table = table.name.ToString()};
  Job job{warehouse,    options, request, source,     layouts,
          first_layout, files,   table,   quarantine, Share(options, archives || !dedupe_key.empty())};
  job.share = share;
  job.dedupe_key = std::move(dedupe_key);
  RunRounds(job, summary);
  WarnOfClearValues(source, summary);
  return summary;
}

}  // namespace tarn::ingest
