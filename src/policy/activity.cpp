#include "policy/activity.h"

#include <algorithm>

#include "base/uuid.h"
#include "policy/onlooker.h"

namespace tarn::policy {
namespace {

constexpr std::int64_t kBatchRecords = 2000;

/// Takes the user and the password out of each URL. What it takes has no quote, bracket, space or comment in
/// it, so nobody can hide a part of their statement in this way.
std::string WithoutCredentials(std::string text) {
  for (std::size_t at = 0; (at = text.find("://", at)) != std::string::npos;) {
    at += 3;
    const std::string_view url =
        std::string_view(text).substr(at, text.find_first_of("'\"`*(),; \t\r\n\f\v", at) - at);
    // A secret key may have a slash in it, and a path an @.
    const std::size_t colon = url.find(':');
    const std::size_t end = url.rfind('@');
    const bool has_password = end != std::string_view::npos && colon < std::min(end, url.find('/'));
    if (has_password && url[url.find_first_not_of("0123456789", colon + 1)] != '/') {
      text.replace(at, end, "***");
    } else {
      at += url.size();
    }
  }
  return text;
}

}  // namespace

Activity::Activity(const std::string& principal, std::string action, std::string statement)
    : event_{.query_id = NewUuid(),
             .principal = principal.empty() ? kOwnerName : AuditedName(principal),
             .action = std::move(action),
             .statement = WithoutCredentials(std::move(statement))} {}

void Activity::NoteTable(const std::string& table, std::optional<std::int64_t> snapshot) {
  const std::scoped_lock lock(mutex_);
  for (std::size_t i = 0; i < event_.tables.size(); ++i) {
    if (event_.tables[i] != table) continue;
    if (!event_.snapshots[i]) event_.snapshots[i] = snapshot;
    if (!snapshot || event_.snapshots[i] == snapshot) return;
  }
  event_.tables.push_back(table);
  event_.snapshots.push_back(snapshot);
}

void Activity::NoteColumn(const std::string& table, const std::string& column) {
  const std::scoped_lock lock(mutex_);
  std::string name = table + "." + column;
  const auto place = std::ranges::lower_bound(event_.columns, name);
  if (place == event_.columns.end() || *place != name) event_.columns.insert(place, std::move(name));
}

void Activity::NoteDenial(const std::string& reason) {
  const std::scoped_lock lock(mutex_);
  denial_ = reason;
}

void Activity::NoteCause(const std::string& reason) {
  const std::scoped_lock lock(mutex_);
  if (cause_.empty()) cause_ = reason;
}

catalog::AuditAppend Activity::Record(const char* outcome) {
  const std::scoped_lock lock(mutex_);
  event_.outcome = outcome;
  event_.duration_ms =
      std::chrono::duration_cast<std::chrono::milliseconds>(std::chrono::steady_clock::now() - began_)
          .count();
  catalog::AuditAppend append = Seal(event_);
  append.seal = [this, seal = std::move(append.seal)](std::int64_t sequence, const std::string& previous) {
    if (sequence % kBatchRecords == 0) completed_batch_ = true;
    return seal(sequence, previous);
  };
  return append;
}

void Activity::Start(catalog::Catalog& catalog) {
  if (started_ || ended_ || catalog.read_only()) return;
  catalog.audit().Append(Record("started"));
  started_ = true;
}

void Activity::RecordErasedText(catalog::Catalog& catalog, const std::set<std::int64_t>& sequences) const {
  if (sequences.empty()) return;
  catalog.audit().Append(Seal({.query_id = event_.query_id,
                               .principal = event_.principal,
                               .action = "erase text",
                               .outcome = "started",
                               .row_count = std::ssize(sequences),
                               .erased = {sequences.begin(), sequences.end()}}));
}

catalog::AuditAppend Activity::Success() { return Record("succeeded"); }

void Activity::End(catalog::Catalog& catalog, const Error* failure) {
  if (ended_ || catalog.read_only()) return;
  const char* outcome = "succeeded";
  if (failure != nullptr) {
    outcome = !denial_.empty() || failure->code() == ErrorCode::kPermissionDenied ? "denied" : "failed";
    event_.error_code = ErrorCodeName(failure->code());
    event_.reason = denial_.empty() ? cause_ : denial_;
    if (event_.reason.empty()) event_.reason = failure->what();
    event_.reason = WithoutCredentials(std::move(event_.reason));
  }
  catalog.audit().Append(Record(outcome));
  ended_ = true;
}

}  // namespace tarn::policy
