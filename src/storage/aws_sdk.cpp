#include "storage/aws_sdk.h"

#include <aws/core/Aws.h>
#include <aws/core/auth/AWSCredentialsProviderChain.h>
#include <aws/core/client/RetryStrategy.h>
#include <aws/core/platform/Environment.h>
#include <aws/core/utils/StringUtils.h>
#include <fmt/format.h>

#include <mutex>

#include "base/error.h"

namespace tarn::storage {

// The SDK heeds only the first start, so every service gets the options of S3. It is never shut down: at exit
// a store may still be in use, and the SDK has nothing to save.
Aws::Client::ClientConfigurationInitValues StartSdk() {
  static std::once_flag once;
  std::call_once(once, [] {
    Aws::SDKOptions options;
    options.httpOptions.preservePathSeparators = true;  // "a//b" is a key of its own.
    Aws::InitAPI(options);
  });
  // There is no need to wait for an instance metadata service to guess the region.
  return {.shouldDisableIMDS = true};
}

void ConfigureTransport(Aws::Client::ClientConfiguration& configuration, long stall_timeout_ms,
                        long attempts) {
  configuration.connectTimeoutMs = 5000;
  configuration.requestTimeoutMs = stall_timeout_ms;
  configuration.allowSystemProxy = true;
  configuration.disableExpectHeader = true;  // It would cost each small upload a round trip.
  configuration.caFile = Aws::Environment::GetEnv("AWS_CA_BUNDLE");
  configuration.retryStrategy = std::make_shared<Aws::Client::StandardRetryStrategy>(attempts);
}

std::shared_ptr<Aws::Auth::AWSCredentialsProvider> FindCredentials(std::string_view service) {
  StartSdk();
  const auto credentials = std::make_shared<Aws::Auth::DefaultAWSCredentialsProviderChain>();
  if (!credentials->GetAWSCredentials().IsEmpty()) return credentials;
  throw Error(
      ErrorCode::kPermissionDenied, fmt::format("cannot use {}: no AWS credentials were found", service),
      Hint{"set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or AWS_PROFILE, or run under an IAM role"});
}

std::string HideCredentials(Aws::Auth::AWSCredentialsProvider& credentials, std::string text) {
  const Aws::Auth::AWSCredentials keys = credentials.GetAWSCredentials();
  for (const std::string& secret :
       {keys.GetSessionToken(), keys.GetAWSSecretKey(), keys.GetAWSAccessKeyId()}) {
    if (!secret.empty()) Aws::Utils::StringUtils::Replace(text, secret.c_str(), "***");
  }
  return text;
}

}  // namespace tarn::storage
