#include "lake/preview.h"

#include "lake/state.h"

namespace tarn::lake {

ingest::TrialReport PreviewSource(const Lake& lake, const std::string& source, const std::string& sample,
                                  const CancelToken* cancel) {
  ingest::TrialReport report;
  lake.state().Act(lake.principal(), "preview source", source.substr(0, 255), [&](policy::Guard& guard) {
    const ingest::SourceLibrary library =
        guard.IsAdministrator() ? lake.state().config.sources : ingest::SourceLibrary();
    ingest::Trial trial(library, source,
                        {.most_rows = 20,
                         .most_records = 1000,
                         .limits = lake.state().config.ingest.limits,
                         .cancel = cancel});
    trial.AddText("sample", sample);
    report = trial.report();
  });
  return report;
}

}  // namespace tarn::lake
