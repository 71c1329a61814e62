#include "policy/lookup.h"

#include <fmt/format.h>

#include <memory>

#include "catalog/external/table.h"
#include "policy/alert_reads.h"
#include "policy/audit.h"

namespace tarn::policy {
namespace {

void Attach(const Draft& policy, const Fact& attachment, Caller& caller) {
  const auto built_in = BuiltInPolicies().find(attachment.key);
  const std::string document =
      built_in != BuiltInPolicies().end()
          ? built_in->second
          : policy.FindOne({.kind = kinds::kPolicy, .key = attachment.key}).value_or(Fact()).body;
  caller.policies.push_back({attachment.key, attachment.subject, IdentityPolicy(document)});
}

}  // namespace

TableShape ShapeOf(const iceberg::TableMetadata& table) {
  return {table.schema(), true, table.Property("tarn.lineage", "")};
}

ShapeSource StoredShapes(const catalog::Warehouse& warehouse) {
  return [&warehouse](const catalog::TableRecord& table) -> TableShape {
    if (table.kind == catalog::TableKind::kExternal) return {catalog::external::FromRecord(table).Schema()};
    const std::optional<iceberg::TableVersion> version = warehouse.Load(table.name);
    return version ? ShapeOf(version->metadata) : TableShape();
  };
}

std::string RequirePrincipal(const Draft& policy, const std::string& name) {
  if (const auto principal = policy.FindOne({.kind = kinds::kPrincipal, .subject = name}))
    return principal->body;
  throw Error(ErrorCode::kNotFound, fmt::format("there is no user or role {:?}", name),
              Hint{"CREATE USER or CREATE ROLE makes one"});
}

Caller LoadCaller(const Draft& policy, const std::string& name) {
  RequirePrincipal(policy, name);
  Caller caller{name};
  for (std::vector<catalog::FactQuery> next{{.scope = "", .subject = name}}; !next.empty();) {
    for (const Fact& fact : policy.Find(std::exchange(next, {}))) {
      if (fact.kind == kinds::kMember && caller.roles.insert(fact.key).second)
        next.push_back({.scope = "", .subject = fact.key});
      if (fact.kind == kinds::kAttachment) Attach(policy, fact, caller);
      if (IsGrant(fact)) caller.grants.push_back(ReadGrant(fact));
    }
  }
  return caller;
}

std::set<std::string> MembersOf(const Draft& policy, const std::string& name) {
  std::set<std::string> members{name};
  if (RequirePrincipal(policy, name) != "role") return members;
  const std::vector<Fact> memberships = policy.Find({{.kind = kinds::kMember, .scope = ""}});
  for (std::size_t known = 0; std::exchange(known, members.size()) != members.size();) {
    for (const Fact& fact : memberships) {
      if (members.contains(fact.key)) members.insert(fact.subject);
    }
  }
  return members;
}

Securable Lookup::Database(const std::string& name) const {
  Securable database{.name = {name}};
  Read(catalog::DatabaseScope(name), database);
  database.database_tags = database.EffectiveTags();
  database.table_tags.clear();
  return database;
}

Securable Lookup::Table(const catalog::TableRecord& table) const {
  Securable securable = Database(table.name.database);
  securable.name.table = table.name.table;
  securable.owned_by.clear();
  Read(catalog::TableScope(table.uuid), securable);
  securable.shape = [&shapes = shapes_, table,
                     shape = std::make_shared<std::optional<TableShape>>()]() -> const TableShape& {
    return *shape ? **shape : shape->emplace(shapes(table));
  };
  if (HoldsAlerts(securable.name))
    securable.sources_read_whole = [lookup = *this] {
      return ReadsOpenTo(lookup.caller_, lookup, lookup.catalog_);
    };
  if (ToLower(table.name.ToString()) != "system.quarantine") return securable;
  securable.sources_read_whole = [lookup = *this] {
    std::vector<std::string> sources;
    for (const catalog::TableRecord& source : lookup.catalog_.ListTables("logs")) {
      // Otherwise creating a table of a dropped source's name would do.
      if (!source.author.empty() && source.author != kOwnerName) continue;
      const Decision decision = Decide(lookup.caller_, lookup.Table(source), {});
      if (decision.allowed() && decision.sight.whole) sources.push_back(source.name.table);
    }
    return sources;
  };
  return securable;
}

void Lookup::Read(const std::string& scope, Securable& securable) const {
  std::vector<catalog::FactQuery> queries{
      {kinds::kAssignment, scope, ""}, {kinds::kMode, scope, ""}, {.scope = scope, .subject = caller_.name}};
  // No principal has an empty name, but facts that are about none have that subject.
  if (caller_.name.empty()) queries.pop_back();
  for (const std::string& role : caller_.roles) queries.push_back({.scope = scope, .subject = role});
  std::set<std::string> filters;
  for (const Fact& fact : policy_.Find(queries)) {
    if (fact.kind == kinds::kAssignment) securable.table_tags.push_back(ReadAssignment(fact));
    if (fact.kind == kinds::kMode) securable.hybrid = fact.body == "hybrid";
    if (fact.kind == kinds::kOptIn) securable.opted_in = fact.subject;
    if (fact.kind == kinds::kOwner) securable.owned_by = fact.subject;
    if (IsGrant(fact)) filters.insert(securable.grants.emplace_back(ReadGrant(fact)).filter);
  }
  filters.erase("");
  if (filters.empty()) return;
  for (const Fact& fact : policy_.Find({{kinds::kFilter, scope, ""}})) {
    if (filters.contains(fact.key)) securable.filters[fact.key] = ReadFilter(fact);
  }
}

}  // namespace tarn::policy
