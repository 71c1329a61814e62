#pragma once

#include <aws/core/auth/AWSAuthSigner.h>
#include <aws/core/auth/AWSCredentialsProvider.h>
#include <aws/core/client/ClientConfiguration.h>

#include <memory>
#include <string>

#include "storage/aws_json.h"

namespace tarn::storage {

/// What the SDK's core needs to call a service for which no client of its own is linked.
struct AwsConnection {
  Aws::Client::ClientConfiguration configuration;
  std::shared_ptr<Aws::Auth::AWSCredentialsProvider> credentials;
  std::shared_ptr<Aws::Client::AWSAuthSigner> signer;
  std::string endpoint;

  std::string WithoutCredentials(std::string text) const;
};

/// Throws kPermissionDenied if there are no credentials, and kInvalidConfig for a bad endpoint.
AwsConnection ConnectTo(const AwsService& service, long attempts);

}  // namespace tarn::storage
