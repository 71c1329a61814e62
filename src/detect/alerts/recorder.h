#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "catalog/ledger.h"
#include "detect/match.h"

namespace tarn::query {
class StatementContext;
}
namespace tarn::catalog {
class Warehouse;
}

namespace tarn::detect {

/// Of system.alerts, which it creates if need be. Cursors and the outbox are checkpoints of that table.
std::string AlertsTableUuid(const catalog::Warehouse& warehouse);

/// One that people are to be told of.
struct NewAlert {
  std::string id;
  RulePtr rule;
};

/// Turns one pass's matches into new and grown alerts. Its memory does not grow with the matches.
class AlertRecorder {
 public:
  /// `context` is the owner's.
  explicit AlertRecorder(query::StatementContext& context);
  ~AlertRecorder();
  AlertRecorder(const AlertRecorder&) = delete;
  AlertRecorder& operator=(const AlertRecorder&) = delete;

  /// It leaves the context's connection alone, so it may be called during a query.
  void Add(Match match);

  using Checkpoints = std::function<std::vector<catalog::Checkpoint>(const std::vector<NewAlert>&)>;
  /// Stores the alerts and the checkpoints in one transaction, also if there was no match. False, with
  /// nothing stored, if another process has moved one of the checkpoints or changed one of the alerts.
  [[nodiscard]] bool Commit(const Checkpoints& checkpoints);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace tarn::detect
