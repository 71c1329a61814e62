#pragma once

#include <memory>
#include <string>

#include "base/metrics.h"
#include "lake/config.h"
#include "server/router.h"

namespace tarn::server {

/// What a server's parts share. It outlives them.
struct Context {
  /// Acts as the lake's owner, so it is for what tarn.yml asks for, and never for a caller. The lake exists.
  Lake lake;
  const lake::Config& config;
  Metrics metrics;
  /// How clients reach this server, without a last slash. Set before any Start().
  std::string url;
  /// Set when the server has waited long enough for work to end by itself.
  CancelToken out_of_time;
};

/// One of the things that a server does. A constructor starts nothing and touches neither lake nor network.
///
/// To stop, the server refuses new requests, calls each Drain(), waits for the requests that are running, and
/// calls each Stop().
class Part {
 public:
  virtual ~Part() = default;

  virtual void AddRoutes(Routes& /*routes*/) {}
  /// Before the first request. What it throws keeps the server from starting.
  virtual void Start() {}
  /// Begins no more work, and hurries what requests are waiting for. Does not wait.
  virtual void Drain() {}
  /// Makes durable what it has taken, and ends its threads. Also called if Start() never was, or failed.
  virtual void Stop() {}
  /// Sets its gauges, before each scrape.
  virtual void Measure() {}
};

std::unique_ptr<Part> NewNativeApi(Context& context);
std::unique_ptr<Part> NewConsole(Context& context);
std::unique_ptr<Part> NewQueryApis(Context& context);
std::unique_ptr<Part> NewIcebergApi(Context& context);
std::unique_ptr<Part> NewTrinoRules(Context& context);
std::unique_ptr<Part> NewPushIngest(Context& context);
std::unique_ptr<Part> NewWatchers(Context& context);
std::unique_ptr<Part> NewScheduler(Context& context);
std::unique_ptr<Part> NewDetection(Context& context);
std::unique_ptr<Part> NewDelivery(Context& context);

}  // namespace tarn::server
