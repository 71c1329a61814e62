#pragma once

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "policy/identity.h"
#include "policy/model.h"

// The rules. These functions read nothing but their arguments.
namespace tarn::policy {

/// A principal, with all that it has through its roles.
struct Caller {
  struct Policy {
    std::string name;
    std::string holder;
    IdentityPolicy rules;
  };

  std::string name;
  std::set<std::string> roles;
  std::vector<Policy> policies;
  /// Those that are on no one database or table.
  std::vector<Grant> grants;
};

struct TableShape {
  iceberg::Schema schema;
  /// Whether the ids stay with their fields, as in Iceberg.
  bool has_field_ids = false;
  /// The table property tarn.lineage.
  std::string lineage;
};

/// A database or a table, with what governs it for one caller.
struct Securable {
  Resource name;
  /// The principal or role of the caller's that owns it, and the one that is opted in, if any.
  std::string owned_by;
  std::string opted_in;
  bool hybrid = false;
  Tags database_tags;
  std::vector<TagAssignment> table_tags;
  /// The caller's, on the table and its database.
  std::vector<Grant> grants;
  std::map<std::string, DataFilter> filters;
  /// Called only when needed.
  std::function<const TableShape&()> shape;
  /// The sources whose tables the caller reads whole or, for alerts, the rules' reads that they may see.
  std::function<std::vector<std::string>()> sources_read_whole;

  /// Of the table, or of the database if that is what it is.
  Tags EffectiveTags() const;
};

/// The cells that one grant shows.
struct Window {
  std::optional<RowCondition> rows;
  /// By the id of each field that is no struct, outside lists and maps.
  std::map<int, Mask> cells;
  /// Those that the grant shows by name.
  std::set<int> named;
};

/// What a caller may read of a table.
struct Sight {
  bool whole = false;
  /// Unless it is whole: a row shows if any window has it, and a cell if a single one has its row and column.
  std::vector<Window> windows;
};

/// What the first lock says.
struct Verdict {
  const Caller::Policy* allowed_by = nullptr;
  const Caller::Policy* denied_by = nullptr;

  bool allowed() const { return allowed_by != nullptr && denied_by == nullptr; }
};

/// What became of one grant of the permission that was asked for.
struct Finding {
  enum class Result : std::uint8_t { kWhole, kPart, kTagMismatch, kColumnDropped };

  Grant grant;
  Result result = Result::kWhole;
};

/// What opens the second lock.
enum class Basis : std::uint8_t { kNothing, kGrants, kOwnership, kHybridMode, kAdministrator };

struct Decision {
  Verdict policy;
  Basis basis = Basis::kNothing;
  /// Whether the caller holds any permission on it. If not, it must look absent.
  bool known = false;
  Sight sight;
  /// Whether the caller has been given a part of the table, or was meant to be, and not all of it.
  bool filtered = false;
  /// The permission is held, but is not for a filtered caller.
  bool needs_whole = false;
  std::vector<Finding> findings;

  bool allowed() const { return policy.allowed() && basis != Basis::kNothing && !needs_whole; }
};

struct Request {
  Permission permission = Permission::kSelect;
  /// By default the permission's own.
  std::optional<Action> action;
  /// Counts only what the caller may pass on.
  bool passing_on = false;
};

Action ActionOf(Permission permission);
Verdict Evaluate(const Caller& caller, Action action, const Resource& resource);
bool IsAdministrator(const Caller& caller);

Decision Decide(const Caller& caller, const Securable& securable, const Request& request);

/// For the targets that are no database or table: the caller's grant that covers it, or null.
const Grant* FindGrant(const Caller& caller, Permission permission, const Target& target,
                       bool passing_on = false);

}  // namespace tarn::policy
