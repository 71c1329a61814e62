#include "lake/settings/alerts.h"

#include <array>

#include "detect/alerts/alert_spec.h"
#include "detect/delivery/destination.h"
#include "lake/setting.h"
#include "storage/sns_topic.h"

namespace tarn::lake {
namespace {

namespace fs = std::filesystem;

using detect::Destination;
using detect::Secret;
using Readers = std::vector<std::pair<std::string, Setting::Reader>>;

constexpr std::size_t kLongestName = 64;
constexpr std::chrono::hours kLongestFirstRetry{1};

bool IsWord(const std::string& text, std::string_view punctuation) {
  return !text.empty() && std::ranges::all_of(text, [&](unsigned char c) {
    return (c < 0x80 && std::isalnum(c) != 0) ||
           punctuation.find(static_cast<char>(c)) != std::string_view::npos;
  });
}

/// The keys PREFIXvariable and PREFIXfile.
void AddSecret(Readers& readers, const std::string& prefix, const fs::path& folder, Secret& secret) {
  const auto require_first = [&secret](const Setting& s) {
    if (!secret.empty()) s.Fail("this value is given in two ways", "keep one");
  };
  readers.emplace_back(prefix + "variable", [&secret, require_first](const Setting& s) {
    require_first(s);
    secret.variable = s.Text();
    // Errors name the variable, so it must not be the secret itself.
    if (!IsWord(secret.variable, "_")) s.Expected("the name of an environment variable");
  });
  readers.emplace_back(prefix + "file", [&secret, &folder, require_first](const Setting& s) {
    require_first(s);
    if (s.Text().find("://") != std::string::npos) s.Expected("the path of a file");
    secret.file = folder / s.Text();
  });
}

Secret ReadHeader(const std::string& name, const Setting& value, const fs::path& folder) {
  constexpr std::array kOwn = {"host", "content-length", "transfer-encoding", "idempotency-key",
                               "x-tarn-signature"};
  if (!IsWord(name, "-_") || std::ranges::count(kOwn, name) > 0)
    value.Fail("a webhook cannot be given this header",
               "a name has letters, digits and -, and is none of Tarn's");
  Secret secret;
  if (value.Has("variable") || value.Has("file")) {
    Readers readers;
    AddSecret(readers, "", folder, secret);
    value.Section(readers);
  } else if (name == "authorization") {
    value.Fail("tarn.yml holds no secrets", "give the header as {variable: NAME} or {file: PATH}");
  } else {
    secret.text = value.Text();
  }
  return secret;
}

void AddHttpKeys(Readers& readers, const Setting& section, const fs::path& folder, Destination& into) {
  const bool is_webhook = into.type == Destination::Type::kWebhook;
  if (section.Has("secret") || (!is_webhook && section.Has("url"))) {
    section.Fail("tarn.yml holds no secrets",
                 is_webhook ? "use secret_variable or secret_file" : "use url_variable or url_file");
  }
  AddSecret(readers, "url_", folder, into.url);
  readers.emplace_back("timeout", [&](const Setting& s) {
    into.timeout = std::chrono::ceil<std::chrono::seconds>(s.Duration());
  });
  readers.emplace_back("trusted_certificates",
                       [&](const Setting& s) { into.trusted_certificates = folder / s.Text(); });
  if (!is_webhook) return;
  readers.emplace_back("url", [&](const Setting& s) {
    if (!into.url.empty()) s.Fail("this value is given in two ways", "keep one");
    s.Url();
    into.url.text = s.Text();  // Its last slash counts.
  });
  AddSecret(readers, "secret_", folder, into.signing_key);
  readers.emplace_back("headers", [&](const Setting& s) {
    s.Entries([&](const std::string& name, const Setting& value) {
      into.headers[name] = ReadHeader(name, value, folder);
    });
  });
}

std::vector<std::string> ReadPatterns(const Setting& list) {
  std::vector<std::string> patterns;
  list.Items([&](const Setting& item) { patterns.push_back(item.Text()); });
  return patterns;
}

Destination ReadDestination(const std::string& name, const Setting& section, const fs::path& folder) {
  if (!IsWord(name, "-_") || name.size() > kLongestName)
    section.Fail("a destination cannot have this name", "use up to 64 letters, digits, - and _");
  Destination destination{.name = name};
  const auto read_level = [&](const Setting& s) {
    const std::optional<detect::Level> level = detect::FindLevel(s.Text());
    if (!level) s.Expected("one of informational, low, medium, high, critical");
    destination.least_level = *level;
  };
  const auto read_first_retry = [&](const Setting& s) {
    destination.first_retry = s.Duration();
    if (destination.first_retry > kLongestFirstRetry) s.Expected("at most 1h");
  };
  Readers readers = {
      {"type", [](const Setting&) {}},
      {"min_level", read_level},
      {"rules", [&](const Setting& s) { destination.rules = ReadPatterns(s); }},
      {"tags", [&](const Setting& s) { destination.tags = ReadPatterns(s); }},
      {"as", [&](const Setting& s) { destination.principal = ToLower(s.Text()); }},
      {"first_retry", read_first_retry},
      {"retry_for", [&](const Setting& s) { destination.retry_for = s.Duration(); }},
  };
  const std::string type = section.Peek("type");
  if (type == "sns") {
    destination.type = Destination::Type::kSns;
    readers.emplace_back("topic", [&](const Setting& s) {
      destination.topic = s.Text();
      if (!storage::RegionOfTopic(destination.topic))
        s.Expected("an ARN such as arn:aws:sns:REGION:ACCOUNT:TOPIC");
    });
    readers.emplace_back("endpoint", [&](const Setting& s) { destination.endpoint = s.Url(); });
  } else if (type == "webhook" || type == "slack") {
    destination.type = type == "slack" ? Destination::Type::kSlack : Destination::Type::kWebhook;
    AddHttpKeys(readers, section, folder, destination);
  } else {
    section.Expected("a section with `type: webhook`, `type: slack` or `type: sns`");
  }
  section.Section(readers);
  if (destination.url.empty() && destination.topic.empty()) {
    section.Fail("the destination " + name + " has no address",
                 type == "sns" ? "add `topic: ARN`" : "add `url_variable: NAME` or `url_file: PATH`");
  }
  return destination;
}

}  // namespace

std::shared_ptr<const detect::DeliveryOptions> ReadDelivery(const Setting& section, const fs::path& folder) {
  auto options = std::make_shared<detect::DeliveryOptions>();
  const auto add = [&](const std::string& name, const Setting& entry) {
    options->destinations.push_back(ReadDestination(name, entry, folder));
  };
  section.Section({{"destinations", [&](const Setting& s) { s.Entries(add); }}});
  return options;
}

}  // namespace tarn::lake
