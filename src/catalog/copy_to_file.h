#pragma once

#include <filesystem>

#include "catalog/catalog.h"

namespace tarn::catalog {

/// Writes all that a catalog of either kind holds at one moment into a new SQLite catalog. Others may go on
/// changing it.
void CopyToFile(Catalog& catalog, const std::filesystem::path& file);

}  // namespace tarn::catalog
