#pragma once

#include <string>

#include "catalog/catalog.h"

namespace tarn::query {

/// The statement that creates the table as it now is. It holds no password.
std::string ShowCreateFederatedTable(const catalog::TableRecord& table);

}  // namespace tarn::query
