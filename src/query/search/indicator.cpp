#include "query/search/indicator.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <optional>
#include <utility>

#include "base/text.h"
#include "ingest/enrich/network.h"

namespace tarn::query::search {
namespace {

using std::string_view;

constexpr std::size_t kNone = string_view::npos;
constexpr std::size_t kLongestIndicator = 4096;
constexpr string_view kDigits = "0123456789";
constexpr string_view kHex = "0123456789abcdef";

bool Only(string_view text, string_view allowed) { return text.find_first_not_of(allowed) == kNone; }
bool IsLetterOrDigit(unsigned char c) { return c >= 0x80 || std::isalnum(c) != 0; }

Indicator Invalid(std::string fault) { return {.fault = std::move(fault)}; }
Indicator Plain(Kind kind, const std::string& value) { return {.kind = kind, .value = value, .key = value}; }

/// Undoes what people do to keep an indicator from being clicked. `text` is in lower case.
std::string Refang(string_view text) {
  constexpr auto kMarks = std::to_array<std::pair<string_view, string_view>>(
      {{".", "."}, {"dot", "."}, {":", ":"}, {"://", "://"}, {"/", "/"}, {"@", "@"}, {"at", "@"}});
  constexpr auto kSpelt = std::to_array<std::pair<string_view, string_view>>(
      {{"\\.", "."}, {" dot ", "."}, {"\u3002", "."}, {"\u200b", ""}, {"\\/", "/"}});
  constexpr string_view kOpening = "[({";
  constexpr string_view kClosing = "])}";
  std::string plain;
  while (!text.empty()) {
    const auto* spelt =
        std::ranges::find_if(kSpelt, [&](const auto& form) { return text.starts_with(form.first); });
    const std::size_t bracket = kOpening.find(text[0]);
    const std::size_t end = bracket == kNone ? kNone : text.substr(0, 8).find(kClosing[bracket]);
    const auto* mark = end == kNone ? kMarks.end()
                                    : std::ranges::find(kMarks, Trimmed(text.substr(1, end - 1)),
                                                        &std::pair<string_view, string_view>::first);
    if (mark != kMarks.end()) {
      plain.erase(plain.find_last_not_of(' ') + 1);
      plain += mark->second;
      text.remove_prefix(std::min(text.find_first_not_of(' ', end + 1), text.size()));
    } else if (spelt != kSpelt.end()) {
      plain += spelt->second;
      text.remove_prefix(spelt->first.size());
    } else {
      plain += text[0];
      text.remove_prefix(1);
    }
  }
  if (plain.starts_with("hxxp") && plain.find("://") <= 5) plain.replace(1, 2, "tt");
  if (plain.starts_with("fxp://")) plain[1] = 't';
  return plain;
}

/// Lists pad addresses with zeros so that they sort, and do not mean octal.
std::string WithoutPadding(string_view text) {
  std::string plain;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const bool leading = plain.empty() || plain.back() == '.';
    if (text[i] != '0' || !leading || i + 1 == text.size() || kDigits.find(text[i + 1]) == kNone)
      plain += text[i];
  }
  return plain;
}

bool ResemblesIpv4(string_view text) {
  return std::ranges::count(text, '.') >= 2 && kDigits.find(text[0]) != kNone && Only(text, "0123456789.*-");
}

/// Unlike a MAC address, a time of day or an ARN.
bool ResemblesIpv6(string_view text) {
  const string_view group = text.substr(0, text.find(':'));
  return group.size() <= 4 && Only(group, kHex) &&
         (text.find("::") != kNone || (group.size() == 4 && std::ranges::count(text, ':') >= 3));
}

std::optional<Indicator> ReadAddress(string_view text) {
  const bool ipv4 = ResemblesIpv4(text);
  const bool colon = text.find(':') != kNone;
  if (const auto address =
          Address::Parse(ipv4 ? WithoutPadding(text) : text.substr(0, colon ? text.find('%') : kNone)))
    return Plain(Kind::kAddress, address->ToString());
  if (ipv4 && text.find_first_of("*-") != kNone) return Invalid(kRangeFault);
  if (ipv4) return Invalid("an IPv4 address has four numbers from 0 to 255");
  return ResemblesIpv6(text) ? std::optional(Invalid("it is not a valid IPv6 address")) : std::nullopt;
}

std::optional<Indicator> ReadNetwork(string_view text) {
  const std::size_t slash = text.find('/');
  if (slash == kNone || slash + 1 == text.size() || !Only(text.substr(slash + 1), "0123456789.-"))
    return std::nullopt;
  const string_view first = text.substr(0, slash);
  std::optional<Indicator> address = ReadAddress(first);
  if (!address || !address->recognised()) return address;
  const bool ipv4 = first.find(':') == kNone;
  const auto network =
      ingest::Network::Parse((ipv4 ? address->value : std::string(first)).append(text.substr(slash)));
  if (!network)
    return Invalid(fmt::format("a CIDR's prefix is from 0 to {} bits", ipv4 ? 32 : Address::kBits));
  const int bits = network->bits - (network->first.ipv4() ? Address::kBitsBeforeIpv4 : 0);
  return Plain(Kind::kNetwork, fmt::format("{}/{}", network->first.ToString(), bits));
}

bool HasOnlyLabels(string_view text) {
  return std::ranges::all_of(text,
                             [](char c) { return IsLetterOrDigit(c) || c == '.' || c == '-' || c == '_'; });
}

std::optional<Indicator> ReadDomain(string_view text) {
  if (text.starts_with("*.")) text.remove_prefix(1);
  if (text.starts_with('.') || text.starts_with('@')) text.remove_prefix(1);
  if (text.ends_with('.')) text.remove_suffix(1);
  const std::size_t dot = text.rfind('.');
  if (dot == kNone || !HasOnlyLabels(text)) return std::nullopt;
  if (text.starts_with('.') || text.ends_with('.') || text.find("..") != kNone)
    return Invalid("a domain has no empty label");
  if (Only(text.substr(dot + 1), kDigits)) return std::nullopt;
  return Plain(Kind::kDomain, std::string(text));
}

/// An address or a domain, maybe with a port.
std::optional<Indicator> ReadHost(string_view text, bool after_scheme) {
  string_view host = text;
  string_view port;
  const std::size_t colon = text.rfind(':');
  if (colon != kNone && (colon == text.find(':') || text[colon - 1] == ']')) {
    host = text.substr(0, colon);
    port = text.substr(colon);
    if (!Only(port.substr(1), kDigits)) return std::nullopt;
  }
  if (host.starts_with('[') && host.ends_with(']')) host = host.substr(1, host.size() - 2);
  if (host.empty()) return std::nullopt;
  std::optional<Indicator> found = ReadAddress(host);
  if (!found) found = ReadDomain(host);
  if (!found && after_scheme && HasOnlyLabels(host)) found = Plain(Kind::kDomain, std::string(host));
  if (found && !port.empty())
    found->value = (found->key.find(':') == kNone ? found->key : "[" + found->key + "]").append(port);
  return found;
}

std::optional<Indicator> ReadUrl(string_view text) {
  const std::size_t scheme = text.find("://");
  const bool has_scheme = scheme != kNone && text.find_first_of("/.") == scheme + 1;
  const string_view rest = text.substr(has_scheme ? scheme + 3 : 0);
  const std::size_t end = std::min(rest.find_first_of(has_scheme ? "/?#" : "/"), rest.size());
  if (!has_scheme && end == rest.size()) return std::nullopt;
  const string_view authority = rest.substr(0, end);
  std::optional<Indicator> url =
      ReadHost(has_scheme ? authority.substr(authority.rfind('@') + 1) : authority, has_scheme);
  if (!url && has_scheme && (text.starts_with("http") || end == rest.size()))
    return Invalid("the URL has no valid host");
  if (!url || !url->recognised()) return url;
  const string_view path = rest.substr(end, rest.find('#') - end);
  if (!path.empty() && path != "/") {
    url->kind = Kind::kUrl;
    url->path = (path[0] == '/' ? "" : "/") + std::string(path);
  }
  url->value = text;
  return url;
}

/// Of `aa:bb:cc` or `aa-bb-cc`. Empty for any other text.
std::string DigitsOfPairs(string_view text) {
  std::string digits;
  if (text.size() % 3 != 2 || text.find_first_of(":-") != 2) return digits;
  for (std::size_t at = 0; at < text.size(); at += 3) {
    if (!Only(text.substr(at, 2), kHex) || (at > 0 && text[at - 1] != text[2])) return {};
    digits += text.substr(at, 2);
  }
  return digits;
}

std::string InGroups(string_view digits, std::size_t size, char separator) {
  std::string text(digits.substr(0, size));
  for (std::size_t at = size; at < digits.size(); at += size) (text += separator) += digits.substr(at, size);
  return text;
}

std::optional<Indicator> ReadHash(string_view text) {
  constexpr std::size_t kSha1Digits = 40;
  string_view digits = text;
  for (const string_view name : {"md5", "sha1", "sha256", "sha512"}) {
    if (text.starts_with(name) && text.find_first_of(":=") == name.size())
      digits = Trimmed(text.substr(name.size() + 1));
  }
  const std::string joined = DigitsOfPairs(digits);
  if (!joined.empty()) digits = joined;
  if (!Only(digits, kHex)) return std::nullopt;
  const auto is_among = [&](std::initializer_list<std::size_t> sizes) {
    return std::ranges::count(sizes, digits.size()) != 0;
  };
  if (is_among({32, 40, 56, 64, 96, 128})) {
    Indicator hash{.kind = Kind::kHash, .value = std::string(text), .key = std::string(digits)};
    // As Suricata logs a certificate's.
    if (!joined.empty() || digits.size() == kSha1Digits) hash.spellings = {InGroups(digits, 2, ':')};
    return hash;
  }
  if (!is_among({31, 33, 39, 41, 63, 65}) || Only(digits, kDigits)) return std::nullopt;
  return Invalid(fmt::format("it has {} hex digits, and a hash has 32, 40 or 64", digits.size()));
}

std::optional<Indicator> ReadEmail(string_view text) {
  if (text.starts_with("mailto:")) text.remove_prefix(string_view("mailto:").size());
  const std::size_t at = text.find('@');
  if (at == 0 || at == kNone || text.find_first_of("/:\\ ,;|") != kNone) return std::nullopt;
  const std::optional<Indicator> domain = ReadDomain(text.substr(at + 1));
  return domain && domain->recognised() ? Plain(Kind::kEmail, std::string(text)) : domain;
}

std::optional<Indicator> Recognise(const std::string& text) {
  if (auto hash = ReadHash(text)) return hash;
  if (text.find_first_of(" \t") != kNone) return std::nullopt;
  for (const auto read : {ReadNetwork, ReadUrl, ReadEmail}) {
    if (auto found = read(text)) return found;
  }
  return ReadHost(text, /*after_scheme=*/false);
}

Indicator ReadName(const std::string& text) {
  constexpr std::size_t kMacDigits = 12;
  constexpr std::size_t kGuidSize = 36;
  Indicator name = Plain(Kind::kName, text);
  const bool braces = text.starts_with('{') && text.ends_with('}');
  const std::string bare = braces ? text.substr(1, text.size() - 2) : text;
  if (const std::string mac = DigitsOfPairs(text); mac.size() == kMacDigits) {
    name = Plain(Kind::kName, InGroups(mac, 2, ':'));
    name.spellings = {InGroups(mac, 2, '-'), InGroups(mac, 4, '.'), mac};
  } else if (bare.size() == kGuidSize && std::ranges::count(bare, '-') == 4 &&
             Only(bare, "0123456789abcdef-")) {
    name = Plain(Kind::kName, bare);
    name.spellings = {"{" + bare + "}"};
  }
  return name;
}

/// Takes off what a copy from a report or a table brings along, as in `(192.0.2.7),`.
string_view WithoutPunctuation(string_view text) {
  text = text.substr(0, text.find_last_not_of(",;") + 1);
  const bool enclosed = text.size() > 2 && text.starts_with('(') && text.ends_with(')');
  return Trimmed(enclosed ? text.substr(1, text.size() - 2) : text);
}

bool IsShaped(string_view text) {
  const std::optional<Indicator> found = text.empty() ? std::nullopt : Recognise(std::string(text));
  return found && found->recognised();
}

/// As in `192.0.2.7,192.0.2.8`, which as a name would find nothing.
bool IsSeries(string_view text) {
  const std::size_t end = text.find_first_of(",;| \t");
  if (end == kNone || !IsShaped(text.substr(0, end))) return false;
  const string_view rest = text.substr(std::min(text.find_first_not_of(",;|- \t", end), text.size()));
  return IsShaped(rest.substr(0, rest.find_first_of(",;| \t")));
}

Indicator Read(const std::string& text, bool lenient) {
  if (text.size() > kLongestIndicator)
    return Invalid(fmt::format("it is longer than {} bytes", FormatCount(kLongestIndicator)));
  if (text.find("\ufffd") != kNone) return Invalid("it is not UTF-8");
  if (std::ranges::any_of(text, [](unsigned char c) { return c < ' ' && c != '\t'; }))
    return Invalid("it has a control character");
  const std::string plain = Refang(text);
  if (std::optional<Indicator> found = Recognise(plain); found && (found->recognised() || !lenient))
    return std::move(*found);
  if (const string_view inner = WithoutPunctuation(plain); inner.size() < plain.size() && IsShaped(inner))
    return Recognise(std::string(inner)).value_or(Indicator());
  if (!lenient && IsSeries(plain)) return Invalid("it is several values; give each on its own");
  if (std::ranges::none_of(text, IsLetterOrDigit)) return Invalid("it has no letter or digit");
  if (!lenient && text.find('*') != kNone) return Invalid("a search has no wildcards");
  return text.find_first_of(" \t") == kNone ? ReadName(text) : Plain(Kind::kWords, text);
}

}  // namespace

