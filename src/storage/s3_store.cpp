#include "storage/s3_store.h"

#include <aws/core/utils/StringUtils.h>
#include <aws/s3/model/DeleteObjectRequest.h>
#include <aws/s3/model/GetObjectRequest.h>
#include <aws/s3/model/HeadObjectRequest.h>
#include <aws/s3/model/ListObjectsV2Request.h>
#include <fmt/format.h>

#include <algorithm>
#include <mutex>
#include <sstream>
#include <utility>

#include "storage/arrow_streams.h"
#include "storage/aws_sdk.h"
#include "storage/s3_connection.h"
#include "storage/s3_copy.h"
#include "storage/s3_upload.h"
#include "storage/scratch_file.h"

namespace tarn::storage {
namespace {

namespace model = Aws::S3::Model;
using Aws::S3::S3Client;

Error Failure(std::string_view action, const S3Path& path, std::string_view reason) {
  return {ErrorCode::kStorage, fmt::format("cannot {} '{}': {}", action, path.location, reason)};
}

bool NamesFolder(const S3Path& path) { return path.key.empty() || path.key.ends_with('/'); }

/// With an empty key, a request would be about the bucket itself.
S3Path ObjectPath(std::string_view action, const std::string& location) {
  S3Path path(location);
  if (NamesFolder(path)) throw Failure(action, path, "it names a folder");
  return path;
}

void ReadBody(const S3Path& path, model::GetObjectResult& result, std::span<char> into) {
  if (result.GetContentLength() != std::ssize(into) ||
      !result.GetBody().read(into.data(), std::ssize(into))) {
    throw Failure("read", path, "its size is not the one expected");
  }
}

/// Reads ranges of one version of an object, so that a reader never joins the halves of two.
class VersionReader {
 public:
  VersionReader(std::shared_ptr<S3Connection> connection, S3Path path, std::string etag)
      : connection_(std::move(connection)), path_(std::move(path)), etag_(std::move(etag)) {}

  void Read(std::int64_t offset, std::span<char> into) {
    auto request = model::GetObjectRequest().WithBucket(path_.bucket).WithKey(path_.key);
    request.SetRange(fmt::format("bytes={}-{}", offset, offset + std::ssize(into) - 1));
    auto result =
        connection_->Require("read", path_, [&](const S3Client& s3) { return s3.GetObject(request); });
    {
      const std::scoped_lock lock(mutex_);
      if (etag_.empty()) etag_ = ContentTag(result);
      if (etag_ != ContentTag(result))
        throw Failure("read", path_, "it was replaced while it was being read");
    }
    ReadBody(path_, result, into);
  }

 private:
  std::shared_ptr<S3Connection> connection_;
  S3Path path_;
  std::mutex mutex_;
  std::string etag_;
};

class S3Staging final : public Staging {
 public:
  S3Staging(std::shared_ptr<S3Connection> connection, S3Path path, WriteOptions options,
            const std::filesystem::path& scratch_folder, std::shared_ptr<IoCounter> counter)
      : connection_(std::move(connection)),
        path_(std::move(path)),
        options_(std::move(options)),
        content_(scratch_folder),
        counter_(std::move(counter)) {}

  void Append(std::string_view bytes) override { content_.Append(bytes); }
  void Publish() override { Upload(*connection_, path_, content_, options_, *counter_); }

 private:
  std::shared_ptr<S3Connection> connection_;
  S3Path path_;
  WriteOptions options_;
  ScratchFile content_;
  std::shared_ptr<IoCounter> counter_;
};

class S3Store final : public ObjectStore {
 public:
  S3Store(const StoreOptions& options, std::shared_ptr<IoCounter> counter)
      : connection_(std::make_shared<S3Connection>(options.s3)),
        scratch_folder_(options.scratch_folder),
        counter_(std::move(counter)) {}

  std::shared_ptr<arrow::io::RandomAccessFile> Open(const std::string& location,
                                                    std::optional<std::int64_t> size) override {
    const S3Path path = ObjectPath("open", location);
    std::string etag;
    if (!size) {
      const auto head = Head(path);
      if (!head.IsSuccess()) throw connection_->Explain("open", path, head.GetError());
      size = head.GetResult().GetContentLength();
      etag = ContentTag(head.GetResult());
    }
    return MakeInputFile(*size, [reader = std::make_shared<VersionReader>(connection_, path, etag),
                                 counter = counter_](std::int64_t offset, std::span<char> into) {
      reader->Read(offset, into);
      counter->CountRead(std::ssize(into));
    });
  }

  std::unique_ptr<ObjectWriter> Create(const std::string& location, const WriteOptions& options) override {
    return MakeObjectWriter(std::make_unique<S3Staging>(connection_, ObjectPath("create", location), options,
                                                        scratch_folder_, counter_));
  }

