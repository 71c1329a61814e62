#include "net/http_server.h"

#include <fmt/format.h>
#define CPPHTTPLIB_LISTEN_BACKLOG 1024
#include <httplib.h>

#include <future>

#include "base/error.h"
#include "base/text.h"

namespace tarn::net {
namespace {

constexpr const char* kKeptPrefix = "kept:";  // No header's name has a colon.
/// A length of zero that no client writes, which is not passed on.
constexpr const char* kImpliedLength = "0000000000000000000";

/// The library's pool may leave a connection queued behind one that is merely kept alive.
class ThreadForEach final : public httplib::TaskQueue {
 public:
  explicit ThreadForEach(std::size_t most) : most_(most) {}

  bool enqueue(std::function<void()> work) override {
    std::erase_if(threads_, [](const std::future<void>& thread) {
      return thread.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
    });
    if (threads_.size() == most_) return false;
    try {
      threads_.push_back(std::async(std::launch::async, std::move(work)));
    } catch (const std::system_error&) {
      return false;
    }
    return true;
  }

  void shutdown() override { threads_.clear(); }

 private:
  std::size_t most_;
  /// Only the listener's thread uses it. Dropping one joins it.
  std::vector<std::future<void>> threads_;
};

/// Keeps the library from decoding, parsing or cutting bodies.
void HideHeaders(httplib::Request& request) {
  for (const char* name : {"Content-Encoding", "Content-Type"}) {
    if (request.has_header(name))
      request.headers.emplace(kKeptPrefix + std::string(name), request.get_header_value(name));
    request.headers.erase(name);
  }
  request.ranges.clear();
}

void ReadBody(const httplib::ContentReader& reader, const Sink& sink, httplib::Response& response) {
  std::exception_ptr refusal;
  // The rest is skipped, because a client that is still sending would not read the reply.
  const bool whole = reader([&](const char* data, std::size_t size) {
    try {
      if (!refusal) sink({data, size});
    } catch (...) {
      refusal = std::current_exception();
    }
    return true;
  });
  if (!whole) response.set_header("Connection", "close");
  if (refusal) std::rethrow_exception(refusal);
  if (!whole) throw Error(ErrorCode::kInvalidInput, "the request's body broke off");
}

bool Stream(const std::function<void(const Sink&)>& stream, httplib::DataSink& out) {
  try {
    stream([&](std::string_view bytes) {
      // An empty chunk would end the body.
      if (!bytes.empty() && !out.write(bytes.data(), bytes.size()))
        throw Error(ErrorCode::kCancelled, "the client has gone");
    });
  } catch (const std::exception&) {
    return false;
  }
  out.done();
  return true;
}

/// abandoned() polls the socket and then peeks. If the handler took the body's last bytes between the two,
/// the peek would wait for more until it timed out, and hold up every request. A read notices a hang-up
/// itself.
void KeepPeeksFromReads(Request& request) {
  const auto turn = std::make_shared<std::mutex>();
  request.read_body = [turn, read = std::move(request.read_body)](const Sink& sink) {
    const std::scoped_lock lock(*turn);
    read(sink);
  };
  request.abandoned = [turn, peek = std::move(request.abandoned)] {
    const std::unique_lock lock(*turn, std::try_to_lock);
    return lock.owns_lock() && peek();
  };
}

void SkipBody(const Request& request) {
  try {
    request.read_body([](std::string_view /*bytes*/) {});
  } catch (
      const Error&) {  // NOLINT(bugprone-empty-catch): the work is done, and its reply ends the connection.
  }
}

void Serve(const HttpServer::Handler& handler, const httplib::Request& in, httplib::Response& out,
           const httplib::ContentReader* reader) {
  const std::size_t mark = in.target.find('?');
  const auto request =
      std::make_shared<Request>(Request{.method = in.method,
                                        .path = in.target.substr(0, mark),
                                        .query = mark == std::string::npos ? "" : in.target.substr(mark + 1),
                                        .peer = in.remote_addr,
                                        .read_body =
                                            [&](const Sink& sink) {
                                              if (reader != nullptr)
                                                ReadBody(*std::exchange(reader, nullptr), sink, out);
                                            },
                                        .abandoned = in.is_connection_closed});
  KeepPeeksFromReads(*request);
  for (const auto& [name, value] : in.headers)
    request->headers.emplace(ToLower(name.substr(name.find(':') + 1)), value);
  if (in.get_header_value("Content-Length") == kImpliedLength) request->headers.erase("content-length");

  Response response = handler(request);
  // The library would skip an unread body after the reply, and with it what had come of the next request.
  // After a refusal it tells the client to close.
  if (response.status < 400) SkipBody(*request);
  out.status = response.status;
  for (const auto& [name, value] : response.headers) out.set_header(name, value);
  if (response.stream) {
    out.set_chunked_content_provider(
        response.content_type,
        [request, stream = std::move(response.stream)](std::size_t /*offset*/, httplib::DataSink& sink) {
          return Stream(stream, sink);
        });
  } else if (!response.content_type.empty()) {
    out.set_content(std::move(response.body), response.content_type);
  }
}

/// Sees to it that the library holds no body, and reads nothing past one. True if `out` is the answer.
bool Prepare(const HttpServer::Handler& handler, httplib::Request& in, httplib::Response& out) {
  // The library asks again about a WebSocket, and skips a body only after that answer.
  if (httplib::detail::is_websocket_upgrade(in)) {
    in.headers.erase("Upgrade");
    return false;
  }
  HideHeaders(in);
  const bool coded = in.has_header("Transfer-Encoding");
  if (coded && !EqualsIgnoreCase(in.get_header_value("Transfer-Encoding"), "chunked")) {
    out.status = httplib::NotImplemented_501;
    out.set_content("the only Transfer-Encoding that this server takes is chunked\n", "text/plain");
    return true;
  }
  // Or it would take all that follows for the body.
  if (!coded && !in.has_header("Content-Length")) in.set_header("Content-Length", kImpliedLength);
  const bool has_reader =
      in.method == "POST" || in.method == "PUT" || in.method == "PATCH" || in.method == "DELETE";
  if (has_reader || (!coded && in.get_header_value_u64("Content-Length") == 0)) return false;
  // With no reader, the body can only be skipped after the reply.
  in.headers.erase("Connection");
  in.set_header("Connection", "close");
  Serve(handler, in, out, nullptr);
  return true;
}

std::unique_ptr<httplib::Server> NewServer(const ServerOptions& options) {
  if (options.certificate.empty()) return std::make_unique<httplib::Server>();
  auto server =
      std::make_unique<httplib::SSLServer>(options.certificate.c_str(), options.private_key.c_str());
  if (server->is_valid()) {
    // Or closing would wait for an idle client to answer. Every response marks its own end.
    SSL_CTX_set_quiet_shutdown(static_cast<SSL_CTX*>(server->tls_context()), 1);
    return server;
  }
  throw Error(
      ErrorCode::kInvalidConfig,
      fmt::format("cannot use the certificate {} with the key {}", options.certificate.string(),
                  options.private_key.string()),
      Hint{"both must be readable PEM files that belong together, and the key must have no passphrase"});
}

}  // namespace

struct HttpServer::State {
  Handler handler;
  std::unique_ptr<httplib::Server> server;
  int port = 0;
  std::jthread listener;
};

HttpServer::HttpServer(const ServerOptions& options, Handler handler)
    : state_(std::make_unique<State>(std::move(handler), NewServer(options))) {
  httplib::Server& server = *state_->server;
  server.new_task_queue = [most = options.most_connections] { return new ThreadForEach(most); };
  // By default a second server could bind the same port, and get half of the requests.
  server.set_socket_options([](socket_t socket) {
    const int yes = 1;
    setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
  });
  server.set_tcp_nodelay(true)
      .set_keep_alive_max_count(std::numeric_limits<int>::max())
      .set_keep_alive_timeout(75)  // Longer than load balancers keep theirs.
      .set_read_timeout(std::chrono::seconds(60))
      .set_write_timeout(std::chrono::minutes(10))
      .set_payload_max_length(options.longest_body)
      .set_pre_routing_handler([this](const httplib::Request& in, httplib::Response& out) {
        using enum httplib::Server::HandlerResponse;
        return Prepare(state_->handler, const_cast<httplib::Request&>(in), out) ? Handled : Unhandled;
      });

  const httplib::Server::Handler plain = [this](const httplib::Request& in, httplib::Response& out) {
    Serve(state_->handler, in, out, nullptr);
  };
  const httplib::Server::HandlerWithContentReader reading =
      [this](const httplib::Request& in, httplib::Response& out, const httplib::ContentReader& reader) {
        Serve(state_->handler, in, out, &reader);
      };
  const std::string any = R"([\s\S]*)";
  server.Get(any, plain).Options(any, plain);
  server.Post(any, reading).Put(any, reading).Patch(any, reading).Delete(any, reading);

  const auto& [host, port] = options.address;
  errno = 0;
  state_->port = port == 0 ? server.bind_to_any_port(host) : server.bind_to_port(host, port) ? port : -1;
  if (state_->port < 0) {
    throw Error(ErrorCode::kStorage,
                fmt::format("cannot listen on {}: {}", options.address.ToString(),
                            errno == 0 ? "no such host" : std::strerror(errno)),
                Hint{"choose another address with --listen"});
  }
}

HttpServer::~HttpServer() { Stop(); }

int HttpServer::port() const { return state_->port; }

void HttpServer::Start() {
  state_->listener = std::jthread([this] { state_->server->listen_after_bind(); });
  state_->server->wait_until_ready();
}

void HttpServer::Stop() {
  if (!state_->listener.joinable()) return;
  state_->server->stop();
  state_->listener = {};
}

}  // namespace tarn::net
