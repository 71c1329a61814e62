// EXPLAIN ACCESS: a row for each thing that bears on one decision, and last the decision.

#include <fmt/ranges.h>

#include <algorithm>

#include "policy/locations.h"
#include "policy/windows.h"
#include "query/access/row_condition.h"
#include "query/commands/clauses.h"
#include "query/define/view.h"
#include "query/govern/inspection.h"
#include "query/govern/reading.h"
#include "query/govern/spelling.h"

namespace tarn::query::govern {
namespace {

using policy::Basis;
using policy::Decision;
using policy::Finding;
using policy::Permission;
using Kind = policy::Target::Kind;

class Explanation {
 public:
  Explanation(StatementContext& context, const policy::Draft& draft, Privileges asked,
              const std::string& principal)
      : context_(context),
        draft_(draft),
        asked_(std::move(asked)),
        caller_(LoadCaller(draft, principal)),
        on_(SpellTarget(catalog_, asked_.object.target)) {}

  Rows Explain() {
    const Object& object = asked_.object;
    if (object.table || object.target.kind == Kind::kDatabase) {
      const policy::Lookup lookup(draft_, catalog_, shapes_, caller_);
      ExplainData(object.table ? lookup.Table(*object.table) : lookup.Database(object.target.name));
    } else {
      ExplainPolicy(ActionOf(permission_), {});
      object.target.kind == Kind::kLocation ? ExplainLocation() : ExplainOther();
    }
    if (!causes_.empty()) {
      Add("decision", "denied", fmt::format("{}", fmt::join(causes_, ", and ")),
          fmt::format("{}", fmt::join(remedies_, "; ")));
    } else {
      Add("decision", "allowed", outcome_);
    }
    return std::move(rows_);
  }

 private:
  void Add(const std::string& check, const std::string& result, const std::string& detail,
           const std::string& remedy = {}) {
    rows_.push_back({check, result, detail, OrNull(remedy)});
  }

  void Deny(const std::string& check, const std::string& detail, const std::string& cause,
            const std::string& remedy) {
    Add(check, "denied", detail, remedy);
    causes_.push_back(cause);
    if (!remedy.empty()) remedies_.push_back(remedy);
  }

  std::string Spell(const policy::Grant& grant) const {
    return SpellGrants(catalog_, shapes_, {grant}).at(0);
  }
  std::string Granting(Permission permission, const std::string& columns = {}) const {
    return fmt::format("GRANT {}{}{} TO {}", NameOf(permission), columns, on_.empty() ? "" : " ON " + on_,
                       QuoteName(caller_.name));
  }
  std::string Altering() const { return (asked_.object.table ? "ALTER TABLE " : "ALTER ") + on_; }

  void ExplainPolicy(policy::Action action, const policy::Resource& resource) {
    const policy::Verdict verdict = Evaluate(caller_, action, resource);
    const std::string what = fmt::format("{} on {}", NameOf(action), resource.ToString());
    const auto* denied_by = verdict.denied_by != nullptr
                                ? verdict.denied_by
                                : Evaluate(caller_, policy::Action::kConnect, {}).denied_by;
    if (denied_by != nullptr) {
      Deny("identity policy",
           fmt::format("{}, held by {}, denies {}", denied_by->name, denied_by->holder, what),
           "an identity policy denies it",
           fmt::format("REVOKE POLICY {} FROM {}", QuoteName(denied_by->name), QuoteName(denied_by->holder)));
    }
    if (verdict.allowed_by == nullptr) {
      Deny("identity policy", fmt::format("no policy of {} allows {}", caller_.name, what),
           "no identity policy allows it",
           fmt::format("GRANT POLICY {} TO {}", BuiltInPolicyFor(action), QuoteName(caller_.name)));
    } else if (denied_by == nullptr) {
      Add("identity policy", "allowed",
          fmt::format("{}, held by {}, allows {}", verdict.allowed_by->name, verdict.allowed_by->holder,
                      what));
    }
  }

