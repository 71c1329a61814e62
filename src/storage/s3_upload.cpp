#include "storage/s3_upload.h"

#include <aws/core/utils/HashingUtils.h>
#include <aws/s3/model/AbortMultipartUploadRequest.h>
#include <aws/s3/model/CompleteMultipartUploadRequest.h>
#include <aws/s3/model/CreateMultipartUploadRequest.h>
#include <aws/s3/model/HeadObjectRequest.h>
#include <aws/s3/model/PutObjectRequest.h>
#include <aws/s3/model/UploadPartRequest.h>

#include <algorithm>
#include <sstream>
#include <utility>

#include "base/limits.h"
#include "storage/storage_class.h"

namespace tarn::storage {
namespace {

namespace model = Aws::S3::Model;
using Aws::S3::S3Client;

constexpr std::int64_t kPartSize = 16 * kMiB;
constexpr std::int64_t kMaxParts = 10000;  // S3's limit.

template <typename Request>
Request RequestFor(const S3Path& path) {
  Request request;
  request.SetBucket(path.bucket);
  request.SetKey(path.key);
  return request;
}

WriteOptions Settle(WriteOptions options, const S3Options& lake, const S3Path& path, std::int64_t size) {
  if (options.encryption.empty()) {
    options.encryption = lake.encryption;
    options.kms_key_id = lake.kms_key_id;
  }
  if (!SuitsClass(options.storage_class, path.key, size)) options.storage_class.clear();
  return options;
}

template <typename Request>
Request NewObjectRequest(const S3Path& path, const WriteOptions& options) {
  auto request = RequestFor<Request>(path);
  request.SetContentType("application/octet-stream");
  if (options.encryption == "sse-s3") request.SetServerSideEncryption(model::ServerSideEncryption::AES256);
  if (options.encryption == "sse-kms") request.SetServerSideEncryption(model::ServerSideEncryption::aws_kms);
  if (!options.kms_key_id.empty()) request.SetSSEKMSKeyId(options.kms_key_id);
  if (!options.storage_class.empty())
    request.SetStorageClass(model::StorageClassMapper::GetStorageClassForName(options.storage_class));
  return request;
}

/// The server checks the digest, so bytes that are damaged on the way are never stored.
template <typename Request>
void SetBody(Request& request, const ScratchFile& content, std::int64_t offset, std::int64_t size) {
  using Aws::Utils::HashingUtils;
  std::string bytes(static_cast<std::size_t>(size), '\0');
  content.Read(offset, bytes);
  request.SetContentMD5(HashingUtils::Base64Encode(HashingUtils::CalculateMD5(bytes)));
  request.SetContentLength(size);
  request.SetBody(std::make_shared<std::stringstream>(std::move(bytes)));
}

template <typename Request>
Request& Rewound(Request& request) {
  request.GetBody()->clear();
  request.GetBody()->seekg(0);
  return request;
}

bool HasSize(S3Connection& connection, const S3Path& path, std::int64_t size, IoCounter& counter) {
  const auto request = RequestFor<model::HeadObjectRequest>(path);
  counter.CountOther();
  const auto head = connection.Call(path, [&](const S3Client& s3) { return s3.HeadObject(request); });
  return head.IsSuccess() && head.GetResult().GetContentLength() == size;
}

void UploadParts(S3Connection& connection, const S3Path& path, const std::string& upload_id,
                 const ScratchFile& content, IoCounter& counter) {
  const std::int64_t part_size = std::max(kPartSize, (content.size() / kMaxParts) + 1);
  model::CompletedMultipartUpload parts;
  int number = 0;
  for (std::int64_t offset = 0; offset < content.size(); offset += part_size) {
    auto request =
        RequestFor<model::UploadPartRequest>(path).WithUploadId(upload_id).WithPartNumber(++number);
    SetBody(request, content, offset, std::min(part_size, content.size() - offset));
    const auto part = connection.Require("write", path,
                                         [&](const S3Client& s3) { return s3.UploadPart(Rewound(request)); });
    counter.CountWrite(request.GetContentLength());
    parts.AddParts(model::CompletedPart().WithPartNumber(number).WithETag(part.GetETag()));
  }
  const auto request =
      RequestFor<model::CompleteMultipartUploadRequest>(path).WithUploadId(upload_id).WithMultipartUpload(
          parts);
  counter.CountOther();
  const auto completed =
      connection.Call(path, [&](const S3Client& s3) { return s3.CompleteMultipartUpload(request); });
  if (completed.IsSuccess()) return;
  // If the answer to a completion is lost, the retry finds no upload, because it has become the object.
  if (completed.GetError().GetErrorType() == Aws::S3::S3Errors::NO_SUCH_UPLOAD &&
      HasSize(connection, path, content.size(), counter)) {
    return;
  }
  throw connection.Explain("write", path, completed.GetError());
}

}  // namespace

void Upload(S3Connection& connection, const S3Path& path, const ScratchFile& content,
            const WriteOptions& options, IoCounter& counter) {
  const WriteOptions settled = Settle(options, connection.options(), path, content.size());
  if (content.size() <= kPartSize) {
    auto request = NewObjectRequest<model::PutObjectRequest>(path, settled);
    SetBody(request, content, 0, content.size());
    connection.Require("write", path, [&](const S3Client& s3) { return s3.PutObject(Rewound(request)); });
    counter.CountWrite(content.size());
    return;
  }
  const auto start = NewObjectRequest<model::CreateMultipartUploadRequest>(path, settled);
  counter.CountOther();
  const std::string upload_id =
      connection.Require("write", path, [&](const S3Client& s3) { return s3.CreateMultipartUpload(start); })
          .GetUploadId();
  try {
    UploadParts(connection, path, upload_id, content, counter);
  } catch (...) {
    const auto abort = RequestFor<model::AbortMultipartUploadRequest>(path).WithUploadId(upload_id);
    counter.CountOther();
    connection.Call(path, [&](const S3Client& s3) { return s3.AbortMultipartUpload(abort); });
    throw;
  }
}

}  // namespace tarn::storage
