#pragma once

#include <filesystem>
#include <memory>

namespace tarn::detect {
struct DeliveryOptions;
}

namespace tarn::lake {

class Setting;

std::shared_ptr<const detect::DeliveryOptions> ReadDelivery(const Setting& section,
                                                            const std::filesystem::path& folder);

}  // namespace tarn::lake
