#include "upkeep/tiering.h"

namespace tarn::upkeep {

TieringReport MoveToColdStorage(const catalog::Warehouse&, const catalog::TableName&, Micros,
                                const CancelToken*) {
  return {};
}

}  // namespace tarn::upkeep
