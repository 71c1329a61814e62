#include "query/govern/reading.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "policy/guard.h"
#include "policy/names.h"
#include "query/alerts/tables.h"
#include "query/commands/clauses.h"
#include "query/define/databases.h"
#include "query/lake_catalog.h"

namespace tarn::query::govern {
namespace {

using policy::Permission;
using Kind = policy::Target::Kind;

/// Takes words that are not themselves the name of something.
bool TakeKeyword(Cursor& sql, std::string_view phrase) {
  Cursor rest = sql;
  if (!rest.Take(phrase) || !(rest.AtName() || rest.AtString())) return false;
  for (const char* next : {"to", "from", "for", "using filter", "with grant", "granted by", "on"}) {
    if (rest.Peek(next)) return false;
  }
  sql = rest;
  return true;
}

policy::TagExpression ReadTagExpression(Cursor& sql, const policy::Draft& policy) {
  policy::TagExpression expression;
  do {
    const std::string key = ReadName(sql);
    if (expression.contains(key)) {
      throw Error(ErrorCode::kInvalidSql, fmt::format("the tag {} is given twice", key),
                  Hint{"IN ('a', 'b') takes either value"});
    }
    const bool one = sql.Take("=");
    if (!one) sql.Expect("in (");
    do expression[key].insert(ReadTagValue(sql, policy, key));
    while (!one && sql.Take(","));
    if (!one) sql.Expect(")");
  } while (sql.Take("and"));
  return expression;
}

void ReadPermission(Cursor& sql, Privileges& privileges) {
  using enum Permission;
  constexpr auto kWords =
      std::to_array<std::pair<const char*, Permission>>({{"select", kSelect},
                                                         {"insert", kInsert},
                                                         {"delete", kDelete},
                                                         {"alter", kAlter},
                                                         {"drop", kDrop},
                                                         {"describe", kDescribe},
                                                         {"create database", kCreateDatabase},
                                                         {"create_database", kCreateDatabase},
                                                         {"create table", kCreateTable},
                                                         {"create_table", kCreateTable},
                                                         {"create", kCreateTable},
                                                         {"data_location_access", kDataLocationAccess},
                                                         {"usage", kUsage}});
  if (sql.Take("update")) {
    privileges.permissions.insert(privileges.permissions.end(), {kInsert, kDelete});
  } else {
    const auto* word = std::ranges::find_if(kWords, [&](const auto& known) { return sql.Take(known.first); });
    if (word == kWords.end()) sql.Fail("ROLE, POLICY or a permission, such as SELECT");
    privileges.permissions.push_back(word->second);
  }
  if (!sql.Peek("(")) return;
  if (privileges.permissions.back() != kSelect)
    throw Error(ErrorCode::kInvalidSql, "only SELECT takes a list of columns");
  std::ranges::move(ReadPaths(sql), std::back_inserter(privileges.columns));
}

void Check(const Privileges& privileges) {
  const std::vector<Permission> possible = PermissionsOn(privileges.object.target.kind);
  for (const Permission permission : privileges.permissions) {
    if (std::ranges::count(possible, permission) > 0) continue;
    std::vector<std::string_view> names;
    std::ranges::transform(possible, std::back_inserter(names), [](Permission each) { return NameOf(each); });
    throw Error(ErrorCode::kInvalidSql,
                fmt::format("{} is no permission on this kind of thing", NameOf(permission)),
                Hint{fmt::format("it has {}", fmt::join(names, ", "))});
  }
  if (privileges.columns.empty() && privileges.filter.empty()) return;
  if (!privileges.object.table)
    throw Error(ErrorCode::kInvalidSql, "a list of columns or a data filter needs one table");
  if (!privileges.filter.empty() &&
      (!privileges.columns.empty() || privileges.permissions != std::vector{Permission::kSelect}))
    throw Error(ErrorCode::kInvalidSql, "USING FILTER goes with SELECT alone, without a list of columns");
}

}  // namespace

std::string ReadName(Cursor& sql) { return ToLower(sql.AtString() ? sql.String() : sql.Name()); }

std::string ReadNewName(Cursor& sql) {
  std::string name = ReadName(sql);
  if (!policy::IsName(name)) throw Error(ErrorCode::kUsage, policy::kNameRule);
  return name;
}

std::string ReadPrincipal(Cursor& sql) {
  if (!TakeKeyword(sql, "user")) TakeKeyword(sql, "role");
  return ReadName(sql);
}

std::vector<std::string> ReadPrincipals(Cursor& sql, const policy::Draft& policy) {
  std::vector<std::string> names;
  do RequirePrincipal(policy, names.emplace_back(ReadPrincipal(sql)));
  while (sql.Take(","));
  return names;
}

std::vector<iceberg::ColumnPath> ReadPaths(Cursor& sql) {
  std::vector<iceberg::ColumnPath> paths;
  sql.Expect("(");
  do paths.push_back(sql.Path());
  while (sql.Take(","));
  sql.Expect(")");
  return paths;
}

std::set<std::string> RequireTag(const policy::Draft& policy, const std::string& key) {
  if (const auto tag = policy.FindOne(policy::TagFact(key, {}))) return policy::ReadTagValues(*tag);
  throw Error(ErrorCode::kNotFound, fmt::format("there is no tag {:?}", key), Hint{"CREATE TAG makes one"});
}

std::string ReadTagValue(Cursor& sql, const policy::Draft& policy, const std::string& key) {
  const std::string asked = sql.String();
  const std::set<std::string> values = RequireTag(policy, key);
  const auto value =
      std::ranges::find_if(values, [&](const std::string& each) { return EqualsIgnoreCase(each, asked); });
  if (value != values.end()) return *value;
  throw Error(ErrorCode::kNotFound, fmt::format("the tag {} has no value {:?}", key, asked),
              Hint{fmt::format("it has {}; ALTER TAG ... ADD VALUES adds more", fmt::join(values, ", "))});
}

Object ReadTable(Cursor& sql, StatementContext& context) {
  const catalog::TableName name = context.Qualify(sql.Path());
  // So that alerts can be governed before there is any.
  if (IsAlertTable(name) && context.guard().IsAdministrator()) CreateAlertTables(context.warehouse());
  std::optional<catalog::TableRecord> table = FindTable(context, name);
  if (!table) throw LakeView::Of(context.duckdb()).MissingTable(name);
  context.guard().activity().NoteTable(table->name.ToString());
  return {{Kind::kTable, table->uuid}, std::move(table)};
}

Object ReadDatabase(Cursor& sql, StatementContext& context) {
  const std::string name = ReadDatabaseName(sql);
  if (!FindDatabase(context, name)) throw MissingDatabase(name);
  return {{Kind::kDatabase, ToLower(name)}};
}

Object ReadObject(Cursor& sql, StatementContext& context, const policy::Draft& policy) {
  if (sql.Take("tables tagged"))
    return {{.kind = Kind::kTaggedTables, .tags = ReadTagExpression(sql, policy)}};
  if (sql.Take("databases tagged"))
    return {{.kind = Kind::kTaggedDatabases, .tags = ReadTagExpression(sql, policy)}};
  if (TakeKeyword(sql, "location") || TakeKeyword(sql, "data location"))
    return {{Kind::kLocation, context.warehouse().Locate(NormalLocation(sql.String()))}};
  if (TakeKeyword(sql, "workgroup")) return {{Kind::kWorkgroup, ReadName(sql)}};
  if (TakeKeyword(sql, "server")) return {{Kind::kServer, ReadName(sql)}};
  if (TakeKeyword(sql, "database") || TakeKeyword(sql, "schema")) return ReadDatabase(sql, context);
  if (!TakeKeyword(sql, "table")) TakeKeyword(sql, "view");
  return ReadTable(sql, context);
}

Privileges ReadPrivileges(Cursor& sql, StatementContext& context, const policy::Draft& policy) {
  Privileges privileges;
  const bool all = sql.Take("all privileges") || sql.Take("all");
  if (!all) {
    do ReadPermission(sql, privileges);
    while (sql.Take(","));
  }
  if (privileges.permissions != std::vector{Permission::kCreateDatabase}) {
    sql.Expect("on");
    privileges.object = ReadObject(sql, context, policy);
  }
  if (all) privileges.permissions = PermissionsOn(privileges.object.target.kind);
  if (sql.Take("using filter")) privileges.filter = ReadNewName(sql);
  Check(privileges);
  return privileges;
}

}  // namespace tarn::query::govern
