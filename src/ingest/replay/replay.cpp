#include "ingest/replay/replay.h"

#include <fmt/format.h>

#include <chrono>
#include <thread>

#include "base/error.h"
#include "ingest/dedupe/dedupe_spec.h"
#include "ingest/definition/source_library.h"
#include "ingest/family/family.h"
#include "ingest/replay/passes.h"
#include "ingest/summary.h"

namespace tarn::ingest {
namespace {

constexpr std::size_t kDateSize = 10;

/// Only spares work: it is each commit's checks that keep two replays from doubling an event.
std::unique_ptr<catalog::Lease> WaitForTurn(const Replayer& replayer) {
  while (!replayer.request.dry_run) {
    if (auto turn = replayer.warehouse.catalog().leases().TakePlace("replay " + replayer.source.name, 1))
      return turn;
    replayer.CheckCancelled();
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
  }
  return nullptr;
}

Summary ReplayTable(const catalog::Warehouse& warehouse, const Options& options, const ReplayRequest& request,
                    const SourceDefinition& source) {
  Replayer replayer{warehouse, options, request, source};
  // What would stop an ingest stops this too, before anything is written.
  DedupeKey(source, replayer.columns, request.dedupe);
  replayer.summary.table =
      ForeseeLogTable(warehouse, source, replayer.columns, options.tables).name.ToString();
  const std::unique_ptr<catalog::Lease> turn = WaitForTurn(replayer);
  if (request.raw) ReplayRawZone(replayer);
  ReplayQuarantine(replayer, /*only_archived=*/request.raw && !request.quarantine);
  return std::move(replayer.summary);
}

}  // namespace

Micros ReadRangeEnd(const std::string& text, const std::string& what) {
  const bool date = text.size() == kDateSize && text[4] == '-';
  if (const std::optional<ParsedTime> time = ParseTime(date ? text + "T00:00:00Z" : text))
    return time->micros;
  throw Error(ErrorCode::kUsage, fmt::format("{} is not a time", what),
              Hint{"write it year first, as 2026-01-31 or 2026-01-31T09:00:00Z"});
}

Summary Replay(const catalog::Warehouse& warehouse, const Options& options, const ReplayRequest& request,
               const SourceDefinition& source) {
  if (request.since && request.until && *request.since >= *request.until)
    throw Error(ErrorCode::kUsage, "the range is empty: its end must come after its start");
  if (source.tables == nullptr) return ReplayTable(warehouse, options, request, source);
  Summary summary;
  for (const std::string& member : TablesOf(source)) {
    const SourceDefinition definition = SourceLibrary(warehouse.sources_folder()).Load(member);
    AddMemberSummary(ReplayTable(warehouse, options, request, definition), summary);
  }
  return summary;
}

}  // namespace tarn::ingest
