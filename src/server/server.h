#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "lake/lake.h"
#include "net/http.h"

namespace tarn::server {

struct RouteInfo {
  std::string method;
  std::string path;
  bool open = false;
};

/// A lake as a service. Constructing it starts nothing.
class Server {
 public:
  /// `lake` must act as its owner.
  explicit Server(const Lake& lake);
  ~Server();

  std::vector<RouteInfo> routes() const;

  /// Creates the lake if there is none. By default it listens where tarn.yml says.
  void Start(const std::optional<net::Address>& listen);

  /// How clients reach it, once it has started.
  const std::string& url() const;

  /// Finishes or cancels what is running, and makes durable what was taken. False if a client has stalled so
  /// that its request cannot end: the process must then exit without destroying the server.
  bool Stop();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace tarn::server
