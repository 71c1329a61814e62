#pragma once

#include <nlohmann/json.hpp>
#include <string_view>

#include "base/error.h"

namespace tarn::iceberg {

using Json = nlohmann::json;

/// Parses stored JSON, and refuses nesting that would overflow the stack of code that walks it.
/// Throws kCorrupt. For this library's .cpp files only.
inline Json ParseJson(std::string_view text) {
  constexpr int kMaxDepth = 1000;
  Json json = Json::parse(text, nullptr, /*allow_exceptions=*/false);
  if (json.is_discarded()) throw Error(ErrorCode::kCorrupt, "it holds invalid JSON");
  const auto check = [](const auto& self, const Json& value, int depth) -> void {
    if (!value.is_structured()) return;
    if (depth == kMaxDepth) throw Error(ErrorCode::kCorrupt, "its JSON is nested too deeply");
    for (const Json& child : value) self(self, child, depth + 1);
  };
  check(check, json, 0);
  return json;
}

}  // namespace tarn::iceberg
