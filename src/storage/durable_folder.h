#pragma once

#include <filesystem>

namespace tarn::storage {

/// Creates the folder unless it is there, and makes it, those above it and its entries survive a power cut.
void SyncFolder(const std::filesystem::path& folder);

/// Makes every removal below the folder, by any process, survive a power cut. It need not exist.
void SyncFoldersBelow(const std::filesystem::path& folder);

}  // namespace tarn::storage
