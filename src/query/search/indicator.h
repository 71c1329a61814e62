#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace tarn::query::search {

enum class Kind : std::uint8_t { kAddress, kNetwork, kDomain, kUrl, kHash, kEmail, kName, kWords, kInvalid };

std::string_view NameOf(Kind kind);

inline constexpr const char* kRangeFault = "a range of addresses is written as a CIDR, such as 10.1.0.0/16";

struct Indicator {
  /// As it was written.
  std::string given;
  Kind kind = Kind::kInvalid;
  /// Refanged, in lower case, and with an address in its one spelling. Equal values are one indicator.
  std::string value;
  /// What is looked up: the host of a URL or of HOST:PORT, the digits of "sha256:...", or else the value.
  std::string key;
  /// Of a URL, with its query.
  std::string path;
  /// Other ways in which logs write the key: a GUID in braces, a MAC or a fingerprint with colons.
  std::vector<std::string> spellings;
  /// Why it is invalid.
  std::string fault;

  /// Whether its shape tells what it is.
  bool recognised() const { return kind < Kind::kName; }
};

/// With `lenient`, text that only resembles an address, a domain or a hash is a name.
Indicator ReadIndicator(std::string_view text, bool lenient);

/// Without the spaces, visible or not, and the quotes around it.
std::string_view Trimmed(std::string_view text);

/// The start of a text, in quotes, for a message.
std::string Quoted(std::string_view text);

}  // namespace tarn::query::search
