#include "index/segment.h"

#include <arrow/io/interfaces.h>
#include <xxhash.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <numeric>

#include "base/limits.h"
#include "base/uuid.h"
#include "index/maintenance.h"
#include "storage/arrow_status.h"

namespace tarn::index {
namespace {

constexpr std::string_view kFolderName = "index/";
constexpr std::string_view kExtension = ".tix";
constexpr std::size_t kUuidSize = 36;

constexpr std::uint32_t kFormatVersion = 1;
constexpr std::array<char, 8> kMagic = {'T', 'A', 'R', 'N', 'I', 'D', 'X', '\n'};
constexpr std::size_t kMostDirectoryBytes = 64 * kMiB;

/// On S3, a request costs as much as reading this many bytes more.
constexpr std::int64_t kRemoteSlack = 128 * kKiB;
constexpr std::int64_t kMostReadAtOnce = 2 * kMiB;

struct Trailer {
  std::uint32_t directory_size = 0;
  std::uint32_t version = kFormatVersion;
  std::uint64_t checksum = 0;  ///< Of the directory.
  std::array<char, 8> magic = kMagic;
};
constexpr std::int64_t kTrailerSize = sizeof(Trailer);

std::uint64_t ChecksumOf(std::string_view bytes, const Folder& folder) {
  return XXH3_64bits_withSeed(bytes.data(), bytes.size(), folder.seed);
}

template <typename Read>
void BlamingSegment(const storage::ObjectInfo& object, const Read& read) {
  try {
    read();
  } catch (const Error& error) {
    if (error.code() != ErrorCode::kCorrupt) throw;
    throw DamagedSegment(object.location, error.what());
  }
}

void Require(bool holds, const char* otherwise) {
  if (!holds) throw Error(ErrorCode::kCorrupt, otherwise);
}

}  // namespace

std::string FolderOf(const iceberg::TableMetadata& table) {
  return table.Resolve(table.location.substr(0, table.location.find_last_not_of('/') + 1) + "/index");
}

bool IsIndexObject(std::string_view location) {
  const std::string_view name = location.substr(location.rfind('/') + 1);
  location.remove_suffix(name.size());
  if (name.size() != kUuidSize + kExtension.size() || !name.ends_with(kExtension) ||
      !location.ends_with(kFolderName))
    return false;
  location.remove_suffix(kFolderName.size());
  return location.empty() || location.ends_with('/');
}

Folder::Folder(storage::ObjectStore& object_store, const iceberg::TableMetadata& table,
               const CancelToken* cancel_token)
    : store(object_store),
      location(FolderOf(table)),
      write_options(table.write_options),
      seed(SeedOf(table)),
      fields(IndexedFields(table)),
      cancel(cancel_token) {}

std::vector<storage::ObjectInfo> Folder::List() const {
  std::vector<storage::ObjectInfo> objects;
  store.Walk(location, [&](storage::ObjectInfo object) {
    if (object.location.rfind('/') == location.size() && IsIndexObject(object.location))
      objects.push_back(std::move(object));
  });
  std::ranges::sort(objects, {}, &storage::ObjectInfo::location);
  return objects;
}

class Segment::BlockReader {
 public:
  BlockReader(const Segment& segment, std::vector<std::size_t> numbers)
      : segment_(segment), numbers_(std::move(numbers)) {}

  bool operator()(Block& block) {
    if (next_ == numbers_.size()) return false;
    segment_.folder_.ThrowIfCancelled();
    const Directory& directory = segment_.directory_;
    const Directory::BlockPlace& place = PlaceOf(next_);
    BlamingSegment(segment_.object_, [&] {
      if (place.offset >= start_ + std::ssize(bytes_)) ReadAhead();
      const std::string_view bytes = std::string_view(bytes_).substr(place.offset - start_, place.size);
      Require(ChecksumOf(bytes, segment_.folder_) == place.checksum, "a block's checksum is wrong");
      DecodeBlock(bytes, directory.files.size(), directory.slots.size(), block);
      Require(block.keys.front() == place.first && block.keys.back() == place.last,
              "a block is out of place");
    });
    ++next_;
    return true;
  }

 private:
  const Directory::BlockPlace& PlaceOf(std::size_t at) const {
    return segment_.directory_.blocks[numbers_[at]];
  }

