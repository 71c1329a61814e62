#pragma once

#include <functional>
#include <utility>

#include "query/result.h"

namespace tarn::query {

/// A sink for a caller that wants only the rows.
class RowVisitor final : public ResultSink {
 public:
  explicit RowVisitor(std::function<void(const Value&)> visit) : visit_(std::move(visit)) {}
  void Begin(const ResultHeader& /*header*/) override {}
  void Row(const Value& row) override { visit_(row); }
  void End() override {}

 private:
  std::function<void(const Value&)> visit_;
};

}  // namespace tarn::query
