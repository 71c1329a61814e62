#pragma once

#include <memory>

#include "upkeep/erase/store.h"

namespace tarn::upkeep {

/// The indicator indexes of the erasure's holders, which must forget the files that were replaced. It comes
/// after every store that replaces files.
std::unique_ptr<ErasableStore> IndexStore(Erasure& erasure);

}  // namespace tarn::upkeep
