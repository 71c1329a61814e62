#include "storage/sqs_queue.h"

#include <aws/core/auth/AWSAuthSigner.h>
#include <aws/core/auth/AWSCredentialsProviderChain.h>
#include <aws/core/client/AWSClient.h>
#include <aws/core/client/AWSErrorMarshaller.h>
#include <aws/sqs/model/ChangeMessageVisibilityBatchRequest.h>
#include <aws/sqs/model/ChangeMessageVisibilityBatchResult.h>
#include <aws/sqs/model/DeleteMessageBatchRequest.h>
#include <aws/sqs/model/DeleteMessageBatchResult.h>
#include <aws/sqs/model/ReceiveMessageRequest.h>
#include <aws/sqs/model/ReceiveMessageResult.h>
#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "storage/aws_sdk.h"
#include "storage/s3_connection.h"

namespace tarn::storage {
namespace {

namespace model = Aws::SQS::Model;
using Attribute = model::MessageSystemAttributeName;

/// SQS's limit for each kind of request.
constexpr std::size_t kMostMessages = 10;
constexpr long kStallTimeoutMs = 10000;
constexpr int kMostAttempts = 3;

std::string OriginOf(const std::string& url) { return url.substr(0, url.find('/', url.find("://") + 3)); }

/// As in sqs.eu-west-1.amazonaws.com, sqs-fips.us-east-1.amazonaws.com and
/// NAME.sqs.us-east-1.vpce.amazonaws.com.
std::string RegionIn(const std::string& origin) {
  for (const std::string_view label : {"/sqs.", "/sqs-fips.", ".sqs."}) {
    const std::size_t at = origin.find(label);
    if (at == std::string::npos) continue;
    const std::size_t start = at + label.size();
    std::string region = origin.substr(start, origin.find('.', start) - start);
    if (std::ranges::count(region, '-') >= 2) return region;
  }
  return "";
}

Aws::Client::ClientConfiguration Configure(const std::string& url, std::string region, const S3Options& s3) {
  // It says so if there are no credentials.
  const S3Connection connection(s3);
  Aws::Client::ClientConfiguration configuration(StartSdk());
  if (region.empty()) region = RegionIn(OriginOf(url));
  if (region.empty()) region = connection.options().region;
  if (!region.empty()) configuration.region = region;
  ConfigureTransport(configuration, kStallTimeoutMs, kMostAttempts);
  return configuration;
}

/// Once the SDK preserves path separators, as S3 needs, its own SQS client signs the path "/" as "//".
class Client final : public Aws::Client::AWSJsonClient {
 public:
  explicit Client(const Aws::Client::ClientConfiguration& configuration)
      : AWSJsonClient(
            configuration,
            std::make_shared<Signer>(std::make_shared<Aws::Auth::DefaultAWSCredentialsProviderChain>(), "sqs",
                                     configuration.region, Signer::PayloadSigningPolicy::Always,
                                     /*urlEscapePath=*/false),
            std::make_shared<Aws::Client::JsonErrorMarshaller>()) {}

  using AWSJsonClient::MakeRequest;

 private:
  using Signer = Aws::Client::AWSAuthV4Signer;
};

std::int64_t NumberOf(const model::Message& message, Attribute name, std::int64_t number) {
  if (const auto found = message.GetAttributes().find(name); found != message.GetAttributes().end())
    std::from_chars(found->second.data(), found->second.data() + found->second.size(), number);
  return number;
}

}  // namespace

struct SqsQueue::State {
  State(std::string queue_url, const Aws::Client::ClientConfiguration& configuration)
      : url(std::move(queue_url)), client(configuration) {}

