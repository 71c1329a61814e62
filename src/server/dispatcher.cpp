#include "server/dispatcher.h"

#include <fmt/ranges.h>

#include <nlohmann/json.hpp>
#include <ranges>
#include <set>

#include "base/log.h"
#include "base/text.h"
#include "lake/admission.h"
#include "server/identity/browser_session.h"
#include "server/identity/signature.h"
#include "server/identity/view_as.h"

namespace tarn::server {
namespace {

using PathParameters = std::map<std::string, std::string>;

constexpr Metric kRequests{"tarn_http_requests_total", Metric::Kind::kCounter,
                           "Requests, by route and status."};
constexpr Metric kDuration{"tarn_http_request_seconds", Metric::Kind::kSeconds,
                           "How long requests took, by route."};

std::vector<std::string_view> Segments(std::string_view path) {
  if (path.ends_with('/')) path.remove_suffix(1);
  std::vector<std::string_view> segments;
  for (const auto segment : std::views::split(path, '/'))
    segments.emplace_back(segment.begin(), segment.end());
  return segments;
}

std::optional<PathParameters> Match(const Route& route, const std::vector<std::string_view>& segments) {
  const std::vector<std::string_view> pattern = Segments(route.path);
  if (pattern.size() != segments.size()) return std::nullopt;
  PathParameters parameters;
  for (std::size_t i = 0; i < pattern.size(); ++i) {
    if (pattern[i].starts_with('{') && !segments[i].empty()) {
      parameters.emplace(pattern[i].substr(1, pattern[i].size() - 2), net::PercentDecode(segments[i]));
    } else if (pattern[i] != segments[i]) {
      return std::nullopt;
    }
  }
  return parameters;
}

/// For the exception in flight.
Failure CurrentFailure() {
  try {
    throw;
  } catch (const HttpError& error) {
    return error.failure();
  } catch (const Error& error) {
    return FailureOf(error);
  } catch (const nlohmann::json::exception& error) {
    const std::string cause = error.what();
    return {400, "USAGE",
            "the request's JSON is not as this route expects:" + cause.substr(cause.find(']') + 1)};
  } catch (const std::bad_alloc&) {
    return Overloaded("the server is out of memory").failure();
  } catch (const std::exception& error) {
    return {500, "INTERNAL", error.what()};
  }
}

}  // namespace

/// A call, for as long as it runs.
class Dispatcher::Visit {
 public:
  Visit(Dispatcher& dispatcher, const Route& route, std::shared_ptr<net::Request> request,
        PathParameters parameters)
      : call(std::move(request), std::move(parameters), route.body_limit),
        dispatcher_(dispatcher),
        route_(route) {
    const std::scoped_lock lock(dispatcher_.mutex_);
    place_ = dispatcher_.running_.insert(dispatcher_.running_.end(), &call);
  }
  Visit(const Visit&) = delete;
  Visit& operator=(const Visit&) = delete;

  // NOLINTNEXTLINE(bugprone-exception-escape): only if memory runs out.
  ~Visit() {
    {
      const std::scoped_lock lock(dispatcher_.mutex_);
      dispatcher_.running_.erase(place_);
    }
    // The pattern, because a path or a query may hold a secret or a value.
    const std::string route = route_.method + " " + route_.path;
    const Micros took = Now() - began_;
    Metrics& metrics = dispatcher_.context_.metrics;
    metrics.Record(kRequests, {{"route", route}, {"status", std::to_string(status)}});
    metrics.Record(kDuration, {{"route", route}}, static_cast<double>(took) / kMicrosPerSecond);
    if (status == 200 && (route_.path == "/healthz" || route_.path == "/metrics")) return;
    LogFields fields = {
        {"route", route}, {"status", status}, {"ms", took / kMicrosPerMilli}, {"peer", call.http().peer}};
    if (admitted)
      fields.insert(fields.end(),
                    {{"principal", call.identity().principal}, {"credential", call.identity().credential}});
    if (!code.empty()) fields.emplace_back("code", code);
    Log(status >= 500 ? LogLevel::kError : LogLevel::kInfo, "request", fields);
  }

  Call call;
  bool admitted = false;
  int status = 0;
  std::string code;

