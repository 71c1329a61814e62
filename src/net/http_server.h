#pragma once

#include <filesystem>
#include <memory>

#include "net/http.h"

namespace tarn::net {

struct Request {
  std::string method;
  /// Both as they were sent, without the `?` between them.
  std::string path;
  std::string query;
  Headers headers;
  std::string peer;  ///< The client's address.
  /// Passes on the body as it arrives, never decompressed. Call it at most once, before the handler returns.
  /// Throws what the sink throws, and kInvalidInput if the body breaks off.
  std::function<void(const Sink&)> read_body;
  /// Whether the client has hung up. Thread-safe.
  std::function<bool()> abandoned;
};

struct Response {
  int status = 200;
  std::string content_type;
  std::string body;
  Headers headers;
  /// In place of `body`: called once the headers are sent. Its sink throws kCancelled if the client has gone.
  /// If it throws, the connection is cut, so that the client cannot take what came for the whole.
  std::function<void(const Sink&)> stream;
};

struct ServerOptions {
  Address address;
  /// PEM files. Without them it speaks plain HTTP.
  std::filesystem::path certificate;
  std::filesystem::path private_key;
  std::size_t most_connections = 0;
  /// A longer one is neither read nor skipped, and ends its connection.
  std::size_t longest_body = 0;
};

/// HTTP/1.1, with a thread for each connection.
class HttpServer {
 public:
  /// It must not throw. The request lives until the response has been sent.
  using Handler = std::function<Response(const std::shared_ptr<Request>&)>;

  /// Binds the address, and accepts nothing yet.
  HttpServer(const ServerOptions& options, Handler handler);
  ~HttpServer();

  int port() const;
  void Start();
  /// Accepts no more, and waits for the requests that have begun.
  void Stop();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace tarn::net
