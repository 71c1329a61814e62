#pragma once

#include "ingest/options.h"

namespace tarn::cli {

/// One line on standard error, if that is a terminal. It is gone when the object is.
class ProgressBar {
 public:
  ProgressBar() = default;
  ~ProgressBar();
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;

  void Show(const ingest::Progress& progress);

 private:
  bool shown_ = false;
};

}  // namespace tarn::cli
