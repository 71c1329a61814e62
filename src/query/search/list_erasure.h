#pragma once

#include <memory>

#include "upkeep/erase/store.h"

namespace tarn::query::search {

/// The entries of saved lists that have one of the condition's values. Must not outlive the erasure.
std::unique_ptr<upkeep::ErasableStore> SavedListStore(upkeep::Erasure& erasure);

}  // namespace tarn::query::search