  void ExplainMode(const policy::Securable& securable) {
    if (!securable.hybrid) return;
    if (!securable.opted_in.empty())
      return Add("hybrid mode", "opted in",
                 securable.opted_in + " is opted in, so grants and data filters apply");
    Add("hybrid mode", "not opted in",
        caller_.name +
            " is not opted in, so the identity policy alone decides, and no grant or data filter applies",
        Altering() + " OPT IN " + QuoteName(caller_.name));
  }

  void ExplainMismatch(const policy::Grant& grant, const policy::Securable& securable) {
    const policy::Tags tags = securable.EffectiveTags();
    std::vector<std::string> causes;
    std::vector<std::string> settings;
    for (const auto& [key, values] : grant.on.tags) {
      const auto tag = tags.find(key);
      if (tag != tags.end() && values.contains(tag->second)) continue;
      settings.push_back(QuoteName(key) + " = " + QuoteString(*values.begin()));
      if (tag == tags.end()) {
        causes.push_back("it has no tag " + key);
        continue;
      }
      std::string& cause = causes.emplace_back(fmt::format("it has {} = {}", key, QuoteString(tag->second)));
      if (const auto above = securable.database_tags.find(key);
          asked_.object.table && above != securable.database_tags.end())
        cause += above->second == tag->second
                     ? ", as its database has"
                     : ", which overrides its database's " + QuoteString(above->second);
    }
    if (causes.empty()) causes.emplace_back("the tags of its columns override the table's");
    Add("tag grant", "tag mismatch", fmt::format("{}: {}", Spell(grant), fmt::join(causes, "; ")),
        settings.empty() ? "" : fmt::format("{} SET TAG {}", Altering(), fmt::join(settings, ", ")));
  }

  void ExplainFinding(const Finding& finding, const policy::Securable& securable, const Decision& decision) {
    const policy::Grant& grant = finding.grant;
    if (finding.result == Finding::Result::kTagMismatch) return ExplainMismatch(grant, securable);
    const char* check = grant.on.tags.empty() ? "grant" : "tag grant";
    std::string detail = Spell(grant);
    const auto filter = securable.filters.find(grant.filter);
    const bool shows_filter = detailed_ && filter != securable.filters.end();
    if (finding.result == Finding::Result::kColumnDropped) {
      const policy::FieldRef* dropped =
          shows_filter ? filter->second.FindDropped(securable.shape().schema) : nullptr;
      return Add(check, "column dropped",
                 fmt::format("{}: {}, so it gives nothing", detail,
                             dropped != nullptr ? SpellPath(dropped->path) + " has been dropped"
                                                : "it is disabled, or names a dropped column"),
                 grant.column ? ""
                              : fmt::format("CREATE OR REPLACE DATA FILTER {} ON {} ...",
                                            QuoteName(grant.filter), on_));
    }
    if (shows_filter) detail += ": " + SpellFilter(filter->second, securable.shape().schema);
    std::string remedy;
    if (finding.result == Finding::Result::kPart && !grant.on.tags.empty()) {
      detail += ": only the columns whose own tags match";
      for (const policy::TagAssignment& tag : securable.table_tags) {
        if (!detailed_ || !tag.field || tag.field->FindIn(securable.shape().schema) != nullptr ||
            !grant.on.tags.contains(tag.key) || grant.on.tags.at(tag.key).contains(tag.value))
          continue;
        const std::string column = SpellPath(tag.field->path);
        detail += fmt::format("; the dropped column {} does not, and old snapshots may have it", column);
        remedy = fmt::format("{} ALTER COLUMN {} UNSET TAG {}", Altering(), column, QuoteName(tag.key));
      }
    }
    Add(check, finding.result == Finding::Result::kPart && decision.sight.whole ? "overridden" : "allowed",
        detail, remedy);
  }

