#include "storage/s3_connection.h"

#include <aws/core/platform/Environment.h>
#include <aws/s3/S3EndpointProvider.h>
#include <fmt/format.h>

#include <algorithm>
#include <initializer_list>
#include <utility>

#include "storage/aws_sdk.h"

namespace tarn::storage {
namespace {

using Aws::Http::HttpResponseCode;

constexpr long kStallTimeoutMs = 30000;
constexpr unsigned kMaxConnections = 64;

std::string OrFromEnvironment(std::string value, std::initializer_list<const char*> variables) {
  for (const char* variable : variables) {
    if (value.empty()) value = Aws::Environment::GetEnv(variable);
  }
  return value;
}

S3Options Complete(S3Options options) {
  options.endpoint = OrFromEnvironment(options.endpoint, {"AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL"});
  options.region = OrFromEnvironment(options.region, {"AWS_REGION", "AWS_DEFAULT_REGION"});
  while (options.endpoint.ends_with('/')) options.endpoint.pop_back();

  const auto require = [](bool holds, const std::string& message) {
    if (!holds) throw Error(ErrorCode::kInvalidConfig, message);
  };
  const std::string& endpoint = options.endpoint;
  // Errors quote the endpoint, so it must have no room for a secret.
  require(endpoint.empty() || ((endpoint.starts_with("http://") || endpoint.starts_with("https://")) &&
                               endpoint.find_first_of("@?#") == std::string::npos),
          "the S3 endpoint must look like https://host:port, with no user name, password or query");
  require(options.encryption.empty() || options.encryption == "sse-s3" || options.encryption == "sse-kms",
          "storage.s3.encryption must be sse-s3 or sse-kms");
  require(options.kms_key_id.empty() || options.encryption == "sse-kms",
          "storage.s3.kms_key_id needs storage.s3.encryption to be sse-kms");
  require(std::ranges::all_of(options.kms_key_id, [](char c) { return c > ' ' && c <= '~'; }),
          "storage.s3.kms_key_id must be a key's id, alias or ARN");
  require(options.max_attempts >= 1, "storage.s3.max_attempts must be at least 1");
  return options;
}

Aws::S3::S3ClientConfiguration Configure(const S3Options& options) {
  Aws::S3::S3ClientConfiguration configuration(StartSdk());
  if (!options.region.empty()) configuration.region = options.region;
  if (!options.endpoint.empty()) configuration.endpointOverride = options.endpoint;
  configuration.useVirtualAddressing = !options.path_style.value_or(!options.endpoint.empty());
  configuration.maxConnections = kMaxConnections;
  ConfigureTransport(configuration, kStallTimeoutMs, options.max_attempts);
  // Many S3-compatible stores reject the newer checksums. Uploads carry a Content-MD5 instead.
  configuration.checksumConfig.requestChecksumCalculation =
      Aws::Client::RequestChecksumCalculation::WHEN_REQUIRED;
  configuration.checksumConfig.responseChecksumValidation =
      Aws::Client::ResponseChecksumValidation::WHEN_REQUIRED;
  return configuration;
}

bool IsRegionName(std::string_view text) {
  return !text.empty() && std::ranges::all_of(text, [](char c) {
    return (c >= 'a' && c <= 'z') || (c >= '0' && c <= '9') || c == '-';
  });
}

}  // namespace

S3Connection::S3Connection(S3Options options)
    : options_(Complete(std::move(options))),
      configuration_(Configure(options_)),
      credentials_(FindCredentials("S3")) {}

const Aws::S3::S3Client* S3Connection::ClientFor(const std::string& bucket) {
  const std::scoped_lock lock(mutex_);
  const auto learned = regions_.find(bucket);
  const std::string& region = learned == regions_.end() ? configuration_.region : learned->second;
  auto& client = clients_[region];
  if (!client) {
    Aws::S3::S3ClientConfiguration configuration = configuration_;
    configuration.region = region;
    client = std::make_unique<Aws::S3::S3Client>(credentials_, nullptr, configuration);
  }
  return client.get();
}

std::string S3Connection::RegionOf(const std::string& bucket) {
  const std::scoped_lock lock(mutex_);
  const auto learned = regions_.find(bucket);
  return learned == regions_.end() ? configuration_.region : learned->second;
}

void S3Connection::LearnRegion(const std::string& bucket, const Aws::S3::S3Error& failure) {
  const auto& headers = failure.GetResponseHeaders();
  const auto region = headers.find("x-amz-bucket-region");
  if (region == headers.end() || !IsRegionName(region->second)) return;
  const std::scoped_lock lock(mutex_);
  regions_[bucket] = region->second;
}

std::string S3Connection::WithoutCredentials(std::string text) const {
  return HideCredentials(*credentials_, std::move(text));
}

Error S3Connection::Explain(std::string_view action, const S3Path& path,
                            const Aws::S3::S3Error& failure) const {
  const auto error = [&](ErrorCode code, std::string_view reason, std::string hint = "") {
    return Error(code, fmt::format("cannot {} '{}': {}", action, path.location, reason),
                 Hint{std::move(hint)});
  };
  const std::string& name = failure.GetExceptionName();
  const HttpResponseCode status = failure.GetResponseCode();
  const std::string message = WithoutCredentials(failure.GetMessage());
  if (failure.GetErrorType() == Aws::S3::S3Errors::NETWORK_CONNECTION) {
    const std::string endpoint = options_.endpoint.empty() ? "AWS" : options_.endpoint;
    return error(ErrorCode::kStorage,
                 fmt::format("the connection to S3 at {} failed ({})", endpoint, message),
                 "check the network, and storage.s3.endpoint or AWS_ENDPOINT_URL");
  }
  if (status == HttpResponseCode::REQUEST_NOT_MADE) return error(ErrorCode::kStorage, message);
  if (name == "NoSuchBucket") {
    return error(ErrorCode::kNotFound, fmt::format("there is no bucket '{}'", path.bucket),
                 "create the bucket, or correct its name");
  }
  if (status == HttpResponseCode::NOT_FOUND && (name.empty() || name == "NoSuchKey")) {
    return error(ErrorCode::kNotFound, "there is no such object");
  }
  const std::string answer = fmt::format("HTTP {}{}{}: {}", static_cast<int>(status), name.empty() ? "" : " ",
                                         WithoutCredentials(name), message);
  if (status == HttpResponseCode::FORBIDDEN || status == HttpResponseCode::UNAUTHORIZED ||
      name == "ExpiredToken" || name == "InvalidToken") {
    return error(ErrorCode::kPermissionDenied, fmt::format("access is denied ({})", answer),
                 "check the AWS credentials in use, and their rights to this bucket and its encryption key");
  }
  return error(ErrorCode::kStorage, "S3 answered " + answer);
}

}  // namespace tarn::storage
