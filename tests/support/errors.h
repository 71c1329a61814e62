#pragma once

#include <gmock/gmock.h>

#include <string>

#include "base/error.h"

namespace tarn::testing {

/// Matches a callable that throws an Error of `code` whose message contains `text`.
inline auto Fails(ErrorCode code, const std::string& text = "") {
  return ::testing::Throws<Error>(
      ::testing::AllOf(::testing::Property(&Error::code, code),
                       ::testing::Property(&Error::what, ::testing::HasSubstr(text))));
}

}  // namespace tarn::testing
