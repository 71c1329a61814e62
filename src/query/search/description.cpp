#include "query/search/description.h"

#include <fmt/ranges.h>

#include <initializer_list>

namespace tarn::query::search {
namespace {

constexpr int kLongestPart = 120;
constexpr std::size_t kPlainColumns = 5;

/// The first of these that the event has.
std::string First(const Target& target, std::initializer_list<const char*> names) {
  std::string sql = "coalesce(";
  for (const char* name : names) {
    if (const Leaf* leaf = target.Find(name)) sql += leaf->sql + "::VARCHAR, ";
  }
  return sql + "NULL::VARCHAR)";
}

std::string OfOcsf(const Target& target) {
  const auto first = [&](std::initializer_list<const char*> names) {
    return fmt::format("left({}, {})", First(target, names), kLongestPart);
  };
  return fmt::format(
      "concat_ws(' ', coalesce({}, concat_ws(': ', {}, nullif({}, 'Unknown'))), {}, 'by ' || {}, 'from ' || "
      "{}, "
      "'to ' || {} || coalesce(':' || {}, ''), 'on ' || {}, '(' || {} || ')')",
      first({"finding_info.title", "api.operation"}), first({"class_name"}), first({"activity_name"}),
      first({"query.hostname", "http_request.url.url_string", "http_request.url.path", "process.cmd_line",
             "email.subject", "file.path", "file.name", "tls.sni", "message"}),
      first({"actor.user.name", "actor.user.email_addr", "user.name"}),
      first({"src_endpoint.ip", "src_endpoint.hostname", "src_endpoint.domain"}),
      first({"dst_endpoint.ip", "dst_endpoint.hostname"}), first({"dst_endpoint.port"}),
      first({"device.hostname"}), first({"action", "status"}));
}

}  // namespace

std::string DescriptionSql(const Target& target) {
  if (target.Find("class_name") != nullptr) return OfOcsf(target);
  std::vector<std::string> parts = {"NULL::VARCHAR"};
  for (const Leaf& leaf : target.leaves) {
    using enum iceberg::TypeId;
    const bool plain = !leaf.in_list && (leaf.type == kString || leaf.type <= kDecimal);
    if (!plain || leaf.name.find('\'') != std::string::npos || parts.size() > kPlainColumns) continue;
    parts.push_back(fmt::format("'{}=' || left({}::VARCHAR, {})", leaf.name, leaf.sql, kLongestPart));
  }
  return fmt::format("concat_ws(' ', {})", fmt::join(parts, ", "));
}

}  // namespace tarn::query::search
