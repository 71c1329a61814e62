#pragma once

#include <filesystem>
#include <memory>

namespace tarn::detect {
struct Options;
}

namespace tarn::lake {

class Setting;

std::shared_ptr<const detect::Options> DefaultDetect(const std::filesystem::path& folder);
std::shared_ptr<const detect::Options> ReadDetect(const Setting& section,
                                                  const std::filesystem::path& folder);

}  // namespace tarn::lake
