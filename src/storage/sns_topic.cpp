#include "storage/sns_topic.h"

#include <aws/core/AmazonSerializableWebServiceRequest.h>
#include <aws/core/client/AWSErrorMarshaller.h>
#include <aws/core/client/AWSXmlClient.h>
#include <aws/core/utils/Outcome.h>
#include <aws/core/utils/StringUtils.h>
#include <aws/core/utils/xml/XmlSerializer.h>
#include <fmt/format.h>

#include <ranges>
#include <vector>

#include "storage/aws_connection.h"

namespace tarn::storage {
namespace {

class PublishRequest final : public Aws::AmazonSerializableWebServiceRequest {
 public:
  void Add(const std::string& name, const std::string& value) {
    form_ += fmt::format("&{}={}", name, Aws::Utils::StringUtils::URLEncode(value.c_str()));
  }

  const char* GetServiceRequestName() const override { return "Publish"; }
  Aws::String SerializePayload() const override { return form_; }
  Aws::Http::HeaderValueCollection GetHeaders() const override {
    return {{"content-type", Aws::FORM_CONTENT_TYPE}};
  }

 private:
  std::string form_ = "Action=Publish&Version=2010-03-31";
};

}  // namespace

class SnsTopic::Sdk final : public Aws::Client::AWSXMLClient {
 public:
  explicit Sdk(const AwsConnection& connection)
      : AWSXMLClient(connection.configuration, connection.signer,
                     std::make_shared<Aws::Client::XmlErrorMarshaller>()),
        endpoint_(connection.endpoint) {}

  std::optional<SnsFailure> Send(const PublishRequest& request) const {
    const auto outcome = MakeRequest(Aws::Http::URI(endpoint_), request);
    if (outcome.IsSuccess()) return std::nullopt;
    const auto& failure = outcome.GetError();
    return SnsFailure{std::max(0, static_cast<int>(failure.GetResponseCode())), failure.GetExceptionName()};
  }

 private:
  std::string endpoint_;
};

std::optional<std::string> RegionOfTopic(const std::string& arn) {
  std::vector<std::string> parts;
  for (const auto part : std::views::split(arn, ':')) parts.emplace_back(part.begin(), part.end());
  if (parts.size() != 6 || parts[0] != "arn" || parts[2] != "sns" || parts[3].empty() || parts[5].empty() ||
      parts[3].find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-") != std::string::npos)
    return std::nullopt;
  return parts[3];
}

SnsTopic::SnsTopic(const std::string& arn, const std::string& endpoint)
    : arn_(arn),
      sdk_(std::make_unique<Sdk>(
          ConnectTo({.name = "sns", .region = RegionOfTopic(arn).value_or(""), .endpoint = endpoint},
                    /*attempts=*/1))) {}

SnsTopic::~SnsTopic() = default;

std::optional<SnsFailure> SnsTopic::Publish(const SnsMessage& message) const {
  PublishRequest request;
  request.Add("TopicArn", arn_);
  request.Add("Subject", message.subject);
  request.Add("Message", message.body);
  for (int number = 1; const auto& [name, value] : message.attributes) {
    const std::string entry = fmt::format("MessageAttributes.entry.{}.", number++);
    request.Add(entry + "Name", name);
    request.Add(entry + "Value.DataType", "String");
    request.Add(entry + "Value.StringValue", value);
  }
  if (arn_.ends_with(".fifo")) {
    request.Add("MessageGroupId", message.group);
    request.Add("MessageDeduplicationId", message.deduplication_id);
  }
  return sdk_->Send(request);
}

}  // namespace tarn::storage
