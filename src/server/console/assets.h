#pragma once

#include <span>
#include <string_view>

namespace tarn::server {

struct Asset {
  /// Such as "index.html" or "assets/index-3f2a.js".
  std::string_view path;
  std::string_view bytes;
};

/// Defined in the file that the build of web/ writes.
std::span<const Asset> ConsoleAssets();

}  // namespace tarn::server
