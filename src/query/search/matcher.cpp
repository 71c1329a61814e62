#include "query/search/matcher.h"

#include <algorithm>
#include <array>
#include <deque>
#include <span>
#include <unordered_map>

#include "base/text.h"
#include "index/parts.h"
#include "index/words.h"
#include "ingest/enrich/network.h"
#include "query/search/key_table.h"
#include "upkeep/erase/escapes.h"

namespace tarn::query::search {
namespace {

using index::FieldKind;
using index::IsWordByte;
using std::string_view;

constexpr std::size_t kNone = string_view::npos;
constexpr std::size_t kLongestAddress = 45;

using NetworkKey = std::array<char, sizeof(Address) + 1>;

NetworkKey KeyOf(const Address& address, int bits) {
  NetworkKey key{};
  std::ranges::copy(bits == Address::kBits ? address.bytes : address.Masked(bits).bytes, key.begin());
  key.back() = static_cast<char>(bits);
  return key;
}

string_view View(const NetworkKey& key) { return {key.data(), key.size()}; }

bool IsDigit(char c) { return c >= '0' && c <= '9'; }

constexpr int kIpv4Bits = 32;

std::uint64_t KeyOf(std::uint32_t address, int bits) {
  return ((std::uint64_t{1} << kIpv4Bits) | address) >> (kIpv4Bits - bits);
}

std::uint32_t NumberOf(const Address& ipv4) {
  std::uint32_t number = 0;
  for (const std::uint8_t byte : std::span(ipv4.bytes).last<4>()) number = (number << 8U) | byte;
  return number;
}

bool InDomain(char c) { return IsWordByte(c) || c == '.' || c == '-' || c == '_'; }

string_view Without(string_view text, string_view ends) {
  text.remove_prefix(std::min(text.find_first_not_of(ends), text.size()));
  return text.substr(0, text.find_last_not_of(ends) + 1);
}

/// What follows a host within `text`, and its port.
string_view After(string_view host, string_view text) {
  string_view rest = text.substr(host.data() + host.size() - text.data());
  if (rest.starts_with('.') || rest.starts_with(']')) rest.remove_prefix(1);
  if (rest.starts_with(':'))
    rest.remove_prefix(std::min(rest.find_first_not_of("0123456789", 1), rest.size()));
  return rest;
}

bool StartsWithPath(string_view seen, string_view path) {
  return EqualsIgnoreCase(seen.substr(0, path.size()), path) &&
         (seen.size() == path.size() || !IsWordByte(path.back()) || !InDomain(seen[path.size()]));
}

/// The start of `text`, if that may be an IPv4 address.
string_view Ipv4At(string_view text) {
  std::size_t end = 0;
  for (int dots = 0; end < std::min(text.size(), kLongestAddress); ++end) {
    if (!IsDigit(text[end]) && (text[end] != '.' || ++dots == 4)) break;
  }
  return end < text.size() && IsWordByte(text[end]) ? string_view() : text.substr(0, end);
}

string_view Ipv6At(string_view text) {
  string_view run =
      text.substr(0, text.substr(0, kLongestAddress + 1).find_first_not_of("0123456789abcdef:."));
  if (run.size() > kLongestAddress || std::ranges::count(run, ':') < 2) return {};
  if (run.size() < text.size() && IsWordByte(text[run.size()]))
    run = run.substr(0, run.find_last_of(":.") + 1);
  if (run.ends_with('.') || (run.ends_with(':') && !run.ends_with("::"))) run.remove_suffix(1);
  return run;
}

}  // namespace

struct Matcher::Tables {
  void AddNetwork(const ingest::Network& network, std::uint32_t indicator) {
    const bool four = network.first.ipv4();
    const int bits = network.bits - (four ? Address::kBitsBeforeIpv4 : 0);
    if (four) {
      ipv4.Add(KeyOf(NumberOf(network.first), bits), indicator);
    } else {
      ipv6.Add(View(ipv6_keys.emplace_back(KeyOf(network.first, bits))), indicator);
    }
    std::vector<int>& known = four ? ipv4_prefixes : ipv6_prefixes;
    if (std::ranges::count(known, bits) == 0) known.push_back(bits);
  }

  /// Each is filed under its rarest word, so that a list of alike names costs no more than any other.
  void FilePhrases() {
    std::unordered_map<string_view, int> uses;
    for (const Phrase& phrase : phrases)
      index::ForEachWord(phrase.text, [&](string_view word) { ++uses[word]; });
    for (std::uint32_t i = 0; i < phrases.size(); ++i) {
      string_view rarest;
      index::ForEachWord(phrases[i].text, [&](string_view word) {
        if (rarest.empty() || uses[word] < uses[rarest]) rarest = word;
      });
      phrases[i].anchor = static_cast<std::uint32_t>(rarest.data() - phrases[i].text.data());
      words.Add(rarest, i);
    }
  }

  struct Phrase {
    string_view text;
    std::uint32_t indicator = 0;
    /// Where in it the word is under which it is filed.
    std::uint32_t anchor = 0;
  };

