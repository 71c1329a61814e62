#pragma once

#include <arrow/result.h>
#include <arrow/status.h>

#include <string>
#include <string_view>
#include <utility>

#include "base/error.h"

namespace tarn::storage {

/// Turns Arrow's Status into our Error. `doing` reads like "cannot read X".
inline void Check(const arrow::Status& status, std::string_view doing, ErrorCode code = ErrorCode::kStorage) {
  if (!status.ok()) throw Error(code, std::string(doing) + ": " + status.message());
}

template <typename T>
T Check(arrow::Result<T> result, std::string_view doing, ErrorCode code = ErrorCode::kStorage) {
  Check(result.status(), doing, code);
  return std::move(result).ValueUnsafe();
}

}  // namespace tarn::storage