 private:
  Dispatcher& dispatcher_;
  const Route& route_;
  std::list<Call*>::iterator place_;
  Micros began_ = Now();
};

Dispatcher::Dispatcher(Context& context, Routes routes) : context_(context), routes_(std::move(routes)) {
  if (context.config.server.oidc) oidc_.emplace(*context.config.server.oidc);
}

net::Response Dispatcher::Handle(const std::shared_ptr<net::Request>& request) {
  const std::vector<std::string_view> segments = Segments(request->path);
  std::set<std::string> methods;
  for (const Route& route : routes_) {
    std::optional<PathParameters> parameters = Match(route, segments);
    if (parameters) methods.insert(route.method);
    if (!parameters || route.method != request->method) continue;
    const auto visit = std::make_shared<Visit>(*this, route, request, std::move(*parameters));
    net::Response response = Run(route, *visit);
    visit->status = response.status;
    if (!response.headers.contains("cache-control")) response.headers.emplace("cache-control", "no-store");
    response.headers.emplace("x-content-type-options", "nosniff");
    if (response.stream)
      response.stream = [visit, stream = std::move(response.stream)](const net::Sink& sink) { stream(sink); };
    return response;
  }
  if (methods.empty())
    return NativeFailure(
        {404, "NOT_FOUND", "there is no such route", "/api/v1/openapi.json describes the native API"});
  const std::string allowed = fmt::to_string(fmt::join(methods, ", "));
  net::Response response = NativeFailure({405, "USAGE", "this route takes " + allowed});
  response.headers.emplace("allow", allowed);
  return response;
}

net::Response Dispatcher::Run(const Route& route, Visit& visit) {
  try {
    if (refusing_)
      throw HttpError({503,
                       "UNAVAILABLE",
                       "the server is stopping",
                       "",
                       {{"retry-after", "1"}, {"connection", "close"}}});
    if (!route.open) {
      const lake::Identity identity = Authenticate(route, visit.call);
      visit.call.Admit(context_.lake, identity, PrincipalFor(route, visit.call, identity));
      visit.admitted = true;
      lake::RequireAction(visit.call.lake(), policy::Action::kConnect, route.method + " " + route.path);
    }
    return route.handle(visit.call);
  } catch (const std::exception&) {
    Failure failure = CurrentFailure();
    if (failure.status == 401) failure.headers.emplace("www-authenticate", "Bearer");
    if (failure.status >= 500 && !visit.admitted && failure.code != "UNAVAILABLE") {
      Log(LogLevel::kError, "cannot admit a request", {{"code", failure.code}, {"cause", failure.message}});
      failure.message = "the server cannot use its catalog";
      failure.hint = "its log says why";
    }
    visit.code = failure.code;
    net::Response response = route.write_failure(failure);
    response.headers.merge(failure.headers);
    return response;
  }
}

lake::Identity Dispatcher::Authenticate(const Route& route, Call& call) {
  const std::string header = call.Header("authorization").value_or("");
  const std::string scheme = header.substr(0, header.find(' '));
  std::string proof = header.substr(std::min(header.find_first_not_of(' ', scheme.size()), header.size()));
  std::optional<lake::Identity> identity;
  if (header.empty() && route.token_in_query) proof = call.Query("token").value_or("");
  if (proof.empty()) {
    throw HttpError({401, "UNAUTHENTICATED", "this route needs a credential",
                     "send `Authorization: Bearer TOKEN`, with a token from `tarn token create`"});
  }
  if (scheme == kSignatureScheme) {
    identity = CheckSignature(context_.lake, call, proof);
  } else if (EqualsIgnoreCase(scheme, kSessionScheme)) {
    identity = CheckSessionProof(context_.lake, call, proof);
  } else if (scheme.empty() || EqualsIgnoreCase(scheme, "Bearer") || EqualsIgnoreCase(scheme, "Splunk")) {
    // Only a JSON Web Token has dots.
    identity = oidc_ && proof.find('.') != std::string::npos ? oidc_->Check(context_.lake, proof)
                                                             : lake::CheckToken(context_.lake, proof);
  }
  if (!identity) throw HttpError({401, "UNAUTHENTICATED", "the credential is wrong, expired or revoked"});
  return *identity;
}

void Dispatcher::CancelAbandoned() {
  const std::scoped_lock lock(mutex_);
  for (Call* call : running_) {
    if (context_.out_of_time.cancelled() || call->http().abandoned()) call->cancel().Cancel();
  }
}

}  // namespace tarn::server
