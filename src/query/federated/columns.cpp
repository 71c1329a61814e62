#include "query/federated/columns.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "base/text.h"

namespace tarn::query::federated {
namespace {

constexpr std::size_t kMostNamesShown = 20;

void Settle(const RemoteDatabase& database, const RemoteName& table, const std::vector<RemoteColumn>& remote,
            std::vector<iceberg::Field>& declared) {
  std::vector<std::string> names;
  names.reserve(remote.size());
  for (const RemoteColumn& column : remote) names.push_back(column.name);
  for (iceberg::Field& column : declared) {
    if (column.required) {
      throw Error(ErrorCode::kUnsupported, "a federated table's column cannot be NOT NULL",
                  Hint{"only the other database can enforce that"});
    }
    column.name = FindName(names, column.name, table.ToString(), "column");
    const RemoteColumn& found = *std::ranges::find(remote, column.name, &RemoteColumn::name);
    const bool flat = !ElementOf(column.type).nested();
    if (flat && database.Converts(found, column.type)) continue;
    throw Error(
        ErrorCode::kUnsupported,
        fmt::format("column {:?} of {} cannot be read as {}", column.name, table.ToString(),
                    flat ? TypeSql(column.type) : "a struct, a map or an array of those or of arrays"),
        Hint{fmt::format("declare it as {}, and CAST it in the query", TypeSql(found.type))});
  }
}

}  // namespace

std::string FindName(const std::vector<std::string>& names, const std::string& asked, std::string_view owner,
                     std::string_view kind) {
  if (std::ranges::find(names, asked) != names.end()) return asked;
  std::vector<std::string> alike;
  std::ranges::copy_if(names, std::back_inserter(alike),
                       [&](auto& name) { return EqualsIgnoreCase(name, asked); });
  if (alike.size() == 1) return alike[0];
  if (alike.empty()) alike = names;
  const bool cut = alike.size() > kMostNamesShown;
  if (cut) alike.resize(kMostNamesShown);
  throw Error(
      ErrorCode::kNotFound, fmt::format("{} has no {} {:?}", owner, kind, asked),
      Hint{alike.empty() ? ""
                         : fmt::format("it has {:?}{}", fmt::join(alike, ", "), cut ? " and more" : "")});
}

std::vector<iceberg::Field> SettleColumns(RemoteDatabase& database, const RemoteName& table,
                                          std::vector<iceberg::Field> declared,
                                          std::vector<std::string>& warnings) {
  const std::vector<RemoteColumn> remote = database.Describe(table);
  if (remote.empty()) {
    throw Error(ErrorCode::kPermissionDenied,
                fmt::format("{} has no column that Tarn may read", table.ToString()),
                Hint{"grant SELECT on it to the user that tarn.yml names"});
  }
  const bool all = declared.empty();
  Settle(database, table, remote, declared);
  for (const RemoteColumn& column : remote) {
    if (!all) break;
    declared.push_back({.name = column.name, .type = column.type});
    if (!column.unbounded_number) continue;
    warnings.push_back(
        fmt::format("column {:?} of {} is read as text, because no decimal is sure to hold its {}; "
                    "CAST it, or declare it as decimal(P, S) or double",
                    column.name, table.ToString(), column.remote_type));
  }
  std::set<std::string> seen;
  for (const iceberg::Field& column : declared) {
    if (!column.name.empty() && seen.insert(ToLower(column.name)).second) continue;
    throw Error(ErrorCode::kUnsupported,
                column.name.empty() ? fmt::format("a column of {} has no name", table.ToString())
                                    : fmt::format("{} would have two columns named {:?}, letter case aside",
                                                  table.ToString(), column.name),
                Hint{"list the columns to take in CREATE FOREIGN TABLE"});
  }
  return declared;
}

}  // namespace tarn::query::federated
