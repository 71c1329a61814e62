#include "server/server.h"

#include <algorithm>
#include <future>
#include <thread>

#include "base/log.h"
#include "lake/background.h"
#include "lake/state.h"
#include "server/dispatcher.h"
#include "server/monitoring.h"

namespace tarn::server {
namespace {

using std::chrono::steady_clock;

constexpr auto kWatchEvery = std::chrono::milliseconds(100);
constexpr auto kTimeToCancel = std::chrono::seconds(4);

}  // namespace

struct Server::State {
  explicit State(const Lake& lake) : context{lake, lake.state().config} {
    // Detection fixes its starting point before anything takes logs in.
    for (const auto make : {NewNativeApi, NewQueryApis, NewIcebergApi, NewTrinoRules, NewDetection,
                            NewPushIngest, NewWatchers, NewScheduler, NewDelivery, NewConsole})
      parts.push_back(make(context));
    AddMonitoringRoutes(context, parts, routes);
    for (const auto& part : parts) part->AddRoutes(routes);
    dispatcher.emplace(context, routes);
  }

  void Watch(const std::stop_token& stop) {
    while (lake::Pause(stop, kWatchEvery)) {
      if (steady_clock::now() > deadline.load()) context.out_of_time.Cancel();
      dispatcher->CancelAbandoned();
    }
  }

  Context context;
  std::vector<std::unique_ptr<Part>> parts;
  Routes routes;
  std::optional<Dispatcher> dispatcher;
  std::optional<net::HttpServer> http;
  std::future<void> requests_ended;
  std::atomic<steady_clock::time_point> deadline = steady_clock::time_point::max();
  std::jthread watcher;
};

Server::Server(const Lake& lake) : state_(std::make_unique<State>(lake)) {}

Server::~Server() = default;

std::vector<RouteInfo> Server::routes() const {
  std::vector<RouteInfo> routes;
  routes.reserve(state_->routes.size());
  for (const Route& route : state_->routes) routes.push_back({route.method, route.path, route.open});
  return routes;
}

void Server::Start(const std::optional<net::Address>& listen) {
  Context& context = state_->context;
  const lake::ServerOptions& options = context.config.server;
  net::Address address = listen.value_or(options.listen);
  const std::size_t longest_body = std::ranges::max(state_->routes, {}, &Route::body_limit).body_limit;
  state_->http.emplace(net::ServerOptions{address, options.certificate, options.private_key,
                                          options.connections, 2 * longest_body},
                       [this](const auto& request) { return state_->dispatcher->Handle(request); });
  address.port = state_->http->port();
  const std::string url = (options.certificate.empty() ? "http://" : "https://") + address.ToString();
  context.url = UrlOf(options, address);
  context.lake.state().FindOrCreate();
  state_->watcher = std::jthread([this](const std::stop_token& stop) { state_->Watch(stop); });
  try {
    for (const auto& part : state_->parts) part->Start();
  } catch (const std::exception&) {
    context.out_of_time.Cancel();
    Stop();
    throw;
  }
  state_->http->Start();
  if (options.certificate.empty() && !address.loopback())
    Log(LogLevel::kWarning, "credentials and data cross the network in the clear",
        {{"hint", "set server.tls in tarn.yml, or put a proxy with TLS in front"}});
  Log(LogLevel::kInfo, "listening", {{"url", url}, {"lake", context.lake.state().folder.string()}});
}

const std::string& Server::url() const { return state_->context.url; }

bool Server::Stop() {
  state_->deadline = steady_clock::now() + state_->context.config.server.shutdown_timeout;
  state_->dispatcher->Refuse();
  for (const auto& part : state_->parts) part->Drain();
  state_->requests_ended = std::async(std::launch::async, [this] { state_->http->Stop(); });
  const bool ended =
      state_->requests_ended.wait_until(state_->deadline.load() + kTimeToCancel) == std::future_status::ready;
  for (const auto& part : state_->parts) part->Stop();
  return ended;
}

}  // namespace tarn::server