std::string_view NameOf(Kind kind) {
  constexpr std::array kNames = {"address", "network", "domain", "url",    "hash",
                                 "email",   "name",    "words",  "invalid"};
  return kNames.at(static_cast<std::size_t>(kind));
}

std::string_view Trimmed(std::string_view text) {
  constexpr auto kSpaces = std::to_array<string_view>({" ", "\t", "\r", "\n", "\u00a0", "\u200b", "\ufeff"});
  constexpr auto kQuotes = std::to_array<std::pair<string_view, string_view>>(
      {{"\"", "\""}, {"'", "'"}, {"`", "`"}, {"<", ">"}, {"\u201c", "\u201d"}});
  for (std::size_t before = kNone; std::exchange(before, text.size()) != text.size();) {
    for (const string_view space : kSpaces) {
      if (text.starts_with(space)) text.remove_prefix(space.size());
      if (text.ends_with(space)) text.remove_suffix(space.size());
    }
    for (const auto& [open, close] : kQuotes) {
      if (text.size() >= open.size() + close.size() && text.starts_with(open) && text.ends_with(close))
        text = text.substr(open.size(), text.size() - open.size() - close.size());
    }
  }
  return text;
}

std::string Quoted(std::string_view text) {
  constexpr std::size_t kShown = 100;
  return fmt::format("{:?}{}", text.substr(0, kShown), text.size() > kShown ? "..." : "");
}

Indicator ReadIndicator(std::string_view text, bool lenient) {
  const string_view trimmed = Trimmed(text);
  Indicator indicator = Read(ToLower(trimmed), lenient);
  indicator.given = trimmed;
  // Whoever chooses a user's name must not escape a search by putting it in brackets or quotes.
  if (lenient && trimmed != text && text.size() <= kLongestIndicator &&
      (indicator.kind == Kind::kName || indicator.kind == Kind::kWords))
    indicator.spellings.push_back(ToLower(text));
  return indicator;
}

}  // namespace tarn::query::search
