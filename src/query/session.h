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

/// One user's run of statements: it remembers USE. For one thread at a time.
///
/// Each statement sees every table at one snapshot, the newest when it starts. Statements run in order, and
/// the first that fails throws Error and ends the call; the session stays usable.
class Session {
 public:
  /// Must not outlive `service`.
  explicit Session(Service& service);
  ~Session();
  Session(Session&& other) noexcept;
  Session& operator=(Session&& other) noexcept;

  /// Runs statements that are separated by semicolons, and streams each one's rows to `sink`.
  Stats Run(std::string_view sql, ResultSink& sink, const CancelToken* cancel = nullptr);

  /// The same for a script with exactly one result, which goes to `write` as the bytes of a Parquet file.
  /// `write` is called on any thread, one call at a time. After a failure its bytes are of no use.
  Stats ExportParquet(std::string_view sql, const std::function<void(std::string_view)>& write,
                      const CancelToken* cancel = nullptr);

 private:
  class Runner;
  std::unique_ptr<Runner> runner_;
};

}  // namespace tarn::query
