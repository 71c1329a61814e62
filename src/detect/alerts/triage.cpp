#include <fmt/ranges.h>

#include <nlohmann/json.hpp>

#include "detect/alerts/access.h"
#include "detect/alerts/queue.h"
#include "query/alerts/finding.h"
#include "query/alerts/table_edit.h"
#include "query/alerts/tables.h"

namespace tarn::detect {
namespace {

using nlohmann::json;
using query::AlertStatus;
using query::NoteChange;

/// An alert's row is written again at each of its matches.
constexpr std::size_t kLongestHistory = 1000;

class Change {
 public:
  Change(query::StatementContext& context, const Triage& triage)
      : caller_(CallerOf(context)), comment_(triage.comment) {
    if (!triage.status && !triage.assignee && !triage.comment)
      throw Error(ErrorCode::kUsage, "there is no status, assignee or comment to give the alerts");
    if (triage.status) status_ = query::ParseAlertStatus(*triage.status);
    if (status_ == AlertStatus::kSuppressed) {
      throw Error(ErrorCode::kUsage, "only a suppression gives that status",
                  Hint{"archive the alert, and keep later ones quiet with `tarn alerts suppress`"});
    }
    if (triage.assignee) assignee_ = AssigneeOf(context, *triage.assignee);
    if (comment_) RequireText("the comment", *comment_);
  }

  /// For the audit log, whose readers may not see the alert, and so get no comment on it.
  std::string ToString() const {
    return fmt::format("{}{}{}", status_ ? " status " + NameOf(*status_) : "",
                       assignee_ ? fmt::format(" assignee {:?}", *assignee_) : "",
                       comment_ ? " comment" : "");
  }

  /// False if the alert is so already.
  bool Apply(json& alert) const {
    const auto length = [&] { return alert.at("unmapped").value("history", json()).size(); };
    const std::size_t before = length();
    if (status_ && *status_ != query::StatusOf(alert)) {
      SetStatus(alert, *status_);
      NoteChange(alert, caller_, "status", NameOf(*status_));
    }
    if (assignee_ && *assignee_ != alert.value("/assignee/name"_json_pointer, "")) {
      alert["assignee"] = assignee_->empty() ? json() : json{{"name", *assignee_}};
      NoteChange(alert, caller_, "assignee", assignee_->empty() ? "none" : *assignee_);
    }
    if (comment_) {
      if (before >= kLongestHistory) {
        throw Error(ErrorCode::kLimitExceeded,
                    fmt::format("an alert takes no comment after {} changes", FormatCount(kLongestHistory)));
      }
      alert["comment"] = *comment_;
      NoteChange(alert, caller_, "comment", *comment_);
    }
    return length() > before;
  }

 private:
  std::string caller_;
  std::optional<AlertStatus> status_;
  std::optional<std::string> assignee_;
  std::optional<std::string> comment_;
};

}  // namespace

json TriageAlerts(query::StatementContext& context, const Triage& triage) {
  const Change change(context, triage);
  std::string& statement = context.guard().activity().event().statement;
  statement += change.ToString();
  if (!context.guard().is_owner()) RequireTable(context, query::AlertsTable(), policy::Permission::kInsert);
  const std::set<std::string> ids =
      ResolveIds(context, query::AlertsTable(), "finding_info.uid", "alert", triage.ids);
  statement += fmt::format(" of {}", fmt::join(ids, " "));
  RecordStart(context, std::ssize(ids));
  query::RetryEdit(context.cancel(), [&] {
    query::TableEdit edit(context.service(), context.warehouse(), query::AlertsTable());
    std::size_t found = 0;
    edit.Read({"finding_info.uid", ids}, [&](json& alert, query::RowPlace place) {
      ++found;
      if (!change.Apply(alert)) return;
      edit.Remove(place);
      edit.Add(alert);
    });
    if (found < ids.size())
      throw Error(ErrorCode::kNotFound, "an alert was erased meanwhile, so none is changed");
    return query::TableEdit::Commit(context.warehouse(), {&edit});
  });
  return {{"ids", ids}};
}

}  // namespace tarn::detect
