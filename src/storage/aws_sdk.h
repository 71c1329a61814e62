#pragma once

#include <aws/core/auth/AWSCredentialsProvider.h>
#include <aws/core/client/ClientConfiguration.h>

#include <memory>
#include <string>
#include <string_view>

// What the clients of all AWS services have in common.
namespace tarn::storage {

/// Comes before any other use of the SDK, and gives what a configuration is to be constructed from.
Aws::Client::ClientConfigurationInitValues StartSdk();

/// Sets timeouts, retries, the proxy and the certificates.
void ConfigureTransport(Aws::Client::ClientConfiguration& configuration, long stall_timeout_ms,
                        long attempts);

/// Throws kPermissionDenied if there are none.
std::shared_ptr<Aws::Auth::AWSCredentialsProvider> FindCredentials(std::string_view service);

/// The refusal of a signature quotes the request's headers.
std::string HideCredentials(Aws::Auth::AWSCredentialsProvider& credentials, std::string text);

}  // namespace tarn::storage
