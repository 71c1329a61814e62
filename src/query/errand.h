#pragma once

#include <functional>
#include <string>

#include "query/session.h"

namespace tarn::query {

class StatementRun;

/// Work of Tarn's own that reads tables as a statement does: under the principal's grants and a lease, with
/// each table at one snapshot.
struct Errand {
  SessionOptions session;
  /// For the audit log.
  std::string action;
  std::string text;
  ResultSink* sink = nullptr;
  const CancelToken* cancel = nullptr;
  /// The lake's own routine, for the owner only: it is in no workgroup, and leaves no audit record.
  bool routine = false;
};

Stats RunErrand(Service& service, const Errand& errand, const std::function<void(StatementRun&)>& work);

}  // namespace tarn::query
