#include "lake/guarded_ingest.h"

#include "ingest/family/family.h"
#include "ingest/uploads.h"
#include "lake/rights.h"
#include "lake/state.h"

namespace tarn::lake {

ingest::Summary GuardedIngest(policy::Guard& guard, Lake::State& state, const ingest::Request& request,
                              const ingest::SourceDefinition& source,
                              const std::vector<ingest::InputFile>& files) {
  for (const std::string& table : ingest::TablesOf(source)) guard.activity().NoteTable("logs." + table);
  if (!guard.is_owner()) RequireRightToIngest(guard, state.Require(), source.name, request.paths);
  state.RecordStart(guard);
  ingest::Summary summary =
      IngestWithUploads(state.FindOrCreate(), state.config.ingest, request, source, files);
  guard.activity().event().row_count = summary.stored;
  return summary;
}

}  // namespace tarn::lake
