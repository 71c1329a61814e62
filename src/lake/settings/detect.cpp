#include "lake/settings/detect.h"

#include "detect/options.h"
#include "lake/setting.h"

namespace tarn::lake {

std::shared_ptr<const detect::Options> DefaultDetect(const std::filesystem::path& folder) {
  return std::make_shared<detect::Options>(detect::Options{.rules = {folder / "rules"}});
}

std::shared_ptr<const detect::Options> ReadDetect(const Setting& section,
                                                  const std::filesystem::path& folder) {
  detect::Options options = *DefaultDetect(folder);
  const auto read_rules = [&](const Setting& paths) {
    options.rules.clear();
    paths.Items([&](const Setting& path) { options.rules.push_back(folder / path.Text()); });
  };
  const auto add_placeholder = [&](const std::string& name, const Setting& values) {
    std::vector<std::string>& list = options.placeholders[name];
    values.Items([&](const Setting& value) { list.push_back(value.Text()); });
  };
  section.Section({
      {"rules", read_rules},
      {"placeholders", [&](const Setting& s) { s.Entries(add_placeholder); }},
  });
  return std::make_shared<detect::Options>(std::move(options));
}

}  // namespace tarn::lake
