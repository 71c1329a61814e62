#pragma once

#include <memory>
#include <thread>

#include "base/cancel.h"
#include "base/metrics.h"
#include "lake/lake.h"

namespace tarn::detect {
class Runner;
}

// Live detection: rules, saved lists and the watch for silence, over what is committed to the lake.
namespace tarn::lake {

/// The `state` of a row of DetectOnce() that did not succeed.
inline constexpr const char* kDetectionFailed = "failed";

/// Gives each detector what has been committed since its last pass, then sends the alerts that are due.
/// `sink` gets a row for each detector and destination. For administrators; safe beside a server. `cancel`
/// may be null.
void DetectOnce(const Lake& lake, query::ResultSink& sink, const CancelToken* cancel = nullptr);

/// How far each detector has come in each table, and what is wrong. For administrators; changes nothing.
void ShowDetection(const Lake& lake, query::ResultSink& sink);

/// A server's. Of a lake's servers, one at a time does the work.
class LiveDetection {
 public:
  /// `lake` acts as its owner. Must not outlive either.
  LiveDetection(const Lake& lake, Metrics& metrics);
  ~LiveDetection();
  LiveDetection(const LiveDetection&) = delete;
  LiveDetection& operator=(const LiveDetection&) = delete;

  /// Whatever is committed after it returns will be examined. Throws if the rules cannot be read.
  void Start();
  /// Gives up the passes that are running, which come again. Does not wait.
  void Drain();
  void Stop();

 private:
  const Lake& lake_;
  Metrics& metrics_;
  std::unique_ptr<detect::Runner> runner_;
  std::jthread thread_;
};

}  // namespace tarn::lake
