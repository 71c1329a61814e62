#include "query/errand.h"

#include "query/statement_run.h"

namespace tarn::query {

Stats RunErrand(Service& service, const Errand& errand, const std::function<void(StatementRun&)>& work) {
  if (errand.routine && !errand.session.principal.empty())
    throw Error(ErrorCode::kInternal, "a principal's work must be audited");
  SessionState session(service, errand.session);
  Destination destination{.sink = errand.sink, .cancel = errand.cancel, .audited = !errand.routine};
  {
    StatementRun run(session, destination, errand.text);
    run.Audited(errand.action, !errand.routine, [&] { work(run); });
  }
  return destination.stats;
}

}  // namespace tarn::query
