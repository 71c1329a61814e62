#include "server/router.h"

#include <fmt/format.h>

#include <charconv>
#include <nlohmann/json.hpp>

#include "base/text.h"

namespace tarn::server {
namespace {

using nlohmann::json;

int StatusOf(ErrorCode code) {
  switch (code) {
    case ErrorCode::kUsage:
    case ErrorCode::kInvalidInput:
    case ErrorCode::kInvalidSql:
    case ErrorCode::kQueryFailed:
    case ErrorCode::kUnsupported:
    case ErrorCode::kLimitExceeded:
      return 400;
    case ErrorCode::kPermissionDenied:
      return 403;
    case ErrorCode::kNotFound:
      return 404;
    case ErrorCode::kAlreadyExists:
    case ErrorCode::kCommitConflict:
      return 409;
    case ErrorCode::kStorage:
    case ErrorCode::kCatalog:
    case ErrorCode::kCancelled:
      return 503;
    default:
      return 500;
  }
}

/// Reads a body without keeping it, since a parsed one can take 70 times its size. And copying or printing a
/// value recurses, although parsing it does not.
class JsonBounds final : public json::json_sax_t {
 public:
  bool null() override { return Count(); }
  bool boolean(bool /*value*/) override { return Count(); }
  bool number_integer(number_integer_t /*value*/) override { return Count(); }
  bool number_unsigned(number_unsigned_t /*value*/) override { return Count(); }
  bool number_float(number_float_t /*value*/, const string_t& /*text*/) override { return Count(); }
  bool string(string_t& /*value*/) override { return Count(); }
  bool binary(binary_t& /*value*/) override { return Count(); }
  bool key(string_t& /*name*/) override { return true; }
  bool start_object(std::size_t /*size*/) override { return Enter(); }
  bool start_array(std::size_t /*size*/) override { return Enter(); }
  bool end_object() override { return Leave(); }
  bool end_array() override { return Leave(); }

  bool parse_error(std::size_t byte, const std::string& /*token*/,
                   const json::exception& /*cause*/) override {
    throw Error(ErrorCode::kUsage, fmt::format("the body is not JSON: it goes wrong at byte {}", byte));
  }

 private:
  static constexpr std::int64_t kMostValues = 1'000'000;

  bool Count() {
    if (++values_ <= kMostValues) return true;
    throw Error(ErrorCode::kLimitExceeded, "the body has more than " + Counted(kMostValues, "value"));
  }

  bool Enter() {
    if (++depth_ <= most_depth_) return Count();
    throw Error(ErrorCode::kLimitExceeded, fmt::format("the body is nested more than {} deep", most_depth_));
  }

  bool Leave() {
    --depth_;
    return true;
  }

  std::size_t most_depth_ = Limits().json_depth;
  std::size_t depth_ = 0;
  std::int64_t values_ = 0;
};

}  // namespace

Failure FailureOf(const Error& error) {
  Failure failure{StatusOf(error.code()), std::string(ErrorCodeName(error.code())), error.what(),
                  error.hint()};
  if (failure.status == 503) failure.headers.emplace("retry-after", "1");
  return failure;
}

HttpError Overloaded(const std::string& message, int retry_after_seconds) {
  return HttpError({429,
                    "OVERLOADED",
                    message,
                    "send it again later",
                    {{"retry-after", std::to_string(retry_after_seconds)}}});
}

net::Response JsonResponse(const json& body, int status) {
  return {status, "application/json", body.dump(-1, ' ', true, json::error_handler_t::replace) + '\n'};
}

net::Response NativeFailure(const Failure& failure) {
  json error = {{"code", failure.code}, {"message", failure.message}};
  if (!failure.hint.empty()) error["hint"] = failure.hint;
  return JsonResponse({{"error", error}}, failure.status);
}

Call::Call(std::shared_ptr<net::Request> request, std::map<std::string, std::string> path_parameters,
           std::size_t body_limit)
    : request_(std::move(request)),
      path_parameters_(std::move(path_parameters)),
      query_(net::ParseParameters(request_->query)),
      body_limit_(body_limit) {}

void Call::ReadBody(const net::Sink& sink) {
  if (body_) return sink(*body_);
  const auto require = [&](std::size_t size) {
    if (size > body_limit_)
      throw HttpError({413, "LIMIT_EXCEEDED", "the body is longer than " + FormatSize(body_limit_),
                       "send less at once; limits.http_body and limits.sql_size in tarn.yml set the most for "
                       "logs and for SQL"});
  };
  const std::string declared = Header("content-length").value_or("0");
  std::size_t size = 0;
  std::from_chars(declared.data(), declared.data() + declared.size(), size);
  require(std::exchange(size, 0));
  request_->read_body([&](std::string_view bytes) {
    require(size += bytes.size());
    sink(bytes);
  });
}

const std::string& Call::Body() {
  if (!body_) {
    std::string body;
    ReadBody([&](std::string_view bytes) { body += bytes; });
    body_ = std::move(body);
  }
  return *body_;
}

json Call::Json() {
  if (Body().empty()) return json::object();
  JsonBounds bounds;
  json::sax_parse(Body(), &bounds);
  json value = json::parse(Body());
  if (!value.is_object()) throw Error(ErrorCode::kUsage, "the body must be a JSON object");
  return value;
}

void Call::Admit(const Lake& lake, lake::Identity identity, const std::string& principal) {
  lake_.emplace(lake.As(principal));
  identity_ = std::move(identity);
}

}  // namespace tarn::server
