#include "storage/aws_json.h"

#include <aws/core/AmazonSerializableWebServiceRequest.h>
#include <aws/core/client/AWSClient.h>
#include <aws/core/client/AWSErrorMarshaller.h>
#include <aws/core/utils/Outcome.h>
#include <aws/core/utils/json/JsonSerializer.h>
#include <fmt/format.h>

#include "base/error.h"
#include "storage/aws_connection.h"

namespace tarn::storage {
namespace {

constexpr long kAttempts = 3;

class Request final : public Aws::AmazonSerializableWebServiceRequest {
 public:
  Request(std::string target, std::string body) : target_(std::move(target)), body_(std::move(body)) {}

  const char* GetServiceRequestName() const override { return target_.c_str(); }
  Aws::String SerializePayload() const override { return body_; }
  Aws::Http::HeaderValueCollection GetHeaders() const override {
    return {{"content-type", Aws::AMZN_JSON_CONTENT_TYPE_1_1}, {"x-amz-target", target_}};
  }

 private:
  std::string target_;
  std::string body_;
};

}  // namespace

class AwsJsonClient::Sdk final : public Aws::Client::AWSJsonClient {
 public:
  Sdk(AwsService service, const AwsConnection& connection)
      : AWSJsonClient(connection.configuration, connection.signer,
                      std::make_shared<Aws::Client::JsonErrorMarshaller>()),
        service_(std::move(service)),
        connection_(connection) {}

  AwsReply Call(const std::string& operation, const std::string& body) const {
    const auto outcome = MakeRequest(Aws::Http::URI(connection_.endpoint),
                                     Request(service_.target_prefix + "." + operation, body));
    if (outcome.IsSuccess()) return {.text = outcome.GetResult().GetPayload().View().WriteCompact()};
    const auto& failure = outcome.GetError();
    const std::string name = failure.GetExceptionName().substr(failure.GetExceptionName().find('#') + 1);
    const std::string message = connection_.WithoutCredentials(failure.GetMessage());
    const int status = static_cast<int>(failure.GetResponseCode());
    if (!failure.ShouldRetry() && !name.empty() && status >= 400 && status < 500) return {name, message};
    throw Error(
        ErrorCode::kStorage,
        fmt::format("cannot use {} at {}: {}{}{}", service_.name, connection_.endpoint, name,
                    name.empty() ? "" : ": ", message),
        Hint{fmt::format("check the network, and {0}.endpoint and {0}.region in tarn.yml", service_.name)});
  }

 private:
  AwsService service_;
  AwsConnection connection_;
};

AwsJsonClient::AwsJsonClient(AwsService service) {
  const AwsConnection connection = ConnectTo(service, kAttempts);
  sdk_ = std::make_unique<Sdk>(std::move(service), connection);
}

AwsJsonClient::~AwsJsonClient() = default;

AwsReply AwsJsonClient::Call(const std::string& operation, const std::string& body) const {
  return sdk_->Call(operation, body);
}

}  // namespace tarn::storage
