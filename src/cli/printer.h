#pragma once

#include "cli/terminal.h"
#include "query/result.h"

namespace tarn::cli {

/// Prints results in one format. Notices go to standard error, whatever the format.
class Printer : public query::ResultSink {
 public:
  void Notify(const query::Notice& notice) override {
    PrintMessage(notice.warning ? "warning" : "done", notice.message);
  }
};

}  // namespace tarn::cli
