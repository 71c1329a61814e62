#include "lake/config.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <fstream>
#include <functional>
#include <set>
#include <vector>

#include "base/text.h"

namespace tarn::lake {
namespace {

constexpr std::size_t kMostThreads = 1024;

/// One key of the file and its value.
class Setting {
 public:
  using Reader = std::function<void(const Setting&)>;

  Setting(std::string file, std::string path, int line, const YAML::Node& value)
      : file_(std::move(file)), path_(std::move(path)), line_(line), value_(value) {}

  [[noreturn]] void Fail(const std::string& problem, const std::string& hint) const {
    throw Error(ErrorCode::kInvalidConfig, fmt::format("{}:{}: {}", file_, line_, problem), Hint{hint});
  }

  /// Never quotes the value, which may be a secret in the wrong place.
  [[noreturn]] void Expected(const std::string& what) const {
    Fail(fmt::format("{} has a wrong value", path_.empty() ? "the file" : path_), "it must be " + what);
  }

  void Section(const std::vector<std::pair<std::string, Reader>>& readers) const {
    if (value_.IsNull()) return;
    std::vector<std::string> keys;
    keys.reserve(readers.size());
    for (const auto& [key, reader] : readers) keys.push_back(key);
    if (!value_.IsMap()) Expected(fmt::format("a section with the keys {}", fmt::join(keys, ", ")));

    std::set<std::string> seen;
    for (const auto& entry : value_) {
      const std::string& key = entry.first.Scalar();
      const Setting child(file_, path_.empty() ? key : path_ + "." + key, entry.first.Mark().line + 1,
                          entry.second);
      const auto known = std::ranges::find(keys, key);
      if (known == keys.end()) {
        child.Fail("unknown key " + child.path_, fmt::format("the keys here are {}", fmt::join(keys, ", ")));
      }
      if (!seen.insert(key).second) child.Fail(child.path_ + " is given twice", "merge the two");
      readers[static_cast<std::size_t>(known - keys.begin())].second(child);
    }
  }

  std::string Text() const {
    if (!value_.IsScalar() || value_.Scalar().empty()) Expected("text");
    return value_.Scalar();
  }

  std::string Choice(const std::vector<std::string>& choices) const {
    std::string choice = ToLower(value_.Scalar());
    if (std::ranges::find(choices, choice) == choices.end())
      Expected(fmt::format("one of {}", fmt::join(choices, ", ")));
    return choice;
  }

  std::size_t Size(std::size_t least) const {
    const std::optional<std::size_t> size = ParseSize(value_.Scalar());
    if (!size || *size < least)
      Expected(fmt::format("a size such as 512MB, and at least {}", FormatSize(least)));
    return *size;
  }

  std::size_t Number(std::size_t least, std::size_t most) const {
    const std::string& text = value_.Scalar();
    std::size_t number = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
    if (error != std::errc() || end != text.data() + text.size() || number < least || number > most) {
      Expected(fmt::format("a whole number from {} to {}", least, most));
    }
    return number;
  }

  double Dollars() const {
    const std::string& text = value_.Scalar();
    double dollars = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), dollars);
    if (error != std::errc() || end != text.data() + text.size() || !std::isfinite(dollars) ||
        std::signbit(dollars))
      Expected("a number of dollars such as 5 or 6.75, and not negative");
    return dollars;
  }

 private:
  std::string file_;
  std::string path_;
  int line_;
  YAML::Node value_;
};

std::string ReadLocation(const Setting& setting) {
  constexpr std::string_view kScheme = "s3://";
  std::string location = setting.Text();
  while (location.ends_with('/')) location.pop_back();
  if (!location.starts_with(kScheme) || location[kScheme.size()] == '/') {
    setting.Expected(
        "s3://BUCKET or s3://BUCKET/PREFIX; leave it out to keep the tables in the lake's folder");
  }
  return location;
}

void ReadS3(const Setting& section, storage::S3Options& s3) {
  section.Section({
      {"endpoint", [&](const Setting& s) { s3.endpoint = s.Text(); }},
      {"region", [&](const Setting& s) { s3.region = s.Text(); }},
      {"path_style", [&](const Setting& s) { s3.path_style = s.Choice({"true", "false"}) == "true"; }},
      {"encryption", [&](const Setting& s) { s3.encryption = s.Choice({"sse-s3", "sse-kms"}); }},
      {"kms_key_id", [&](const Setting& s) { s3.kms_key_id = s.Text(); }},
      {"max_attempts", [&](const Setting& s) { s3.max_attempts = static_cast<int>(s.Number(1, 100)); }},
  });
  if (!s3.kms_key_id.empty() && s3.encryption != "sse-kms") {
    section.Fail("storage.s3.kms_key_id would not be used", "add `encryption: sse-kms` beside it");
  }
}

void ReadStorage(const Setting& section, Config& config) {
  section.Section({
      {"location", [&](const Setting& s) { config.location = ReadLocation(s); }},
      {"s3", [&](const Setting& s) { ReadS3(s, config.s3); }},
  });
}

