#pragma once

#include <cstdint>
#include <string>
#include <string_view>

// S3's storage classes, by the names of its API. An empty name is STANDARD.
namespace tarn::storage {

/// The class that `text` names in any letter case. Throws kUsage, naming `property`, for one that is unknown
/// or whose objects cannot be read at once.
std::string ReadStorageClass(std::string_view property, std::string_view text);

/// False where the class bills for a minimum size and duration, and the object is below that size or is
/// metadata, which every query reads and the next commits replace.
bool SuitsClass(std::string_view storage_class, std::string_view location, std::int64_t size);

/// In the order in which S3's lifecycle rules may move objects. False if either is an archive or unknown.
bool IsColder(std::string_view storage_class, std::string_view than);

}  // namespace tarn::storage
