#pragma once

#include <memory>

#include "query/service.h"
#include "upkeep/erase/row_survey.h"

namespace tarn::query {

/// The matches that were made from erased rows or have the condition's values, what alerts copied from them,
/// and the comments and suppressions that have the values. It must be surveyed after the tables.
class AlertStore : public upkeep::ErasableStore {
 public:
  /// Makes a table's finder tell this store of its rows. Their matches go before they do, since afterwards
  /// nothing would lead to them.
  virtual std::unique_ptr<upkeep::RowFinder> Watch(std::unique_ptr<upkeep::RowFinder> finder) = 0;
};

/// Must not outlive its arguments.
std::unique_ptr<AlertStore> NewAlertStore(upkeep::Erasure& erasure, Service& service);

}  // namespace tarn::query
