#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>

namespace tarn::storage {

struct SnsMessage {
  std::string subject;
  std::string body;
  std::map<std::string, std::string> attributes;
  /// These two are sent only to a FIFO topic.
  std::string group;
  std::string deduplication_id;
};

/// It holds none of SNS's own words, which may quote the message.
struct SnsFailure {
  /// 0 if no answer came.
  int status = 0;
  /// Such as "InvalidParameter".
  std::string code;
};

/// Nothing unless it is the ARN of a topic.
std::optional<std::string> RegionOfTopic(const std::string& arn);

/// One Amazon SNS topic, reached with the standard AWS credentials. It retries nothing.
class SnsTopic {
 public:
  /// Throws as AwsJsonClient does. `endpoint` may be empty.
  SnsTopic(const std::string& arn, const std::string& endpoint);
  ~SnsTopic();

  std::optional<SnsFailure> Publish(const SnsMessage& message) const;

 private:
  class Sdk;
  std::string arn_;
  std::unique_ptr<Sdk> sdk_;
};

}  // namespace tarn::storage
