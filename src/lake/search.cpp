#include "query/search/search.h"

#include "lake/state.h"

namespace tarn {

query::Stats Lake::Search(const query::SearchRequest& request, query::ResultSink& sink) {
  return query::Search(state_->Queries(), principal_, request, sink);
}

}  // namespace tarn
