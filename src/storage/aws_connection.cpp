#include "storage/aws_connection.h"

#include <aws/core/auth/AWSCredentialsProviderChain.h>
#include <aws/core/client/RetryStrategy.h>
#include <aws/core/platform/Environment.h>
#include <aws/core/utils/StringUtils.h>
#include <fmt/format.h>

#include "base/error.h"
#include "storage/aws_sdk.h"

namespace tarn::storage {
namespace {

using Aws::Client::ClientConfiguration;
using Aws::Environment::GetEnv;
using Aws::Utils::StringUtils;
using Signer = Aws::Client::AWSAuthV4Signer;

constexpr long kConnectTimeoutMs = 5000;
constexpr long kStallTimeoutMs = 15000;

ClientConfiguration Configure(const AwsService& service, long attempts) {
  ClientConfiguration configuration(Aws::Client::ClientConfigurationInitValues{.shouldDisableIMDS = true});
  for (const std::string& region : {GetEnv("AWS_DEFAULT_REGION"), GetEnv("AWS_REGION"), service.region}) {
    if (!region.empty()) configuration.region = region;
  }
  configuration.connectTimeoutMs = kConnectTimeoutMs;
  configuration.requestTimeoutMs = kStallTimeoutMs;
  configuration.allowSystemProxy = true;
  configuration.disableExpectHeader = true;
  configuration.caFile = GetEnv("AWS_CA_BUNDLE");
  configuration.retryStrategy = std::make_shared<Aws::Client::StandardRetryStrategy>(attempts);
  return configuration;
}

std::string EndpointOf(const AwsService& service, const std::string& region) {
  const std::string variable = "AWS_ENDPOINT_URL_" + StringUtils::ToUpper(service.name.c_str());
  for (const std::string& endpoint :
       {service.endpoint, GetEnv(variable.c_str()), GetEnv("AWS_ENDPOINT_URL")}) {
    if (endpoint.empty()) continue;
    // Errors quote it, so it must have no room for a secret.
    if (endpoint.starts_with("http") && endpoint.find_first_of("@?#") == std::string::npos)
      return endpoint.substr(0, endpoint.find_last_not_of('/') + 1);
    throw Error(ErrorCode::kInvalidConfig,
                fmt::format("the endpoint of {} must look like https://host:port", service.name));
  }
  return fmt::format("https://{}.{}.amazonaws.com{}", service.name, region,
                     region.starts_with("cn-") ? ".cn" : "");
}

}  // namespace

AwsConnection ConnectTo(const AwsService& service, long attempts) {
  StartSdk();
  const auto credentials = std::make_shared<Aws::Auth::DefaultAWSCredentialsProviderChain>();
  if (credentials->GetAWSCredentials().IsEmpty()) {
    throw Error(
        ErrorCode::kPermissionDenied,
        fmt::format("cannot use {}: no AWS credentials were found", service.name),
        Hint{"set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or AWS_PROFILE, or run under an IAM role"});
  }
  const ClientConfiguration configuration = Configure(service, attempts);
  // With S3's options, the SDK would sign the escaped path "/" as "//".
  const auto signer = std::make_shared<Signer>(credentials, service.name.c_str(), configuration.region,
                                               Signer::PayloadSigningPolicy::Always, /*urlEscapePath=*/false);
  return {configuration, credentials, signer, EndpointOf(service, configuration.region)};
}

std::string AwsConnection::WithoutCredentials(std::string text) const {
  const Aws::Auth::AWSCredentials keys = credentials->GetAWSCredentials();
  for (const std::string& secret :
       {keys.GetSessionToken(), keys.GetAWSSecretKey(), keys.GetAWSAccessKeyId()}) {
    if (!secret.empty()) StringUtils::Replace(text, secret.c_str(), "***");
  }
  return text;
}

}  // namespace tarn::storage