  void ReadAhead() {
    const std::int64_t slack = storage::IsRemote(segment_.object_.location) ? kRemoteSlack : 0;
    std::int64_t end = start_ = PlaceOf(next_).offset;
    for (std::size_t at = next_;
         at < numbers_.size() && PlaceOf(at).offset <= end + slack && end - start_ < kMostReadAtOnce; ++at)
      end = PlaceOf(at).offset + PlaceOf(at).size;
    bytes_ = segment_.Read(start_, end - start_);
  }

  const Segment& segment_;
  std::vector<std::size_t> numbers_;
  std::size_t next_ = 0;
  std::int64_t start_ = 0;
  std::string bytes_;
};

Segment::Segment(const Folder& folder, storage::ObjectInfo object)
    : folder_(folder), object_(std::move(object)), file_(folder.store.Open(object_.location, object_.size)) {
  folder.ThrowIfCancelled();
  BlamingSegment(object_, [&] { ReadDirectory(); });
}

void Segment::ReadDirectory() {
  Require(object_.size > kTrailerSize, "it is cut short");
  // A directory seldom takes more of an object than this.
  const std::int64_t guess = storage::IsRemote(object_.location)
                                 ? std::min((kRemoteSlack / 2) + (object_.size / 128), kMostReadAtOnce)
                                 : kTrailerSize;
  const std::int64_t start = std::max<std::int64_t>(object_.size - guess, 0);
  tail_ = Read(start, object_.size - start);

  Trailer trailer;
  tail_.copy(reinterpret_cast<char*>(&trailer), sizeof trailer, tail_.size() - sizeof trailer);
  Require(trailer.magic == kMagic, "it does not end as one does");
  Require(trailer.version == kFormatVersion, "it has another version of the format");
  const std::int64_t offset = object_.size - kTrailerSize - trailer.directory_size;
  Require(offset >= 0 && trailer.directory_size <= kMostDirectoryBytes, "it is cut short");
  const std::string bytes = Read(offset, trailer.directory_size);
  Require(ChecksumOf(bytes, folder_) == trailer.checksum, "its checksum is wrong, or it is another table's");
  directory_ = Directory::Parse(bytes);
  const std::vector<Directory::BlockPlace>& blocks = directory_.blocks;
  Require(offset == (blocks.empty() ? 0 : blocks.back().offset + blocks.back().size), "its size is wrong");
}

std::string Segment::Read(std::int64_t offset, std::int64_t size) const {
  const std::int64_t tail_start = object_.size - std::ssize(tail_);
  if (offset >= tail_start) return tail_.substr(offset - tail_start, size);
  std::string bytes(size, '\0');
  const std::int64_t read =
      storage::Check(file_->ReadAt(offset, size, bytes.data()), "cannot read " + object_.location);
  folder_.bytes_read += read;
  Require(read == size, "it is cut short");
  return bytes;
}

std::function<bool(Block&)> Segment::Blocks(std::vector<std::size_t> numbers) const {
  return BlockReader(*this, std::move(numbers));
}

std::function<bool(Block&)> Segment::AllBlocks() const {
  std::vector<std::size_t> numbers(directory_.blocks.size());
  std::iota(numbers.begin(), numbers.end(), 0);
  return Blocks(std::move(numbers));
}

storage::ObjectInfo WriteSegment(const Folder& folder, Directory directory,
                                 const std::vector<PostingSource>& sources) {
  const std::string location = folder.location + "/" + NewUuid() + std::string(kExtension);
  const std::string doing = "cannot write " + location;
  if (directory.slots.size() > kMostSlots)
    throw Error(ErrorCode::kLimitExceeded, doing + ": it would have too many fields");
  const std::unique_ptr<storage::ObjectWriter> object = folder.store.Create(location, folder.write_options);
  const std::shared_ptr<arrow::io::OutputStream> stream = object->stream();
  BlockEncoder encoder(directory.files.size(), [&](const std::string& bytes, Key first, Key last) {
    directory.blocks.push_back(
        {.first = first, .last = last, .size = std::ssize(bytes), .checksum = ChecksumOf(bytes, folder)});
    storage::Check(stream->Write(bytes), doing);
  });
  MergePostings(sources, encoder);

  const std::string bytes = directory.Serialize();
  if (bytes.size() > kMostDirectoryBytes)
    throw Error(ErrorCode::kLimitExceeded, doing + ": it would cover too many files");
  const Trailer trailer{.directory_size = static_cast<std::uint32_t>(bytes.size()),
                        .checksum = ChecksumOf(bytes, folder)};
  storage::Check(stream->Write(bytes), doing);
  storage::Check(stream->Write(&trailer, kTrailerSize), doing);
  return {.location = location, .size = object->Commit()};
}

}  // namespace tarn::index
