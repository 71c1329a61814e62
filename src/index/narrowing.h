#pragma once

#include <set>

#include "index/lookup.h"

namespace tarn::index {

struct Narrowing {
  std::int64_t bytes_read = 0;
  /// Fields in which no file that is left has any of the values that the probe wants there, so that a scan
  /// need not read them. Of use only if the probe has no kAnd.
  std::set<int> idle_fields;
};

/// SkipFiles(), which also tells what it learnt of the columns.
Narrowing Narrow(storage::ObjectStore& store, const iceberg::TableMetadata& table, const Probe& probe,
                 std::vector<iceberg::ScanTask>& tasks);

}  // namespace tarn::index
