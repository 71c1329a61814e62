#pragma once

#include <string>
#include <string_view>

#include "base/uuid.h"

namespace tarn::storage {

inline std::string_view FileName(std::string_view location) {
  return location.substr(location.rfind('/') + 1);
}

/// What a local file is called until it is whole.
inline std::string UnfinishedName() { return ".tarn-" + NewUuid() + ".tmp"; }

/// Its writer is still at work, or was killed.
inline bool IsUnfinishedFile(std::string_view location) {
  return FileName(location).starts_with(".tarn-") && location.ends_with(".tmp");
}

}  // namespace tarn::storage
