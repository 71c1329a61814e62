#include "index/field_names.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <string>

#include "base/text.h"

namespace tarn::index {
namespace {

bool IsUpper(char c) { return c >= 'A' && c <= 'Z'; }
bool IsLower(char c) { return c >= 'a' && c <= 'z'; }

/// The words of a path in lower case, each after a `_`: "_source_ip_address" for sourceIPAddress.
std::string Spelling(const iceberg::ColumnPath& path) {
  std::string words;
  for (const std::string& name : path) {
    bool starts = true;
    for (std::size_t at = 0; at < name.size(); ++at) {
      if (std::isalnum(static_cast<unsigned char>(name[at])) == 0) {
        starts = true;
        continue;
      }
      const std::string_view rest = std::string_view(name).substr(at + 1);
      const bool after_initials = !rest.empty() && IsLower(rest[0]) && rest != "s" && rest[0] != 'v';
      if (starts || (IsUpper(name[at]) && (!IsUpper(name[at - 1]) || after_initials))) words += '_';
      words += ToLower(name[at]);
      starts = false;
    }
  }
  return words;
}

/// Whether `words` end with one of the `endings`, which stand between spaces, or its plural. One of the
/// `owners` must come just before it, unless there are none.
bool EndsWith(std::string_view words, std::string_view endings, std::string_view owners = {}) {
  while (!endings.empty()) {
    const std::string_view ending = endings.substr(0, endings.find(' '));
    endings.remove_prefix(std::min(endings.size(), ending.size() + 1));
    for (const std::string_view plural : {"", "s", "es"}) {
      if (!words.ends_with(plural)) continue;
      const std::string_view singular = words.substr(0, words.size() - plural.size());
      if (!singular.ends_with(ending)) continue;
      const std::string_view before = singular.substr(0, singular.size() - ending.size());
      if (before.ends_with('_') && (owners.empty() || EndsWith(before.substr(0, before.size() - 1), owners)))
        return true;
    }
  }
  return false;
}

struct Rule {
  std::string_view owners;
  std::string_view endings;
  std::optional<FieldKind> kind;
};

constexpr std::string_view kPeople = "user owner actor principal user_result caller sender recipient";
constexpr std::string_view kHashes =
    "hash md5 sha sha1 sha224 sha256 sha384 sha512 sha_1 sha_256 sha_512 imphash ssdeep tlsh ja3 ja4 hassh "
    "fingerprint thumbprint checksum digest";

/// The first that fits decides.
constexpr auto kRules = std::to_array<Rule>({
    {"email mail sender recipient", "addr address", FieldKind::kUser},
    {"mac hw hardware", "addr address", FieldKind::kId},
    {"street postal billing shipping home delivery memory base start", "addr address", std::nullopt},
    {"source destination client server", "address", FieldKind::kAny},
    {"observable indicator", "value", FieldKind::kAny},
    {"entity", "name", FieldKind::kAny},
    {"", "rdata answer answers_data indicator ioc observable", FieldKind::kAny},
    {"",
     "ip ipv4 ipv6 addr address ipaddr ipaddress srcaddr dstaddr srcip dstip destip sourceip clientip "
     "serverip remoteip forwarded_for xff orig_h resp_h",
     FieldKind::kAddress},
    {"ip", "src dst source dest destination", FieldKind::kAddress},
    {"", "src dst dest", FieldKind::kAny},
    {"", "hostname host domain fqdn sni qname computer workstation", FieldKind::kDomain},
    {"host domain server computer workstation machine device endpoint dns question query san", "name",
     FieldKind::kDomain},
    {"dns", "query", FieldKind::kDomain},
    {"", "url url_string url_full url_original referrer referer", FieldKind::kDomain},
    {"", kHashes, FieldKind::kHash},
    {kHashes, "value", FieldKind::kHash},
    {"",
     "user username userid email upn mailbox login owner actor principal sender recipient return_path "
     "reply_to",
     FieldKind::kUser},
    {kPeople, "name full_name display_name uid uid_alt id sid arn", FieldKind::kUser},
    {"account", "name", FieldKind::kUser},
    {"email mail smtp", "from to cc bcc", FieldKind::kUser},
    {"", "uid uid_alt id uuid guid arn sid mac serial_number access_key eventid requestid sessionid",
     FieldKind::kId},
});

}  // namespace

std::optional<FieldKind> KindByName(const iceberg::ColumnPath& path) {
  const std::string spelling = Spelling(path);
  for (const Rule& rule : kRules) {
    if (EndsWith(spelling, rule.endings, rule.owners)) return rule.kind;
  }
  return std::nullopt;
}

}  // namespace tarn::index
