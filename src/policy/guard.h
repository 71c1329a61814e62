#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <string>

#include "policy/activity.h"
#include "policy/lookup.h"

namespace tarn::policy {

/// The one door: decides what a statement or a command may do, by the policy as it then stands. Not
/// thread-safe.
///
/// Each Require function throws kPermissionDenied. The first lock is tried by name, before anything is looked
/// up, so that its refusal says nothing of what exists.
class Guard {
 public:
  struct Setting {
    /// Null while there is no lake.
    const catalog::Warehouse* warehouse = nullptr;
    std::string lake_folder;
    /// By default StoredShapes().
    ShapeSource shapes;
  };

  /// An empty `principal` is the lake's owner, who may do anything. For one that onlooker.h spells, it
  /// decides as for the principal who is looked at; keeping an onlooker from changing things is up to the
  /// caller.
  Guard(Setting setting, const std::string& principal, Activity& activity);
  ~Guard();
  Guard(const Guard&) = delete;
  Guard& operator=(const Guard&) = delete;

  /// Makes the guard decide for another principal, such as a view's definer, while it lives.
  class Acting {
   public:
    /// With `passing_on`, only what they may pass on counts.
    Acting(Guard& guard, std::string principal, bool passing_on = false);
    ~Acting();
    Acting(const Acting&) = delete;
    Acting& operator=(const Acting&) = delete;

   private:
    Guard& guard_;
    std::string principal_;
    bool passing_on_;
  };

  /// For when the statement has created the lake.
  void SetWarehouse(const catalog::Warehouse* warehouse) { setting_.warehouse = warehouse; }
  Activity& activity() const { return activity_; }
  const ShapeSource& shapes() const { return setting_.shapes; }
  /// Whom it decides for now, and who runs the statement.
  const std::string& principal() const { return acting_; }
  const std::string& session_principal() const { return principal_; }
  bool passing_on() const { return passing_on_; }
  bool is_owner() const { return acting_.empty(); }
  bool IsAdministrator();
  std::set<std::string> Roles(const std::string& principal);

  /// Throws kNotFound for an unknown principal, and kPermissionDenied for one without a policy.
  void RequireEntry();
  bool Allows(Action action, const Resource& resource);
  void Require(Action action, const Resource& resource);
  /// `what` completes "only an administrator may ...".
  void RequireAdministrator(const std::string& what);

  /// Not for the lake's owner. Its policies are valid until the guard is next used.
  Decision Decide(const catalog::TableRecord& table, Request request);
  /// Whether it is listed. What the caller holds nothing on must look absent.
  bool Lists(const catalog::TableRecord& table);
  bool Lists(const std::string& database);
  /// Whether the caller holds anything on it. If not, notes the denial for the audit log.
  bool Knows(const catalog::TableRecord& table);
  bool Knows(const std::string& database);

  /// Also notes the table for the audit log.
  void Require(const Request& request, const catalog::TableRecord& table);
  /// For what tells of all of a table's rows and columns. `what` names it.
  void RequireWhole(const catalog::TableRecord& table, const std::string& what);
  /// Whose rights the table's query runs with. Throws if they have been dropped.
  const std::string& AuthorOf(const catalog::TableRecord& table);
  bool IsFiltered(const catalog::TableRecord& table);
  void RequireOnDatabase(const Request& request, const std::string& database);
  /// For the targets that are no database or table.
  void Require(Permission permission, const Target& target);
  /// For a location that the caller names. It may overlap only the table with this UUID.
  void RequireLocation(const std::string& location, const std::string& own_uuid = {});
  /// The names of those that the caller may use. The lake's owner may use any.
  std::set<std::string> Workgroups();
  /// The one that is named or, if none is, the caller's own. Throws kNotFound and kUsage too.
  Workgroup ChooseWorkgroup(const std::string& name);

  /// Runs `read` on one version of the policy, and again if that changes meanwhile.
  void Read(const std::function<void(const Draft&)>& read);

 private:
  struct Snapshot;

  const Caller& CallerOf(const std::string& principal);
  Decision DecideOnDatabase(const std::string& database, const Request& request);
  Error Lacks(const std::string& what, const std::string& explanation) const;

  Setting setting_;
  std::string principal_;
  std::string acting_;
  std::string onlooker_;
  bool passing_on_ = false;
  Activity& activity_;
  /// The last is current. The others may still be in use further up the stack.
  std::vector<std::unique_ptr<Snapshot>> snapshots_;
};

}  // namespace tarn::policy
