#pragma once

#include "upkeep/erase/store.h"

namespace tarn::upkeep {

/// False if some lease that is held now outlasts the request's patience. The caller holds none.
bool WaitForOthers(const Erasure& erasure);

/// Takes the stores through each step in their order, or only through the survey for a preview. Starts
/// `activity` before the first change. Throws kCommitConflict while another erasure is running.
ErasureReceipt RunErasure(Erasure& erasure, const ErasableStores& stores);

}  // namespace tarn::upkeep
