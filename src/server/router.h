#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>
#include <vector>

#include "base/cancel.h"
#include "base/limits.h"
#include "lake/credentials.h"
#include "net/http_server.h"

namespace tarn::server {

/// A refusal, before an API spells it in its own way.
struct Failure {
  int status = 500;
  std::string code;
  std::string message;
  std::string hint;
  net::Headers headers;  ///< The router adds them to the response.
};

/// For a refusal that no ErrorCode describes, or that an API has its own name for. Any other Error gets the
/// status that suits its code, and that code's name.
class HttpError final : public std::runtime_error {
 public:
  explicit HttpError(Failure failure) : std::runtime_error(failure.message), failure_(std::move(failure)) {}
  const Failure& failure() const { return failure_; }

 private:
  Failure failure_;
};

Failure FailureOf(const Error& error);
/// 429, with Retry-After.
HttpError Overloaded(const std::string& message, int retry_after_seconds = 1);

/// Bytes that are not UTF-8 are replaced.
net::Response JsonResponse(const nlohmann::json& body, int status = 200);
/// `{"error": {"code": ..., "message": ..., "hint": ...}}`.
net::Response NativeFailure(const Failure& failure);

/// One request, from its handler's start until its response has been sent.
class Call {
 public:
  Call(std::shared_ptr<net::Request> request, std::map<std::string, std::string> path_parameters,
       std::size_t body_limit);

  const net::Request& http() const { return *request_; }
  /// The decoded segment that stood for `{name}`.
  const std::string& Path(const std::string& name) const { return path_parameters_.at(name); }
  std::optional<std::string> Query(std::string_view name) const { return net::Find(query_, name); }
  std::optional<std::string> Header(std::string_view name) const { return net::Find(http().headers, name); }

  /// Passes the body on as it was sent. These three refuse one that is past the route's limit, with 413.
  void ReadBody(const net::Sink& sink);
  const std::string& Body();
  /// A JSON object, and `{}` for no body. The router answers an exception of the JSON library, such as for a
  /// missing key, with 400.
  nlohmann::json Json();

  /// The lake, acting as the caller. These two throw on an open route.
  Lake& lake() { return lake_.value(); }
  const lake::Identity& identity() const { return identity_.value(); }
  /// `principal` is the identity's, or an onlooker's name.
  void Admit(const Lake& lake, lake::Identity identity, const std::string& principal);

  /// Set when the client hangs up, and when the server has waited long enough to stop.
  CancelToken& cancel() { return cancel_; }

 private:
  std::shared_ptr<net::Request> request_;
  std::map<std::string, std::string> path_parameters_;
  net::Parameters query_;
  std::size_t body_limit_;
  std::optional<std::string> body_;
  std::optional<Lake> lake_;
  std::optional<lake::Identity> identity_;
  CancelToken cancel_;
};

struct Route {
  std::string method;
  /// Such as "/api/v1/ingest/{source}". Of those that fit, the first that was added takes the request.
  std::string path;
  /// Runs only once the caller has a valid credential, and a policy that lets them connect. It must still ask
  /// the lake, as the caller, for whatever it does.
  std::function<net::Response(Call&)> handle;
  net::Response (*write_failure)(const Failure&) = NativeFailure;
  std::size_t body_limit = kMiB;
  /// Needs no credential, so it may tell nothing of the lake.
  bool open = false;
  /// Also takes a token as the query parameter `token`, for a client that can send no header.
  bool token_in_query = false;
};

using Routes = std::vector<Route>;

}  // namespace tarn::server
