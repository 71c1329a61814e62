#include "detect/delivery/transport.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <ctime>

#include "base/crypto.h"
#include "base/limits.h"
#include "detect/delivery/messages.h"
#include "net/http_client.h"

namespace tarn::detect {
namespace {

using Outcome = Attempt::Outcome;

constexpr int kTooLarge = 413;
constexpr int kTooManyRequests = 429;
constexpr std::int64_t kLongestPauseSeconds = 3600;

struct Url {
  std::string origin;
  std::string target;

  /// Whether nobody between could read what is sent.
  bool confidential() const {
    const std::string host = origin.substr(origin.find("://") + 3);
    const auto address =
        net::ParseAddress(host.find(':') == std::string::npos || host.ends_with(']') ? host + ":80" : host);
    return origin.starts_with("https://") || (address && address->loopback());
  }
};

Url Split(std::string url) {
  url.resize(std::min(url.size(), url.find('#')));
  if ((!url.starts_with("http://") && !url.starts_with("https://")) ||
      std::ranges::any_of(url, [](unsigned char c) { return c <= ' '; }))
    throw Error(ErrorCode::kInvalidConfig, "its URL must start with http:// or https://, and hold no space");
  const std::size_t end = std::min(url.find_first_of("/?", url.find("://") + 3), url.size());
  const std::string target = url.substr(end);
  return {url.substr(0, end), target.starts_with('/') ? target : "/" + target};
}

/// Retry-After is a number of seconds, or a date.
Micros PauseOf(const net::Reply& reply) {
  const std::string text = net::Find(reply.headers, "retry-after").value_or("");
  std::int64_t seconds = 0;
  if (std::tm date{}; strptime(text.c_str(), "%a, %d %b %Y %H:%M:%S GMT", &date) != nullptr) {
    seconds = timegm(&date) - (Now() / kMicrosPerSecond);
  } else {
    std::from_chars(text.data(), text.data() + text.size(), seconds);
  }
  return std::clamp<std::int64_t>(seconds, 0, kLongestPauseSeconds) * kMicrosPerSecond;
}

/// Of an answer, only the status and a service's own name for the error are kept: more could quote the alert
/// or a secret.
std::string Answered(int status, std::string_view code) {
  const bool is_name = !code.empty() && code.size() <= 40 && std::ranges::all_of(code, [](unsigned char c) {
    return std::isalpha(c) != 0 || c == '_';
  });
  return fmt::format("it answered {}{}{}{}", status, is_name ? " " : "", is_name ? code : "",
                     status / 100 == 3 ? ", a redirect, which is not followed" : "");
}

/// A webhook's 401, 403 or 404 is usually of a token or a deployment, which someone will mend.
bool IsFinal(Destination::Type type, int status) {
  if (type == Destination::Type::kSlack) return status / 100 == 4 && status != 408;
  return std::ranges::count(std::array{400, kTooLarge, 415, 422}, status) > 0;
}

}  // namespace

Transport::Transport(const Destination& destination, const CancelToken* cancel)
    : destination_(destination), cancel_(cancel) {}

Transport::~Transport() = default;

Attempt Transport::Send(const StoredAlert& alert) {
  try {
    return destination_.type == Destination::Type::kSns ? Publish(alert) : Post(alert);
  } catch (const Error& error) {
    if (error.code() == ErrorCode::kCancelled) throw;
    // The client's own messages name the host, which can be the secret of a URL.
    const std::string text = error.what();
    if (error.code() == ErrorCode::kStorage)
      return {Outcome::kFailed, "no answer" + text.substr(std::min(text.rfind(": "), text.size()))};
    return {Outcome::kFailed,
            error.code() == ErrorCode::kLimitExceeded ? "it answered with a long error" : text};
  } catch (const std::exception&) {
    return {Outcome::kFailed, "the request could not be made; check its URL"};
  }
}

Attempt Transport::Post(const StoredAlert& alert) const {
  const bool to_slack = destination_.type == Destination::Type::kSlack;
  const Url url = Split(destination_.url.Read());
  net::Call call{.method = "POST",
                 .target = url.target,
                 .headers = {{"content-type", "application/json"}, {"idempotency-key", alert.id}},
                 .body = to_slack ? SlackMessageOf(alert) : alert.ocsf,
                 .receive = [](std::string_view /*ignored*/) {},
                 .cancel = cancel_};
  for (const auto& [name, value] : destination_.headers) {
    if (value.hidden() && !url.confidential())
      throw Error(ErrorCode::kInvalidConfig,
                  "its header " + name + " would go unencrypted; use an https:// URL");
    call.headers.erase(name);
    call.headers.emplace(name, value.Read());
  }
  const auto send = [&] {
    if (!destination_.signing_key.empty()) {
      const std::string time = std::to_string(Now() / kMicrosPerSecond);
      call.headers.erase("x-tarn-signature");
      call.headers.emplace("x-tarn-signature",
                           fmt::format("t={},v1={}", time,
                                       KeyedHash(destination_.signing_key.Read(), time + "." + call.body)));
    }
    return net::HttpClient(url.origin, {.trusted_certificates = destination_.trusted_certificates,
                                        .timeout = destination_.timeout,
                                        .most_body = kMiB})
        .Send(call);
  };
  net::Reply reply = send();
  // Or long values in a log would keep their own alert from being told.
  if (reply.status == kTooLarge && !to_slack) {
    call.body = ShortFindingOf(alert);
    reply = send();
  }
  if (reply.status / 100 == 2) return {};
  Attempt attempt{.outcome = IsFinal(destination_.type, reply.status) ? Outcome::kRefused : Outcome::kFailed,
                  .error = Answered(reply.status, to_slack ? reply.body : ""),
                  .pause = PauseOf(reply)};
  if (reply.status == kTooManyRequests) attempt.outcome = Outcome::kThrottled;
  return attempt;
}

Attempt Transport::Publish(const StoredAlert& alert) {
  if (!topic_) topic_ = std::make_unique<storage::SnsTopic>(destination_.topic, destination_.endpoint);
  const std::optional<storage::SnsFailure> failure = topic_->Publish(SnsMessageOf(alert));
  if (!failure) return {};
  if (failure->status == 0) return {Outcome::kFailed, "no answer"};
  const std::string& code = failure->code;
  Attempt attempt{Outcome::kFailed, Answered(failure->status, code)};
  // SNS also answers 400 when it throttles, and when a key of KMS's is out of use.
  if (failure->status == kTooManyRequests || code.find("Throttl") != std::string::npos) {
    attempt.outcome = Outcome::kThrottled;
  } else if (code == "InvalidParameter" || code == "ParameterValueInvalid" || code == "ValidationException") {
    attempt.outcome = Outcome::kRefused;
  }
  return attempt;
}

}  // namespace tarn::detect
