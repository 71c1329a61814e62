#pragma once

#include <memory>

#include "query/service.h"
#include "upkeep/erase/store.h"

namespace tarn::query {

/// The materialised views that read the erasure's tables, also through other views. Their rows need not have
/// the condition's columns, so each is refreshed in full and loses its history.
std::unique_ptr<upkeep::ErasableStore> DerivedViewStore(upkeep::Erasure& erasure, Service& service);

/// The materialised views whose rows may come from the erased ones.
std::vector<catalog::TableRecord> DerivedViewsOf(const upkeep::Erasure& erasure);

}  // namespace tarn::query
