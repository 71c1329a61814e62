#pragma once

#include <cerrno>
#include <string>
#include <string_view>
#include <system_error>

#include "base/error.h"

namespace tarn::storage {

/// The Error for a failed system call: "cannot ACTION 'PATH': REASON".
inline Error SystemError(std::string_view action, std::string_view path, int number = errno) {
  ErrorCode code = ErrorCode::kStorage;
  if (number == ENOENT) code = ErrorCode::kNotFound;
  if (number == EACCES || number == EPERM) code = ErrorCode::kPermissionDenied;
  return {code, "cannot " + std::string(action) + " '" + std::string(path) +
                    "': " + std::generic_category().message(number)};
}

}  // namespace tarn::storage
