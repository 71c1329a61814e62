#include "lake/rest/keys.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/error.h"
#include "catalog/locations.h"
#include "storage/object_store.h"
#include "storage/s3_path.h"

namespace tarn::lake::rest {
namespace {

using Json = nlohmann::json;

/// Such as "aws-cn". Empty unless the role is one of AWS's own, which have an account of twelve digits.
std::string AwsPartitionOf(const std::string& role_arn) {
  constexpr std::string_view kService = ":iam::";
  const std::size_t service = role_arn.find(kService);
  const bool aws =
      role_arn.starts_with("arn:aws") && service != std::string::npos &&
      role_arn.find_first_not_of("0123456789", service + kService.size()) == service + kService.size() + 12;
  return aws ? role_arn.substr(4, service - 4) : "";
}

/// AWS has escapes for a policy's wildcards and variables, but other stores may take them for wildcards.
void RequireLiteral(const std::string& folder) {
  if (folder.find_first_of("*?$") == std::string::npos && !catalog::HasDotSegment(folder)) return;
  throw Error(
      ErrorCode::kUnsupported,
      fmt::format("no keys can be limited to {:?}: in a policy, *, ?, $ and dots stand for more", folder),
      Hint{"give the table a name or a location without them"});
}

/// As MinIO is. Such a store ignores the role, and refuses a policy with AWS's conditions for KMS.
bool IsItsOwnSts(std::string s3_endpoint, const storage::StsOptions& sts) {
  while (s3_endpoint.ends_with('/')) s3_endpoint.pop_back();
  return !s3_endpoint.empty() && (sts.endpoint.empty() || sts.endpoint == s3_endpoint);
}

/// `partition` is empty unless it is for AWS.
std::string SessionPolicy(const KeyScope& scope, const std::string& partition) {
  const auto arn = [&](const std::string& path) {
    return fmt::format("arn:{}:s3:::{}", partition.empty() ? "aws" : partition, path);
  };
  const std::string bucket = storage::S3Path(scope.location).bucket;
  Json objects = Json::array();
  Json prefixes = Json::array();
  for (const std::string& folder : scope.folders) {
    RequireLiteral(folder);
    const std::string prefix = storage::S3Path(folder).key + "/*";
    objects.push_back(arn(fmt::format("{}/{}", bucket, prefix)));
    prefixes.push_back(prefix);
  }
  Json actions = Json::array({"s3:GetObject"});
  if (scope.write) actions.insert(actions.end(), {"s3:PutObject", "s3:AbortMultipartUpload"});
  if (scope.remove) actions.push_back("s3:DeleteObject");
  Json statements = Json::array();
  statements.push_back({{"Effect", "Allow"}, {"Action", actions}, {"Resource", objects}});
  statements.push_back({{"Effect", "Allow"},
                        {"Action", "s3:ListBucket"},
                        {"Resource", arn(bucket)},
                        {"Condition", {{"StringLike", {{"s3:prefix", prefixes}}}}}});
  if (scope.write) {
    // Metadata files hold the table's location, holds and lineage, and VACUUM's note says what it may remove.
    const std::string json = arn(scope.location.substr(scope.location.find("://") + 3) + "/*.json");
    statements.push_back({{"Effect", "Deny"},
                          {"Action", Json::array({"s3:PutObject", "s3:DeleteObject"})},
                          {"Resource", Json::array({json, json + ".gz"})}});
  }
  if (!partition.empty()) {
    // Older files and the bucket's default may use keys that we do not know, so the role says which.
    statements.push_back(
        {{"Effect", "Allow"},
         {"Action", scope.write ? Json::array({"kms:Decrypt", "kms:GenerateDataKey"}) : Json("kms:Decrypt")},
         {"Resource", "*"},
         {"Condition", {{"StringLike", {{"kms:ViaService", "s3.*"}}}}}});
  }
  // STS takes no character beyond U+00FF as it is.
  std::string policy = Json{{"Version", "2012-10-17"}, {"Statement", statements}}.dump(-1, ' ', true);
  if (policy.size() > storage::kMaxSessionPolicy) {
    throw Error(
        ErrorCode::kUnsupported,
        fmt::format("the table's location is too long for keys: their policy would have {} characters, "
                    "and STS takes {}",
                    policy.size(), storage::kMaxSessionPolicy),
        Hint{"give the table a shorter name or location"});
  }
  return policy;
}

void AddWriteOptions(storage::WriteOptions options, const storage::S3Options& lake,
                     iceberg::Properties& config) {
  if (options.encryption.empty()) options = {lake.encryption, lake.kms_key_id};
  if (!options.encryption.empty()) config["s3.sse.type"] = options.encryption == "sse-kms" ? "kms" : "s3";
  if (!options.kms_key_id.empty()) config["s3.sse.key"] = options.kms_key_id;
}

}  // namespace

storage::Sts& KeyVendor::sts() {
  const std::scoped_lock lock(mutex_);
  if (!sts_) sts_ = std::make_unique<storage::Sts>(config_.s3, config_.iceberg.sts);
  return *sts_;
}

bool KeyVendor::Serves(const std::string& location) {
  const IcebergOptions& options = config_.iceberg;
  if (!storage::IsRemote(location)) return false;
  if (options.vend_keys) return *options.vend_keys;
  return !options.sts.role_arn.empty() || !sts().s3_endpoint().empty();
}

storage::TemporaryKeys KeyVendor::KeysFor(const std::string& principal, const std::string& policy) {
  const Micros least_left = config_.iceberg.sts.lifetime.count() * kMicrosPerSecond / 2;
  {
    const std::scoped_lock lock(mutex_);
    std::erase_if(kept_, [due = Now() + least_left](const auto& kept) { return kept.second.expires < due; });
    if (const auto kept = kept_.find({principal, policy}); kept != kept_.end()) return kept->second;
  }
  storage::TemporaryKeys keys = sts().AssumeRole(principal, policy);
  const std::scoped_lock lock(mutex_);
  kept_[{principal, policy}] = keys;
  return keys;
}

iceberg::Properties KeyVendor::Vend(const std::string& principal, const KeyScope& scope,
                                    const storage::WriteOptions& write_options) {
  const storage::StsOptions& options = config_.iceberg.sts;
  const std::string partition =
      IsItsOwnSts(sts().s3_endpoint(), options) ? "" : AwsPartitionOf(options.role_arn);
  const storage::TemporaryKeys keys = KeysFor(principal, SessionPolicy(scope, partition));
  const std::string region = sts().RegionOf(scope.location);
  iceberg::Properties config = {
      {"s3.access-key-id", keys.access_key_id},
      {"s3.secret-access-key", keys.secret_access_key},
      {"s3.session-token", keys.session_token},
      {"s3.session-token-expires-at-ms", std::to_string(keys.expires / kMicrosPerMilli)},
      {"s3.region", region},
      {"client.region", region},
  };
  const std::string& endpoint =
      config_.iceberg.s3_endpoint.empty() ? sts().s3_endpoint() : config_.iceberg.s3_endpoint;
  if (!endpoint.empty()) config["s3.endpoint"] = endpoint;
  const bool path_style = config_.s3.path_style.value_or(!endpoint.empty());
  config["s3.path-style-access"] = path_style ? "true" : "false";
  if (!path_style && !endpoint.empty()) config["s3.force-virtual-addressing"] = "true";
  AddWriteOptions(write_options, config_.s3, config);
  return config;
}

}  // namespace tarn::lake::rest
