#include "query/govern/policy_file.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "engine/errors.h"
#include "policy/delegation.h"
#include "policy/sign_in.h"
#include "query/access/row_condition.h"
#include "query/commands/clauses.h"
#include "query/govern/edit.h"
#include "query/govern/spelling.h"
#include "query/saved/saved_queries.h"
#include "query/script.h"
#include "query/search/saved_lists.h"

namespace tarn::query::govern {
namespace {

using policy::Fact;
using Statements = std::vector<std::string>;
namespace kinds = policy::kinds;

/// Each needs only those before it.
constexpr std::array kOrder = {kinds::kPrincipal, kinds::kMember,    kinds::kPolicy, kinds::kAttachment,
                               kinds::kLocation,  kinds::kWorkgroup, kinds::kTag,    kinds::kAssignment,
                               kinds::kOwner,     kinds::kMode,      kinds::kOptIn,  kinds::kFilter,
                               kinds::kGrant,     kinds::kDelegation};

std::optional<catalog::TableRecord> TableOf(const Edit& edit, const Fact& fact) {
  const std::string prefix = catalog::TableScope("");
  if (!fact.scope.starts_with(prefix)) return std::nullopt;
  std::optional<catalog::TableRecord> table =
      edit.catalog().FindTableByUuid(fact.scope.substr(prefix.size()));
  if (!table) throw policy::StaleDraft();
  return table;
}

/// No statement could say a tag or a grant on a column that has been dropped.
bool IsOnDroppedColumn(Edit& edit, const Fact& fact) {
  std::optional<policy::FieldRef> field;
  if (fact.kind == kinds::kAssignment) field = policy::ReadAssignment(fact).field;
  if (policy::IsGrant(fact)) field = policy::ReadGrant(fact).column;
  const std::optional<catalog::TableRecord> table = field ? TableOf(edit, fact) : std::nullopt;
  return field && table && field->FindIn(edit.ShapeOf(*table).schema) == nullptr;
}

std::string SpellOnObject(Edit& edit, const Fact& fact) {
  const std::optional<catalog::TableRecord> table = TableOf(edit, fact);
  const std::string alter =
      table ? "ALTER TABLE " + SpellTable(table->name)
            : "ALTER DATABASE " + QuoteName(fact.scope.substr(catalog::DatabaseScope("").size()));
  if (fact.kind == kinds::kOwner) return alter + " SET OWNER " + QuoteName(fact.subject);
  if (fact.kind == kinds::kOptIn) return alter + " OPT IN " + QuoteName(fact.subject);
  if (fact.kind == kinds::kMode)
    return alter + " SET ACCESS MODE " + (fact.body == "hybrid" ? "HYBRID" : "GOVERNED");
  if (fact.kind == kinds::kFilter && table) {
    const policy::DataFilter filter = policy::ReadFilter(fact);
    const iceberg::Schema& schema = edit.ShapeOf(*table).schema;
    return fmt::format("CREATE DATA FILTER {} ON {} {}", QuoteName(filter.name), SpellTable(table->name),

                       SpellFilter(filter, schema));
  }
  const policy::TagAssignment tag = policy::ReadAssignment(fact);
  return fmt::format(
      "{}{} SET TAG {} = {}", alter,
      tag.field && table ? " ALTER COLUMN " + SpellPath(tag.field->PathIn(edit.ShapeOf(*table).schema)) : "",
      QuoteName(tag.key), QuoteString(tag.value));
}

std::string Spell(Edit& edit, const Fact& fact) {
  if (!fact.scope.empty()) return SpellOnObject(edit, fact);
  const std::string key = QuoteName(fact.key);
  if (fact.kind == kinds::kPrincipal)
    return (fact.body == "role" ? "CREATE ROLE " : "CREATE USER ") + QuoteName(fact.subject);
  if (fact.kind == kinds::kMember) return "GRANT ROLE " + key + " TO " + QuoteName(fact.subject);
  if (fact.kind == kinds::kAttachment) return "GRANT POLICY " + key + " TO " + QuoteName(fact.subject);
  if (fact.kind == kinds::kPolicy) return "CREATE POLICY " + key + " AS " + QuoteString(fact.body);
  if (fact.kind == kinds::kLocation) return "CREATE DATA LOCATION " + QuoteString(fact.key);
  if (fact.kind == kinds::kTag)
    return "CREATE TAG " + key + " VALUES " + SpellValues(policy::ReadTagValues(fact));
  const std::string settings = SpellSettings(policy::ReadWorkgroup(fact));
  return "CREATE WORKGROUP " + key + (settings.empty() ? "" : " WITH (" + settings + ")");
}

/// One list for each kind of fact.
std::vector<Statements> SpellAll(Edit& edit, const policy::Draft& draft) {
  std::vector<Statements> sections;
  for (const char* kind : kOrder) {
    Statements statements;
    std::vector<policy::Grant> grants;
    for (const Fact& fact : draft.Find({{.kind = kind}})) {
      if (IsOnDroppedColumn(edit, fact)) continue;
      if (policy::IsGrant(fact)) {
        grants.push_back(policy::ReadGrant(fact));
      } else {
        statements.push_back(Spell(edit, fact));
      }
    }
    std::ranges::sort(statements);
    sections.push_back(grants.empty() ? std::move(statements)
                                      : SpellGrants(edit.catalog(), edit.shapes, grants));
  }
  return sections;
}

void RunScript(Edit& edit, const std::vector<StatementText>& statements) {
  for (const StatementText& statement : statements) {
    if (edit.context.cancel() != nullptr) edit.context.cancel()->ThrowIfCancelled();
    try {
      Cursor sql(statement.sql);
      const Change* change = FindChange(sql);
      if (change == nullptr) {
        throw Error(ErrorCode::kInvalidSql, "a policy file holds only statements that govern",
                    Hint{"`tarn policy export` shows the kinds"});
      }
      engine::CallDuckDb([&] { change->run(sql, edit); });
    } catch (const Error& error) {
      throw Error(error.code(), fmt::format("in the statement at line {}: {}", statement.line, error.what()),
                  Hint{error.hint()});
    }
  }
}

/// Tables are created, and so come to be owned, between exports. And a dropped column's tag still guards old
/// snapshots.
void KeepWhatFilesCannotKnow(Edit& edit) {
  for (const Fact& fact : edit.policy.Find({{.kind = kinds::kAuthor},
                                            {.kind = kinds::kCredential},
                                            {.kind = kinds::kLogin},
                                            {.kind = search::kListReaderFact},
                                            {.kind = kSavedQueryFact},
                                            {.kind = kinds::kFormerHistory}})) {
    if (!edit.policy.FindOne({.kind = kinds::kPrincipal, .subject = fact.subject})) edit.policy.Remove(fact);
  }
  for (const Fact& fact : edit.stored.Find({{.kind = kinds::kOwner}, {.kind = kinds::kAssignment}})) {
    if (fact.kind == kinds::kOwner
            ? edit.policy.Find({{kinds::kOwner, fact.scope}}).empty() &&
                  !edit.disowned.contains(fact.scope) &&
                  edit.policy.FindOne({.kind = kinds::kPrincipal, .subject = fact.subject})
            : IsOnDroppedColumn(edit, fact) &&
                  edit.policy.FindOne(policy::TagFact(policy::ReadAssignment(fact).key, {})))
      edit.policy.Store(fact);
  }
}

std::vector<std::vector<Cell>> Compare(const std::vector<Statements>& before,
                                       const std::vector<Statements>& after) {
  std::vector<std::vector<Cell>> rows;
  const auto add = [&](const char* change, const Statements& statements, const Statements& others) {
    const std::set<std::string> common(others.begin(), others.end());
    for (const std::string& statement : statements) {
      if (!common.contains(statement)) rows.push_back({std::string(change), statement});
    }
  };
  for (std::size_t i = 0; i < before.size(); ++i) {
    add("remove", before[i], after[i]);
    add("add", after[i], before[i]);
  }
  return rows;
}

}  // namespace

std::string ExportPolicy(StatementContext& context) {
  context.warehouse();
  std::string script;
  Commit(context, [&](Edit& edit) {
    edit.RequireAdministrator("export the policy");
    script.clear();
    for (const Statements& section : SpellAll(edit, edit.policy)) {
      if (!section.empty())
        script += fmt::format("{}{};\n", script.empty() ? "" : "\n", fmt::join(section, ";\n"));
    }
    return false;
  });
  return script;
}

void ApplyPolicy(StatementContext& context, std::string_view script, bool dry_run) {
  context.warehouse();
  const std::vector<StatementText> statements = SplitScript(script);
  // Such as what a failed export leaves behind.
  if (statements.empty() && !dry_run)
    throw Error(ErrorCode::kInvalidSql,
                "the policy file has no statement, so it would remove the whole policy");
  std::vector<std::vector<Cell>> changes;
  Commit(context, [&](Edit& edit) {
    edit.RequireAdministrator("compare or apply a policy file");
    edit.whole_file = true;
    for (const char* kind : kOrder) edit.policy.RemoveAll({.kind = kind});
    RunScript(edit, statements);
    KeepWhatFilesCannotKnow(edit);
    if (const auto unbacked = RemoveUnbacked(edit.policy, edit.catalog(), edit.shapes); !unbacked.empty()) {
      throw Error(ErrorCode::kInvalidSql,
                  "no grant option backs " + SpellGrants(edit.catalog(), edit.shapes, {unbacked[0]}).at(0));
    }
    changes = Compare(SpellAll(edit, edit.stored), SpellAll(edit, edit.policy));
    edit.warnings.clear();
    WarnOfWidening(edit);
    edit.report = changes.empty() ? "the policy is as the file says"
                                  : (dry_run ? "applying it would make " : "made ") +
                                        Counted(std::ssize(changes), "change");
    std::string& record = context.guard().activity().event().statement = "";
    for (const std::vector<Cell>& change : changes)
      record += fmt::format("{}: {};\n", std::get<std::string>(change[0]), std::get<std::string>(change[1]));
    return !dry_run && !changes.empty();
  });
  context.Answer({"change", "statement"}, changes);
}

}  // namespace tarn::query::govern