  /// Networks, of which an address is one, and the lengths that their prefixes have.
  KeyTable<std::uint64_t> ipv4;
  std::vector<int> ipv4_prefixes;
  KeyTable<string_view> ipv6;
  std::vector<int> ipv6_prefixes;
  std::deque<NetworkKey> ipv6_keys;
  KeyTable<string_view> domains;
  /// What a whole cell may equal.
  KeyTable<string_view> values;
  /// What free text may have, and their places by a word.
  std::vector<Phrase> phrases;
  KeyTable<string_view> words;
  /// By indicator. Unlike the indicators, these stay in the cache.
  std::vector<Kind> kinds;
};

/// One look at one text.
class Matcher::Look {
 public:
  Look(const Matcher& matcher, string_view text, FieldKind field, int layer, std::vector<Found>& found)
      : matcher_(matcher),
        tables_(*matcher.tables_),
        text_(text),
        field_(field),
        layer_(layer),
        found_(found) {}

  /// True if it is an address.
  bool AtAddress(string_view host) {
    if (const std::optional<std::uint32_t> number = ReadIpv4(host)) {
      AtIpv4(*number, host);
      return true;
    }
    const std::optional<Address> address = host.find(':') == kNone ? std::nullopt : Address::Parse(host);
    if (address) address->ipv4() ? AtIpv4(NumberOf(*address), host) : AtIpv6(*address, host);
    return address.has_value();
  }

  // These two need the text in lower case.

  void AtValue() {
    AtEqual(text_);
    if (const string_view account = index::AccountOf(text_); HasAccount(field_) && account != text_)
      AtEqual(account);
    if (!HasHost(field_)) return;
    const string_view whole = index::HostOf(text_);
    const string_view host = whole.substr(0, whole.find_last_not_of('.') + 1);
    if (AtAddress(host)) return;
    if (host != text_) AtEqual(host);
    AtDomain(host);
  }

  void AtText() {
    if (!tables_.ipv4.empty() || !tables_.ipv6.empty()) AtAddresses();
    if (!tables_.domains.empty()) AtDomains();
    if (!tables_.phrases.empty()) index::ForEachWord(text_, [&](string_view word) { AtWord(word); });
  }

 private:
  void Take(std::uint32_t indicator, string_view part, bool host_only = false) {
    if (!IsLookedFor(tables_.kinds[indicator], field_)) return;
    found_.push_back({indicator, static_cast<std::uint32_t>(part.data() - text_.data()),
                      static_cast<std::uint8_t>(layer_), host_only});
  }

  void TakeHost(std::uint32_t indicator, string_view host) {
    if (tables_.kinds[indicator] != Kind::kUrl) return Take(indicator, host);
    const Indicator& url = matcher_.indicators_[indicator];
    const string_view rest = After(host, text_);
    const bool in_url = rest.starts_with('/') || text_.substr(0, host.data() - text_.data()).ends_with("://");
    if (!in_url || StartsWithPath(rest, url.path)) Take(indicator, host, /*host_only=*/!in_url);
  }

  void AtEqual(string_view value) {
    tables_.values.Find(value, [&](std::uint32_t indicator) { Take(indicator, value); });
  }

  void AtIpv4(std::uint32_t address, string_view host) {
    for (const int bits : tables_.ipv4_prefixes)
      tables_.ipv4.Find(KeyOf(address, bits), [&](std::uint32_t each) { TakeHost(each, host); });
  }

  void AtIpv6(const Address& address, string_view host) {
    for (const int bits : tables_.ipv6_prefixes)
      tables_.ipv6.Find(View(KeyOf(address, bits)), [&](std::uint32_t each) { TakeHost(each, host); });
  }

  void AtDomain(string_view host) {
    // No domain is longer, and a hostile one must not cost its length squared.
    constexpr std::size_t kLongestDomain = 1024;
    for (std::size_t at = 0; at < host.size(); at = std::min(host.find('.', at), host.size()) + 1) {
      if (host.size() - at <= kLongestDomain) {
        tables_.domains.Find(host.substr(at), [&](std::uint32_t each) {
          if (at == 0 || tables_.kinds[each] == Kind::kDomain) TakeHost(each, host);
        });
      }
    }
  }

  void AtAddresses() {
    for (std::size_t at = 0; at < text_.size(); ++at) {
      if (at > 0 && IsWordByte(text_[at - 1])) continue;
      const string_view rest = text_.substr(at);
      const bool inside_number = at > 1 && text_[at - 1] == '.' && IsDigit(text_[at - 2]);
      if (IsDigit(rest[0]) && !inside_number && AtAddress(Ipv4At(rest))) continue;
      if (tables_.ipv6.empty()) continue;
      const string_view run = Ipv6At(rest);
      if (const auto address = Address::Parse(run); address && !address->ipv4()) {
        AtIpv6(*address, run);
        at += run.size();
      }
    }
  }

  void AtDomains() {
    for (std::size_t start = 0, end = 0; start < text_.size(); start = end + 1) {
      for (end = start; end < text_.size() && InDomain(text_[end]);) ++end;
      AtDomain(Without(text_.substr(start, end - start), ".-"));
    }
  }

