#pragma once

#include <string>

namespace tarn::detect {

/// In lower case. What a rule leaves out is empty.
struct LogSource {
  std::string product;
  std::string category;
  std::string service;
};

}  // namespace tarn::detect
