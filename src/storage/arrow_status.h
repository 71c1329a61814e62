#pragma once

#include <arrow/result.h>
#include <arrow/status.h>

#include <string>
#include <string_view>
#include <utility>

#include "base/error.h"

namespace tarn::storage {

/// Carries one of our errors through Arrow, so that its code and hint survive.
struct ErrorDetail final : arrow::StatusDetail {
  explicit ErrorDetail(Error cause) : error(std::move(cause)) {}
  const char* type_id() const override { return "tarn::Error"; }
  std::string ToString() const override { return std::string(ErrorCodeName(error.code())); }

  Error error;
};

/// Turns Arrow's Status into our Error. `doing` reads like "cannot read X".
inline void Check(const arrow::Status& status, std::string_view doing, ErrorCode code = ErrorCode::kStorage) {
  if (status.ok()) return;
  if (const auto* ours = dynamic_cast<const ErrorDetail*>(status.detail().get())) throw Error(ours->error);
  throw Error(code, std::string(doing) + ": " + status.message());
}

template <typename T>
T Check(arrow::Result<T> result, std::string_view doing, ErrorCode code = ErrorCode::kStorage) {
  Check(result.status(), doing, code);
  return std::move(result).ValueUnsafe();
}

}  // namespace tarn::storage