  void ExplainBasis(const policy::Securable& securable, const Decision& decision) {
    if (decision.basis == Basis::kOwnership) Add("owner", "allowed", securable.owned_by + " owns it");
    if (decision.basis == Basis::kAdministrator)
      Add("administrator", "allowed", "an administrator may describe everything");
    if (decision.basis == Basis::kNothing) {
      Deny("grant", fmt::format("no grant of {} gives {} on it", caller_.name, NameOf(permission_)),
           "no grant gives it", Granting(permission_));
    }
    if (permission_ == Permission::kDescribe && decision.filtered && decision.sight.windows.empty()) {
      Deny("column", "no column is left of those that were granted", "there is no column to describe",
           Granting(Permission::kSelect));
    }
    // A principal who may only delete has no sight yet, but would not be filtered once given it.
    if (decision.needs_whole ||
        (permission_ == Permission::kDelete && asked_.object.table && !decision.sight.whole)) {
      Deny("whole table",
           fmt::format("{} is only for those who may read all of the table", NameOf(permission_)),
           "not all of the table may be read", Granting(Permission::kSelect));
    }
  }

  void ExplainColumns(const policy::Securable& table, const Decision& decision) {
    const iceberg::Schema& schema = table.shape().schema;
    for (const iceberg::ColumnPath& path : asked_.columns) {
      const iceberg::Field* field = iceberg::FindColumn(schema, path);
      const bool shows = field != nullptr && Shows(decision.sight, *field);
      if (field == nullptr || (!shows && !detailed_ && decision.filtered)) iceberg::RequireColumn({}, path);
      const std::string name = SpellPath(ReferTo(table.shape(), path).path);
      if (shows) {
        Add("column", "allowed",
            name + (AlwaysClear(decision.sight, *field) ? " shows" : " is masked, or shows only in part"));
      } else {
        Deny("column", "no grant covers " + name + ", or it derives from a column that is hidden",
             name + " is hidden", Granting(Permission::kSelect, " (" + name + ")"));
      }
    }
    if (decision.sight.whole) outcome_ = "every row and column shows";
    if (!decision.filtered) return;
    const bool all_rows = std::ranges::any_of(decision.sight.windows,
                                              [](const policy::Window& window) { return !window.rows; });
    outcome_ = all_rows ? "every row shows" : "only the rows of the data filters show";
    std::map<std::string, std::vector<std::string>> columns;
    for (const iceberg::Field& column : schema.fields) {
      for (const int leaf : policy::LeavesOf(column)) {
        const iceberg::Field& field = *schema.FindById(leaf);
        const bool shows = Shows(decision.sight, field);
        if (shows ? !AlwaysClear(decision.sight, field) : detailed_)
          columns[shows ? "masked, or NULL in some rows" : "hidden"].push_back(
              iceberg::ColumnName(schema, leaf));
      }
    }
    for (const auto& [state, names] : columns)
      outcome_ += fmt::format("; {}: {}", state, fmt::join(names, ", "));
  }

  /// In Lake Formation an unregistered location turns filters off. Here it only means that nobody has said
  /// that the place is the lake's to guard.
  void ExplainTableLocation(const catalog::TableRecord& table) {
    if (table.location.empty() || !detailed_) return;
    const catalog::Warehouse& warehouse = context_.warehouse();
    const std::string place = warehouse.Locate(table.location);
    if (const std::string registered = RegisteredLocationOf(draft_, place); !registered.empty()) {
      Add("location", "registered", "its files are in the data location " + QuoteString(registered));
    } else if (!warehouse.OwnSpelling(table.location).starts_with(warehouse.root() + "/")) {
      Add("location", "not registered",
          "its files are in no registered data location: grants and filters apply all the same, but not to "
          "whoever "
          "can open the files directly",
          "CREATE DATA LOCATION " + QuoteString(place));
    }
  }

