#pragma once

#include <functional>

#include "query/result.h"
#include "query/search/indicator_list.h"
#include "query/search/scan.h"

namespace tarn::query::search {

/// One of SearchRequest::View. It reads table after table, and then gives its result.
class View {
 public:
  virtual ~View() = default;
  /// `scan` lives as long as the view.
  virtual void Read(StatementContext& context, Scan& scan) = 0;
  /// Returns how many rows.
  virtual std::int64_t Write(ResultSink& sink) = 0;
};

/// Must not outlive its arguments.
std::unique_ptr<View> NewView(StatementContext& context, const SearchRequest& request,
                              const IndicatorList& list);

}  // namespace tarn::query::search
