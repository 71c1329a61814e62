#include "storage/s3_copy.h"

#include <aws/s3/model/AbortMultipartUploadRequest.h>
#include <aws/s3/model/CompleteMultipartUploadRequest.h>
#include <aws/s3/model/CopyObjectRequest.h>
#include <aws/s3/model/CreateMultipartUploadRequest.h>
#include <aws/s3/model/HeadObjectRequest.h>
#include <aws/s3/model/UploadPartCopyRequest.h>
#include <fmt/format.h>

#include <algorithm>

#include "base/limits.h"

namespace tarn::storage {
namespace {

namespace model = Aws::S3::Model;
using Aws::Http::HttpResponseCode;
using Aws::S3::S3Client;

constexpr std::int64_t kLargestSingleCopy = 5'000'000'000;  // S3's limit, by the lower reading of "5 GB".
constexpr std::int64_t kPartSize = 1024 * kMiB;
constexpr std::int64_t kMaxParts = 10000;

/// Every request holds only while the object is still the one that was looked at. The condition on the source
/// alone would let a copy that is under way bring back an object that was removed after it began.
class Copier {
 public:
  Copier(S3Connection& connection, const S3Path& path, IoCounter& counter)
      : connection_(connection), path_(path), counter_(counter) {}

  bool Run(const std::string& storage_class) {
    const auto head = Send(&S3Client::HeadObject, RequestFor<model::HeadObjectRequest>());
    if (!head) return false;
    const model::StorageClass target = model::StorageClassMapper::GetStorageClassForName(storage_class);
    if (head->GetStorageClass() == target) return false;
    if (head->GetContentLength() > kLargestSingleCopy) return CopyInParts(*head, target);
    auto request = Describe<model::CopyObjectRequest>(*head, target);
    request.SetMetadataDirective(model::MetadataDirective::REPLACE);
    request.SetIfMatch(head->GetETag());
    return Send(&S3Client::CopyObject, From(*head, std::move(request))).has_value();
  }

 private:
  template <typename Request>
  Request RequestFor() const {
    return Request().WithBucket(path_.bucket).WithKey(path_.key);
  }

  /// Unless it is told otherwise, S3 encrypts a copy with the bucket's default key.
  template <typename Request>
  Request Describe(const model::HeadObjectResult& object, model::StorageClass target) const {
    auto request = RequestFor<Request>().WithStorageClass(target).WithMetadata(object.GetMetadata());
    request.AddMetadata(kFirstEtagKey, ContentTag(object));
    request.SetContentType(object.GetContentType().empty() ? "application/octet-stream"
                                                           : object.GetContentType());
    if (object.GetServerSideEncryption() != model::ServerSideEncryption::NOT_SET)
      request.SetServerSideEncryption(object.GetServerSideEncryption());
    if (!object.GetSSEKMSKeyId().empty()) request.SetSSEKMSKeyId(object.GetSSEKMSKeyId());
    if (object.GetBucketKeyEnabled()) request.SetBucketKeyEnabled(true);
    return request;
  }

  /// The SDK percent-encodes the source.
  template <typename Request>
  Request From(const model::HeadObjectResult& object, Request request) const {
    return request.WithCopySource(path_.bucket + "/" + path_.key).WithCopySourceIfMatch(object.GetETag());
  }

  /// Empty if the object is gone, or someone else is changing it.
  template <typename Result, typename Request>
  std::optional<Result> Send(
      Aws::Utils::Outcome<Result, Aws::S3::S3Error> (S3Client::*operation)(const Request&) const,
      const Request& request) {
    counter_.CountOther();
    auto outcome = connection_.Call(path_, [&](const S3Client& s3) { return (s3.*operation)(request); });
    if (outcome.IsSuccess()) return outcome.GetResultWithOwnership();
    const Aws::S3::S3Error& failure = outcome.GetError();
    const HttpResponseCode status = failure.GetResponseCode();
    if (status == HttpResponseCode::NOT_FOUND || status == HttpResponseCode::PRECONDITION_FAILED ||
        failure.GetExceptionName() == "ConditionalRequestConflict") {
      return std::nullopt;
    }
    throw connection_.Explain("change the storage class of", path_, failure);
  }

  bool CopyInParts(const model::HeadObjectResult& object, model::StorageClass target) {
    const auto upload =
        Send(&S3Client::CreateMultipartUpload, Describe<model::CreateMultipartUploadRequest>(object, target));
    if (!upload) return false;
    const auto abort = [&] {
      const auto request =
          RequestFor<model::AbortMultipartUploadRequest>().WithUploadId(upload->GetUploadId());
      counter_.CountOther();
      connection_.Call(path_, [&](const S3Client& s3) { return s3.AbortMultipartUpload(request); });
    };
    try {
      if (CopyParts(object, upload->GetUploadId())) return true;
    } catch (...) {
      abort();
      throw;
    }
    abort();
    return false;
  }

  bool CopyParts(const model::HeadObjectResult& object, const std::string& upload_id) {
    const std::int64_t size = object.GetContentLength();
    const std::int64_t part_size = std::max(kPartSize, (size / kMaxParts) + 1);
    model::CompletedMultipartUpload parts;
    int number = 0;
    for (std::int64_t offset = 0; offset < size; offset += part_size) {
      auto request = From(object, RequestFor<model::UploadPartCopyRequest>());
      request.WithUploadId(upload_id).WithPartNumber(++number).SetCopySourceRange(
          fmt::format("bytes={}-{}", offset, std::min(size, offset + part_size) - 1));
      const auto part = Send(&S3Client::UploadPartCopy, request);
      if (!part) return false;
      parts.AddParts(
          model::CompletedPart().WithPartNumber(number).WithETag(part->GetCopyPartResult().GetETag()));
    }
    auto request = RequestFor<model::CompleteMultipartUploadRequest>();
    request.WithUploadId(upload_id).WithMultipartUpload(parts).SetIfMatch(object.GetETag());
    return Send(&S3Client::CompleteMultipartUpload, request).has_value();
  }

  S3Connection& connection_;
  const S3Path& path_;
  IoCounter& counter_;
};

}  // namespace

bool CopyToClass(S3Connection& connection, const S3Path& path, const std::string& storage_class,
                 IoCounter& counter) {
  return Copier(connection, path, counter).Run(storage_class);
}

}  // namespace tarn::storage