  std::optional<ObjectInfo> Stat(const std::string& location) override {
    const S3Path path(location);
    std::optional<Error> denial;
    if (!NamesFolder(path)) {
      const auto head = Head(path);
      if (head.IsSuccess()) {
        const auto& object = head.GetResult();
        return ObjectInfo{location, object.GetContentLength(),
                          object.GetLastModified().Millis() * kMicrosPerMilli};
      }
      Error error = connection_->Explain("look up", path, head.GetError());
      if (error.code() == ErrorCode::kStorage) throw Error(error);
      // A policy for "logs/*" denies a look at "logs" itself, which may still be a folder.
      if (error.code() == ErrorCode::kPermissionDenied) denial = std::move(error);
    }
    const bool has_objects =
        !ListPage("look up", path, ListRequest(path).WithMaxKeys(1)).GetContents().empty();
    if (has_objects || path.key.empty()) return ObjectInfo{.location = location, .is_folder = true};
    if (denial) throw Error(*denial);
    return std::nullopt;
  }

  std::vector<ObjectInfo> List(const std::string& folder) override {
    std::vector<ObjectInfo> objects;
    Walk(folder, [&](ObjectInfo object) { objects.push_back(std::move(object)); });
    std::ranges::sort(objects, {}, &ObjectInfo::location);
    return objects;
  }

  void Walk(const std::string& folder, const std::function<void(ObjectInfo)>& visit) override {
    const S3Path path(folder);
    const std::string root = folder.substr(0, folder.find("://")) + "://" + path.bucket + "/";
    for (auto request = ListRequest(path);;) {
      const auto page = ListPage("list", path, request);
      for (const model::Object& object : page.GetContents()) {
        const std::string key = page.GetEncodingType() == model::EncodingType::url
                                    ? Aws::Utils::StringUtils::URLDecode(object.GetKey().c_str())
                                    : object.GetKey();
        if (key.ends_with('/') && object.GetSize() == 0) continue;  // Another tool's folder marker.
        visit({.location = root + key,
               .size = object.GetSize(),
               .modified = object.GetLastModified().Millis() * kMicrosPerMilli,
               .storage_class =
                   model::ObjectStorageClassMapper::GetNameForObjectStorageClass(object.GetStorageClass())});
      }
      if (!page.GetIsTruncated()) break;
      const std::string& token = page.GetNextContinuationToken();
      if (token.empty() || token == request.GetContinuationToken()) {
        throw Failure("list", path, "the server cut the list short and did not say how to go on");
      }
      request.SetContinuationToken(token);
    }
  }

  void Remove(const std::string& location) override {
    const S3Path path = ObjectPath("remove", location);
    const auto request = model::DeleteObjectRequest().WithBucket(path.bucket).WithKey(path.key);
    counter_->CountOther();
    const auto outcome =
        connection_->Call(path, [&](const S3Client& s3) { return s3.DeleteObject(request); });
    if (!outcome.IsSuccess() && outcome.GetError().GetExceptionName() != "NoSuchKey") {
      throw connection_->Explain("remove", path, outcome.GetError());
    }
  }

  bool ChangeClass(const std::string& location, const std::string& storage_class) override {
    return CopyToClass(*connection_, ObjectPath("copy", location), storage_class, *counter_);
  }

  IoCounts counts() const override { return counter_->counts(); }

 protected:
  std::string ReadWhole(const std::string& location, std::optional<std::int64_t> size) override {
    if (size) return ObjectStore::ReadWhole(location, size);
    const S3Path path = ObjectPath("read", location);
    const auto request = model::GetObjectRequest().WithBucket(path.bucket).WithKey(path.key);
    auto result =
        connection_->Require("read", path, [&](const S3Client& s3) { return s3.GetObject(request); });
    std::ostringstream bytes;
    bytes << result.GetBody().rdbuf();
    counter_->CountRead(std::ssize(bytes.view()));
    return std::move(bytes).str();
  }

 private:
  model::HeadObjectOutcome Head(const S3Path& path) {
    const auto request = model::HeadObjectRequest().WithBucket(path.bucket).WithKey(path.key);
    counter_->CountOther();
    return connection_->Call(path, [&](const S3Client& s3) { return s3.HeadObject(request); });
  }

  static model::ListObjectsV2Request ListRequest(const S3Path& folder) {
    // Keys may hold characters that XML cannot.
    auto request =
        model::ListObjectsV2Request().WithBucket(folder.bucket).WithEncodingType(model::EncodingType::url);
    if (!folder.key.empty()) request.SetPrefix(NamesFolder(folder) ? folder.key : folder.key + "/");
    return request;
  }

  model::ListObjectsV2Result ListPage(std::string_view action, const S3Path& folder,
                                      const model::ListObjectsV2Request& request) {
    counter_->CountOther();
    auto page =
        connection_->Require(action, folder, [&](const S3Client& s3) { return s3.ListObjectsV2(request); });
    // The SDK takes any page for an empty list, such as one from a console on the wrong port.
    if (page.GetName().empty())
      throw Failure(action, folder, "the answer is not a list of objects; check the endpoint");
    return page;
  }

  std::shared_ptr<S3Connection> connection_;
  std::filesystem::path scratch_folder_;
  std::shared_ptr<IoCounter> counter_;
};

}  // namespace

std::unique_ptr<ObjectStore> OpenS3Store(const StoreOptions& options, std::shared_ptr<IoCounter> counter) {
  return std::make_unique<S3Store>(options, std::move(counter));
}

std::future<void> PrepareS3() {
  return std::async(std::launch::async, [] { StartSdk(); });
}

}  // namespace tarn::storage
