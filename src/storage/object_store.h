#pragma once

#include <arrow/io/type_fwd.h>

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/time.h"
#include "storage/s3_options.h"
#include "storage/write_options.h"

namespace tarn::storage {

struct ObjectInfo {
  std::string location;
  std::int64_t size = 0;
  Micros modified = 0;
  bool is_folder = false;
  std::string storage_class;  ///< From a listing on S3 only.
};

struct IoCounts {
  std::int64_t read_requests = 0;
  std::int64_t read_bytes = 0;
  std::int64_t write_requests = 0;
  std::int64_t write_bytes = 0;
  std::int64_t other_requests = 0;
};

/// A new object. While open it holds one file descriptor and little memory, on S3 too.
/// Destroying it before Commit() leaves nothing behind.
class ObjectWriter {
 public:
  virtual ~ObjectWriter() = default;
  /// Closing the stream publishes nothing.
  virtual std::shared_ptr<arrow::io::OutputStream> stream() = 0;
  /// Makes the object, and the folders above it, durable. Returns its size. May be called on any thread.
  virtual std::int64_t Commit() = 0;
};

/// Local files and S3 behind one interface. Thread-safe.
///
/// A location is `s3://bucket/key`, `file:///path` or a plain path, and is never percent-decoded.
/// Failures throw Error with kNotFound, kPermissionDenied or kStorage, naming the location.
class ObjectStore {
 public:
  virtual ~ObjectStore() = default;

  /// A known `size` saves a request.
  virtual std::shared_ptr<arrow::io::RandomAccessFile> Open(const std::string& location,
                                                            std::optional<std::int64_t> size) = 0;
  /// Commit() creates any missing folders, and replaces an existing object in one step. A table's file needs
  /// the table's `options`.
  virtual std::unique_ptr<ObjectWriter> Create(const std::string& location,
                                               const WriteOptions& options = {}) = 0;
  virtual std::optional<ObjectInfo> Stat(const std::string& location) = 0;
  /// Every object at any depth under a folder, sorted, spelled with `folder` as its prefix.
  /// A missing folder is empty. Symbolic links are followed, and each folder is visited once.
  virtual std::vector<ObjectInfo> List(const std::string& folder) = 0;
  /// Like List(), but in any order and without holding the list. On disk it neither follows nor reports
  /// symbolic links below `folder`. `visit` may remove what it is given.
  virtual void Walk(const std::string& folder, const std::function<void(ObjectInfo)>& visit) = 0;
  /// A missing object is no error.
  virtual void Remove(const std::string& location) = 0;
  /// Keeps the object's bytes and encryption, and disturbs no reader. False, with nothing done, if the object
  /// is in that class already, is gone or being changed, or is on the local disk.
  virtual bool ChangeClass(const std::string& location, const std::string& storage_class) = 0;
  virtual IoCounts counts() const = 0;
  /// Where a location really is: without file:, and in the lake's present folder if that has moved.
  virtual std::string Resolve(std::string_view location) const { return std::string(location); }

  std::string Read(const std::string& location, std::optional<std::int64_t> size = std::nullopt);
  /// Durable on return.
  void Write(const std::string& location, std::string_view bytes, const WriteOptions& options = {});

 protected:
  /// What Read() does, for a store that has a cheaper way than Open().
  virtual std::string ReadWhole(const std::string& location, std::optional<std::int64_t> size);
};

struct StoreOptions {
  S3Options s3;
  /// Holds unlinked temporary files; created when first needed.
  std::filesystem::path scratch_folder = std::filesystem::temp_directory_path();
  /// Iceberg metadata holds absolute locations. In a lake that was moved or copied, those under
  /// `moved_from` are served from `moved_to`.
  std::string moved_from;
  std::string moved_to;
};

/// Touches neither the network nor the AWS SDK until the first s3:// location is used.
std::shared_ptr<ObjectStore> OpenObjectStore(StoreOptions options = {});

bool IsRemote(std::string_view location);

}  // namespace tarn::storage
