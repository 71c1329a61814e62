#include "storage/aws_connection.h"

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

constexpr long kStallTimeoutMs = 15000;

ClientConfiguration Configure(const AwsService& service, long attempts) {
  ClientConfiguration configuration(StartSdk());
  for (const std::string& region : {GetEnv("AWS_DEFAULT_REGION"), GetEnv("AWS_REGION"), service.region}) {
    if (!region.empty()) configuration.region = region;
  }
  ConfigureTransport(configuration, kStallTimeoutMs, attempts);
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
  const auto credentials = FindCredentials(service.name);
  const ClientConfiguration configuration = Configure(service, attempts);
  // With S3's options, the SDK would sign the escaped path "/" as "//".
  const auto signer = std::make_shared<Signer>(credentials, service.name.c_str(), configuration.region,
                                               Signer::PayloadSigningPolicy::Always, /*urlEscapePath=*/false);
  return {configuration, credentials, signer, EndpointOf(service, configuration.region)};
}

std::string AwsConnection::WithoutCredentials(std::string text) const {
  return HideCredentials(*credentials, std::move(text));
}

}  // namespace tarn::storage