  /// Leaves out the server's own message, which may quote the request's headers.
  template <typename Result>
  Result Send(std::string_view action, const Aws::AmazonWebServiceRequest& request) const {
    const auto outcome = client.MakeRequest(Aws::Http::URI(OriginOf(url)), request);
    if (outcome.IsSuccess()) return Result(outcome.GetResult());
    const auto& failure = outcome.GetError();
    const auto error = [&](ErrorCode code, const std::string& reason, const char* hint) {
      return Error(code, fmt::format("cannot {} '{}': {}", action, url, reason), Hint{hint});
    };
    const int status = static_cast<int>(failure.GetResponseCode());
    const std::string& name = failure.GetExceptionName();
    if (status <= 0)
      throw error(ErrorCode::kStorage, "the connection failed", "check the URL and the network");
    if (name.ends_with("NonExistentQueue") || name.ends_with("QueueDoesNotExist"))
      throw error(ErrorCode::kNotFound, "there is no such queue", "check its URL and its region");
    const std::string answer = fmt::format("SQS answered HTTP {} {:.60}", status, name);
    if (status != 403 && !name.starts_with("AccessDenied")) throw error(ErrorCode::kStorage, answer, "");
    throw error(ErrorCode::kPermissionDenied, answer,
                "the credentials need sqs:ReceiveMessage, sqs:DeleteMessage and sqs:ChangeMessageVisibility");
  }

  template <typename Request, typename Result, typename Entry>
  std::int64_t InBatches(std::string_view action, std::span<const std::string> receipts, Entry entry) const {
    std::int64_t refused = 0;
    for (std::size_t first = 0; first < receipts.size(); first += kMostMessages) {
      Request request;
      request.SetQueueUrl(url);
      for (std::size_t i = first; i < std::min(first + kMostMessages, receipts.size()); ++i)
        request.AddEntries(entry.WithId(std::to_string(i)).WithReceiptHandle(receipts[i]));
      refused += std::ssize(Send<Result>(action, request).GetFailed());
    }
    return refused;
  }

  std::string url;
  Client client;
};

SqsQueue::SqsQueue(const std::string& url, const std::string& region, const S3Options& s3)
    : state_(std::make_unique<State>(url, Configure(url, region, s3))) {}

SqsQueue::~SqsQueue() = default;

std::vector<QueueMessage> SqsQueue::Receive(std::chrono::seconds wait,
                                            std::chrono::seconds visibility) const {
  const auto request = model::ReceiveMessageRequest()
                           .WithQueueUrl(state_->url)
                           .WithMaxNumberOfMessages(kMostMessages)
                           .WithWaitTimeSeconds(static_cast<int>(wait.count()))
                           .WithVisibilityTimeout(static_cast<int>(visibility.count()))
                           .AddMessageSystemAttributeNames(Attribute::SentTimestamp)
                           .AddMessageSystemAttributeNames(Attribute::ApproximateReceiveCount);
  const auto result = state_->Send<model::ReceiveMessageResult>("receive from", request);
  std::vector<QueueMessage> messages;
  messages.reserve(result.GetMessages().size());
  for (const model::Message& message : result.GetMessages()) {
    messages.push_back(
        {message.GetMessageId(), message.GetReceiptHandle(), message.GetBody(),
         NumberOf(message, Attribute::SentTimestamp, Now() / kMicrosPerMilli) * kMicrosPerMilli,
         NumberOf(message, Attribute::ApproximateReceiveCount, 1)});
  }
  return messages;
}

std::int64_t SqsQueue::Hide(std::span<const std::string> receipts, std::chrono::seconds visibility) const {
  return state_
      ->InBatches<model::ChangeMessageVisibilityBatchRequest, model::ChangeMessageVisibilityBatchResult>(
          "hide messages of", receipts,
          model::ChangeMessageVisibilityBatchRequestEntry().WithVisibilityTimeout(
              static_cast<int>(visibility.count())));
}

std::int64_t SqsQueue::Delete(std::span<const std::string> receipts) const {
  return state_->InBatches<model::DeleteMessageBatchRequest, model::DeleteMessageBatchResult>(
      "delete from", receipts, model::DeleteMessageBatchRequestEntry());
}

}  // namespace tarn::storage
