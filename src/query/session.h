#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "base/cancel.h"
#include "query/result.h"

namespace tarn::query {

class Service;
struct SessionState;

/// A policy file may be this many times as long as Limits::sql_size.
inline constexpr std::size_t kPolicyFileFactor = 16;

struct SessionOptions {
  /// A user or a role; empty for the lake's owner. Each statement goes by the policy as it then stands.
  std::string principal;
  /// Empty for the principal's own.
  std::string workgroup;
  /// Where it starts, as after USE. Empty for `logs`.
  std::string database;
  /// Refuses every statement that changes or writes anything.
  bool read_only = false;
};

/// One user's run of statements: it remembers USE. For one thread at a time.
///
/// Each statement sees every table at one snapshot, the newest when it starts. Statements run in order, and
/// the first that fails throws Error and ends the call; the session stays usable.
class Session {
 public:
  /// Must not outlive `service`.
  explicit Session(Service& service, SessionOptions options = {});
  ~Session();
  Session(Session&& other) noexcept;
  Session& operator=(Session&& other) noexcept;

  /// Runs statements that are separated by semicolons, and streams each one's rows to `sink`.
  Stats Run(std::string_view sql, ResultSink& sink, const CancelToken* cancel = nullptr);

  /// The same for rows that are to leave the lake as a file, which needs the action tarn:Export.
  Stats Export(std::string_view sql, ResultSink& sink, const CancelToken* cancel = nullptr);

  /// The same for a script with exactly one result, which goes to `write` as the bytes of a Parquet file.
  /// `write` is called on any thread, one call at a time. After a failure its bytes are of no use.
  Stats ExportParquet(std::string_view sql, const std::function<void(std::string_view)>& write,
                      const CancelToken* cancel = nullptr);

  /// The one that USE last chose.
  std::string database() const;

  /// The whole policy, as a script of SQL. For administrators.
  std::string ExportPolicy();
  /// Makes the policy what such a script says, all at once, or with `dry_run` changes nothing. `sink` gets a
  /// row for each statement that goes or comes. For administrators.
  void ApplyPolicy(std::string_view script, bool dry_run, ResultSink& sink,
                   const CancelToken* cancel = nullptr);

 private:
  std::unique_ptr<SessionState> state_;
};

}  // namespace tarn::query