void ReadIngest(const Setting& section, const std::filesystem::path& folder, ingest::Options& ingest) {
  section.Section({
      {"memory", [&](const Setting& s) { ingest.memory = s.Size(kMiB); }},
      {"threads", [&](const Setting& s) { ingest.threads = s.Number(0, kMostThreads); }},
      {"commit_every", [&](const Setting& s) { ingest.commit_every = s.Size(1); }},
      {"scratch_folder", [&](const Setting& s) { ingest.scratch_folder = folder / s.Text(); }},
  });
}

void ReadTables(const Setting& section, ingest::TableOptions& tables) {
  section.Section({
      {"partition", [&](const Setting& s) { tables.daily_partitions = s.Choice({"hour", "day"}) == "day"; }},
      {"target_file_size", [&](const Setting& s) { tables.target_file_size = s.Size(kKiB); }},
      {"compression",
       [&](const Setting& s) { tables.compression = s.Choice({"zstd", "snappy", "gzip", "none"}); }},
  });
}

void ReadLimits(const Setting& section, Limits& limits) {
  section.Section({
      {"record_size", [&](const Setting& s) { limits.record_size = s.Size(1); }},
      {"json_depth", [&](const Setting& s) { limits.json_depth = s.Number(1, 4096); }},
      {"sql_size", [&](const Setting& s) { limits.sql_size = s.Size(1); }},
  });
}

void ReadQuery(const Setting& section, query::Options& query) {
  section.Section({
      {"memory", [&](const Setting& s) { query.memory = s.Size(kMiB); }},
      {"threads", [&](const Setting& s) { query.threads = s.Number(0, kMostThreads); }},
      {"price_per_terabyte", [&](const Setting& s) { query.price_per_terabyte = s.Dollars(); }},
  });
}

YAML::Node ReadYaml(const std::filesystem::path& file) {
  std::error_code error;
  if (std::filesystem::status(file, error).type() == std::filesystem::file_type::not_found) return {};
  std::ifstream stream(file);
  if (!stream || std::filesystem::is_directory(file, error)) {
    throw Error(ErrorCode::kInvalidConfig, "cannot read " + file.string(), Hint{"check its permissions"});
  }
  try {
    const std::vector<YAML::Node> documents = YAML::LoadAll(stream);
    if (documents.size() > 1) throw YAML::Exception(documents[1].Mark(), "a second document, after ---");
    return documents.empty() ? YAML::Node() : documents[0];
  } catch (const YAML::Exception& exception) {
    throw Error(
        ErrorCode::kInvalidConfig,
        fmt::format("{}:{}: not valid YAML: {}", file.string(), exception.mark.line + 1, exception.msg),
        Hint{"indent with spaces, and put a space after each colon"});
  }
}

}  // namespace

Config LoadConfig(const std::filesystem::path& folder) {
  const std::filesystem::path file = folder / "tarn.yml";
  Config config;
  config.ingest.scratch_folder = config.query.scratch_folder = folder / "tmp";
  const YAML::Node root = ReadYaml(file);
  if (root.IsNull()) return config;
  Setting(file, "", root.Mark().line + 1, root)
      .Section({
          {"storage", [&](const Setting& s) { ReadStorage(s, config); }},
          {"ingest", [&](const Setting& s) { ReadIngest(s, folder, config.ingest); }},
          {"tables", [&](const Setting& s) { ReadTables(s, config.ingest.tables); }},
          {"limits", [&](const Setting& s) { ReadLimits(s, config.ingest.limits); }},
          {"query", [&](const Setting& s) { ReadQuery(s, config.query); }},
      });
  config.query.limits = config.ingest.limits;
  return config;
}

std::string ConfigTemplate() {
  return R"(## This lake's settings. To change one, remove the # before it and before its section.
## The values are the defaults, except where marked as an example.

#storage:
#  location: s3://bucket/prefix       # Example. Where new tables go; without it, warehouse/ here.
#  s3:                                # Credentials come from the standard AWS chain.
#    endpoint: http://127.0.0.1:9000  # Example. For a store other than AWS.
#    region: us-east-1                # Example.
#    path_style: true                 # By default, true with an endpoint.
#    encryption: sse-kms              # Example. Or sse-s3.
#    kms_key_id: alias/lake           # Example.
#    max_attempts: 5

#ingest:
#  memory: 1GB
#  threads: 0                         # 0 is one a core.
#  commit_every: 16GB                 # Of logs, after decompression.
#  scratch_folder: tmp

#tables:                              # For tables that do not exist yet.
#  partition: hour                    # Or day.
#  target_file_size: 128MB
#  compression: zstd                  # Or snappy, gzip, none.

#limits:
#  record_size: 16MB
#  json_depth: 256
#  sql_size: 1MB

#query:
#  memory: 4GB                        # Example. Without it, 80% of the machine's.
#  threads: 0
#  price_per_terabyte: 5              # In dollars, for the cost that statistics show.
)";
}

}  // namespace tarn::lake
