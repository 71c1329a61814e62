#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "detect/rule.h"

namespace tarn::detect {

/// A value of tarn.yml that may be kept elsewhere. At most one member is set.
struct Secret {
  std::string text;
  std::string variable;
  std::filesystem::path file;

  bool empty() const { return text.empty() && !hidden(); }
  bool hidden() const { return !variable.empty() || !file.empty(); }
  /// Anew each time, without the white space around it. Throws kInvalidConfig if it is missing or empty.
  std::string Read() const;
};

/// One place to which alerts are sent.
struct Destination {
  enum class Type : std::uint8_t { kWebhook, kSlack, kSns };

  std::string name;
  Type type = Type::kWebhook;

  // The rules whose alerts it takes, unless they name their destinations. The lists hold glob patterns.
  Level least_level = Level::kInformational;
  std::optional<std::vector<std::string>> rules;
  std::optional<std::vector<std::string>> tags;
  /// It gets only what this principal may read. Empty for the lake's owner.
  std::string principal;

  Secret url;
  Secret signing_key;
  std::map<std::string, Secret> headers;
  std::filesystem::path trusted_certificates;
  std::chrono::seconds timeout{15};

  std::string topic;
  std::string endpoint;

  std::chrono::milliseconds first_retry = std::chrono::seconds(2);
  std::chrono::milliseconds retry_for = std::chrono::hours(24);
};

std::string_view NameOf(Destination::Type type);

/// The `alerts` section of tarn.yml.
struct DeliveryOptions {
  std::vector<Destination> destinations;

  /// In any letter case. Null if there is none.
  const Destination* Find(std::string_view name) const;
  /// Those that are told of the rule's alerts.
  std::vector<const Destination*> For(const Rule& rule) const;
};

}  // namespace tarn::detect