  void AtWord(string_view word) {
    const std::size_t at = word.data() - text_.data();
    tables_.words.Find(word, [&](std::uint32_t each) {
      const auto [phrase, indicator, anchor] = tables_.phrases[each];
      if (anchor > at) return;
      const std::size_t start = at - anchor;
      const std::size_t end = start + phrase.size();
      const auto cuts_word = [&](std::size_t place) {
        return place > 0 && place < text_.size() && IsWordByte(text_[place - 1]) && IsWordByte(text_[place]);
      };
      if (text_.substr(start).starts_with(phrase) && !cuts_word(start) && !cuts_word(end))
        Take(indicator, text_.substr(start));
    });
  }

  const Matcher& matcher_;
  const Tables& tables_;
  string_view text_;
  FieldKind field_;
  int layer_;
  std::vector<Found>& found_;
};

bool IsLookedFor(Kind indicator, FieldKind field) {
  if (field == FieldKind::kWords || field == FieldKind::kAny) return true;
  if (indicator == Kind::kAddress || indicator == Kind::kNetwork) return HasHost(field);
  // Some users' ids have the shape of a hash, as those of S3's owners do.
  return indicator != Kind::kHash || !HasHost(field) || field == FieldKind::kUser;
}

bool PathAgrees(const Indicator& url, string_view seen) {
  if (!seen.starts_with('/')) seen = After(index::HostOf(seen), seen);
  return StartsWithPath(seen, url.path);
}

std::string Excerpt(string_view cell, const Found& found) {
  constexpr std::size_t kLongest = 200;
  constexpr std::size_t kBefore = 40;
  if (cell.size() <= kLongest) return std::string(cell);
  std::string text(cell);
  for (int layer = 0; layer < found.layer; ++layer) text = upkeep::Unescape(text);
  std::size_t start = found.at - std::min<std::size_t>(found.at, kBefore);
  std::size_t end = std::min(start + kLongest, text.size());
  const auto continues = [&](std::size_t at) { return at < text.size() && (text[at] & 0xc0) == 0x80; };
  while (start < end && continues(start)) ++start;
  while (end > start && continues(end)) --end;
  return (start > 0 ? "..." : "") + text.substr(start, end - start) + (end < text.size() ? "..." : "");
}

Matcher::Matcher(const std::vector<Indicator>& indicators)
    : indicators_(indicators), tables_(std::make_unique<Tables>()) {
  for (std::uint32_t i = 0; i < indicators.size(); ++i) {
    const Indicator& indicator = indicators[i];
    const Kind kind = tables_->kinds.emplace_back(indicator.kind);
    kinds_ |= 1U << static_cast<unsigned>(kind);
    if (kind > Kind::kUrl) {
      tables_->phrases.push_back({indicator.key, i});
      has_accounts_ = has_accounts_ || indicator.key.find('\\') != kNone;
    } else if (const auto network = ingest::Network::Parse(indicator.key)) {
      tables_->AddNetwork(*network, i);
    } else {
      tables_->domains.Add(indicator.key, i);
    }
    if (kind == Kind::kAddress || kind == Kind::kNetwork) continue;
    tables_->values.Add(indicator.value, i);
    if (kind != Kind::kUrl && indicator.key != indicator.value) tables_->values.Add(indicator.key, i);
    for (const std::string& spelling : indicator.spellings) {
      tables_->values.Add(spelling, i);
      tables_->phrases.push_back({spelling, i});
    }
  }
  tables_->FilePhrases();
  tables_->ipv4.Seal();
  for (auto* table : {&tables_->ipv6, &tables_->domains, &tables_->values, &tables_->words}) table->Seal();
}

Matcher::~Matcher() = default;

bool Matcher::LooksIn(FieldKind field) const {
  for (unsigned each = 0; each < static_cast<unsigned>(Kind::kInvalid); ++each) {
    if (Has(static_cast<Kind>(each)) && IsLookedFor(static_cast<Kind>(each), field)) return true;
  }
  return false;
}

void Matcher::Match(string_view cell, FieldKind field, bool deep, std::vector<Found>& found) const {
  if (HasHost(field) && Look(*this, cell, field, 0, found).AtAddress(cell)) return;
  thread_local std::string lower;
  const auto look = [&](string_view text, FieldKind as, int layer) {
    lower.resize(text.size());
    std::ranges::transform(text, lower.begin(), [](char c) { return ToLower(c); });
    return Look(*this, lower, as, layer, found);
  };
  if (field != FieldKind::kWords) look(cell, field, 0).AtValue();
  if (field == FieldKind::kWords || deep) look(cell, FieldKind::kWords, 0).AtText();
  if (!deep || cell.find_first_of("\\%") == kNone) return;
  std::string outer(cell);
  for (int layer = 1; layer < upkeep::kMostLayers; ++layer) {
    std::string inner = upkeep::Unescape(outer);
    if (inner == outer) break;
    look(inner, FieldKind::kWords, layer).AtText();
    outer = std::move(inner);
  }
}

}  // namespace tarn::query::search
