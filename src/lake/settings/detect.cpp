#include "lake/settings/detect.h"

#include "detect/alerts/alert_spec.h"
#include "detect/options.h"
#include "ingest/definition/source_name.h"
#include "lake/setting.h"

namespace tarn::lake {
namespace {

Micros TimeOf(const Setting& setting) { return setting.Duration().count() * kMicrosPerMilli; }

Micros ReadSilenceLimit(const Setting& setting) {
  const std::string text = ToLower(setting.Text());
  if (text == "off" || text == "false" || text == "never") return 0;
  const auto limit = ParseDuration(text);
  if (!limit || *limit < std::chrono::seconds(1)) setting.Expected("off, or a time such as 30min, 2h or 1d");
  return limit->count() * kMicrosPerMilli;
}

void ReadSilence(const Setting& section, detect::SilenceOptions& silence) {
  const auto read_level = [&](const Setting& level) {
    silence.level = *detect::FindLevel(level.Choice({"informational", "low", "medium", "high", "critical"}));
  };
  const auto add_source = [&](const std::string& name, const Setting& limit) {
    silence.sources[ingest::NormalSourceName(name)] = ReadSilenceLimit(limit);
  };
  section.Section({
      {"after", [&](const Setting& s) { silence.after = ReadSilenceLimit(s); }},
      {"sources", [&](const Setting& s) { s.Entries(add_source); }},
      {"level", read_level},
  });
}

}  // namespace

std::shared_ptr<const detect::Options> DefaultDetect(const std::filesystem::path& folder) {
  return std::make_shared<detect::Options>(detect::Options{.rules = {folder / "rules"}});
}

std::shared_ptr<const detect::Options> ReadDetect(const Setting& section,
                                                  const std::filesystem::path& folder) {
  detect::Options options = *DefaultDetect(folder);
  const auto read_rules = [&](const Setting& paths) {
    options.rules.clear();
    options.rules_named = true;
    paths.Items([&](const Setting& path) { options.rules.push_back(folder / path.Text()); });
  };
  const auto add_placeholder = [&](const std::string& name, const Setting& values) {
    std::vector<std::string>& list = options.placeholders[name];
    values.Items([&](const Setting& value) { list.push_back(value.Text()); });
  };
  section.Section({
      {"rules", read_rules},
      {"placeholders", [&](const Setting& s) { s.Entries(add_placeholder); }},
      {"silence", [&](const Setting& s) { ReadSilence(s, options.silence); }},
      {"batch_rows",
       [&](const Setting& s) { options.batch_rows = static_cast<std::int64_t>(s.Number(1, 1'000'000'000)); }},
      {"pass_timeout", [&](const Setting& s) { options.pass_timeout = TimeOf(s); }},
      {"correlation_memory", [&](const Setting& s) { options.correlation_memory = s.Size(16 * kKiB); }},
      {"keep_history", [&](const Setting& s) { options.keep_history = TimeOf(s); }},
      {"keep_evidence", [&](const Setting& s) { options.keep_evidence = TimeOf(s); }},
  });
  return std::make_shared<detect::Options>(std::move(options));
}

}  // namespace tarn::lake
