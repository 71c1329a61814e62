#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "base/cancel.h"
#include "base/error.h"
#include "index/directory.h"
#include "index/postings.h"
#include "storage/object_store.h"

// A segment is one object of the index: blocks, a directory and a trailer. docs/index.md has the format.
namespace tarn::index {

/// One table's index. Must not outlive the store.
struct Folder {
  Folder(storage::ObjectStore& object_store, const iceberg::TableMetadata& table,
         const CancelToken* cancel_token = nullptr);

  std::vector<storage::ObjectInfo> List() const;
  void ThrowIfCancelled() const {
    if (cancel != nullptr) cancel->ThrowIfCancelled();
  }

  storage::ObjectStore& store;
  std::string location;
  storage::WriteOptions write_options;
  std::uint64_t seed;
  /// What is to be indexed now.
  std::vector<IndexedField> fields;
  const CancelToken* cancel;
  mutable std::atomic<std::int64_t> bytes_read = 0;
};

/// The object is not a whole segment of this table, in this version of the format.
struct DamagedSegment : Error {
  DamagedSegment(const std::string& object, const std::string& cause)
      : Error(ErrorCode::kCorrupt, "the index object '" + object + "' is damaged: " + cause),
        location(object) {}

  std::string location;
};

/// Nothing is taken from it before its checksum is checked. Every read may throw DamagedSegment, kNotFound
/// once a merge has replaced it, or another failure of the store.
class Segment {
 public:
  /// Reads the directory. Must not outlive `folder`.
  Segment(const Folder& folder, storage::ObjectInfo object);

  const storage::ObjectInfo& object() const { return object_; }
  const Directory& directory() const { return directory_; }

  /// Gives these blocks, whose numbers rise, one a call, and then false. Near ones take one request.
  /// It must not outlive the segment.
  std::function<bool(Block&)> Blocks(std::vector<std::size_t> numbers) const;
  std::function<bool(Block&)> AllBlocks() const;

 private:
  class BlockReader;

  std::string Read(std::int64_t offset, std::int64_t size) const;
  void ReadDirectory();

  const Folder& folder_;
  storage::ObjectInfo object_;
  std::shared_ptr<arrow::io::RandomAccessFile> file_;
  /// The object's last bytes, which on S3 are all of a small one.
  std::string tail_;
  Directory directory_;
};

/// Durably writes a new segment of the sources' postings. `directory` has no blocks yet.
storage::ObjectInfo WriteSegment(const Folder& folder, Directory directory,
                                 const std::vector<PostingSource>& sources);

}  // namespace tarn::index