  void ExplainData(const policy::Securable& securable) {
    const Decision decision = Decide(caller_, securable, {permission_});
    ExplainPolicy(ActionOf(permission_), securable.name);
    if (permission_ == Permission::kDelete && asked_.object.table && decision.policy.allowed())
      ExplainPolicy(policy::Action::kSelect, securable.name);
    ExplainMode(securable);
    for (const Finding& finding : decision.findings) ExplainFinding(finding, securable, decision);
    ExplainBasis(securable, decision);
    if (!asked_.object.table) return;
    if (permission_ == Permission::kSelect) ExplainColumns(securable, decision);
    const catalog::TableRecord& table = *asked_.object.table;
    if (permission_ == Permission::kSelect && table.kind == catalog::TableKind::kView &&
        !ViewDefinition::Of(table).definer)
      outcome_ =
          fmt::format("as far as {} may read the tables beneath this view, {}", caller_.name, outcome_);
    ExplainTableLocation(table);
  }

  void ExplainLocation() {
    const policy::LocationVerdict verdict =
        JudgeLocation(draft_, context_.warehouse(), context_.service().lake().folder, caller_,
                      asked_.object.target.name, "");
    if (verdict.registered.empty()) {
      Deny("location", "it is in no registered data location", "the location is not registered",
           "CREATE DATA LOCATION " + QuoteString(verdict.place));
    } else {
      Add("location", "registered", "it is in the data location " + QuoteString(verdict.registered));
    }
    ExplainOther();
    if (!verdict.overlap.empty() && (detailed_ || verdict.grant))
      Deny("overlap", "it overlaps " + verdict.overlap + ", which no grant opens",
           "it overlaps " + verdict.overlap, "");
  }

  void ExplainOther() {
    const policy::Target& target = asked_.object.target;
    const bool in_a_workgroup =
        std::ranges::count(caller_.grants, Kind::kWorkgroup,
                           [](const policy::Grant& grant) { return grant.on.kind; }) > 0;
    if (const policy::Grant* grant = FindGrant(caller_, permission_, target)) {
      Add("grant", "allowed", Spell(*grant));
    } else if (target.kind == Kind::kLake && IsAdministrator(caller_)) {
      Add("administrator", "allowed", "an administrator may create databases");
    } else if (target == policy::Target{Kind::kWorkgroup, policy::kDefaultWorkgroup} && !in_a_workgroup) {
      Add("grant", "allowed", "it is the workgroup of those who have been granted none");
    } else {
      Deny("grant", fmt::format("no grant of {} gives {} on it", caller_.name, NameOf(permission_)),
           "no grant gives it", Granting(permission_));
    }
  }

  StatementContext& context_;
  catalog::Catalog& catalog_ = context_.warehouse().catalog();
  const policy::Draft& draft_;
  policy::ShapeSource shapes_ = AllShapes(context_);
  /// Others than administrators are told nothing of hidden columns or of what filters say.
  bool detailed_ = context_.guard().IsAdministrator();
  Privileges asked_;
  Permission permission_ = asked_.permissions.at(0);
  policy::Caller caller_;
  std::string on_;
  Rows rows_;
  std::vector<std::string> causes_;
  std::vector<std::string> remedies_;
  std::string outcome_ = "both locks are open";
};

}  // namespace

void ExplainAccess(Cursor& sql, StatementContext& context) {
  AnswerFromPolicy(
      sql, context, {"check", "result", "detail", "remedy"}, [&](Cursor& rest, const policy::Draft& draft) {
        Privileges asked = ReadPrivileges(rest, context, draft);
        const std::string principal = ReadSubject(rest, context);
        if (asked.permissions.size() != 1 || !asked.filter.empty() || !asked.object.target.tags.empty())
          throw Error(ErrorCode::kInvalidSql,
                      "EXPLAIN ACCESS takes one permission, on something that has a name");
        if (principal.empty() || principal == policy::kOwnerName)
          return Rows{
              {"decision", "allowed", "the lake's owner holds every right; FOR names a user or a role", {}}};
        return Explanation(context, draft, std::move(asked), principal).Explain();
      });
}

}  // namespace tarn::query::govern
