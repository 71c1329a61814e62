#pragma once

#include "catalog/catalog.h"
#include "engine/metadata_tables.h"

namespace tarn::query {

/// "t$arrivals", the one metadata table that comes from the catalog. Must not outlive it.
engine::MetadataTable ArrivalsTable(catalog::Catalog& catalog);

}  // namespace tarn::query
