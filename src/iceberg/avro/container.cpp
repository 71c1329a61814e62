#include "iceberg/avro/container.h"

#include <array>
#include <utility>

#include "base/error.h"
#include "base/limits.h"
#include "base/uuid.h"
#include "iceberg/compression.h"

namespace tarn::iceberg::avro {
namespace {

constexpr std::string_view kMagic = "Obj\x01";
constexpr std::size_t kSyncSize = 16;
constexpr std::size_t kBlockSize = 128 * kKiB;

std::string NewSyncMarker() {
  const std::array random = {NewRandomId(), NewRandomId()};
  return {reinterpret_cast<const char*>(random.data()), kSyncSize};
}

Codec CodecOf(const Header& header) {
  const auto found = header.find("avro.codec");
  if (found == header.end() || found->second == "null") return Codec::kNone;
  if (found->second == "deflate") return Codec::kDeflate;
  if (found->second == "snappy") return Codec::kSnappyWithCrc;
  if (found->second == "zstandard") return Codec::kZstd;
  throw Error(ErrorCode::kUnsupported, "its Avro codec is not null, deflate, snappy or zstandard");
}

}  // namespace

ContainerWriter::ContainerWriter(std::string_view schema, Header header) : sync_marker_(NewSyncMarker()) {
  header["avro.schema"] = schema;
  header["avro.codec"] = "deflate";
  file_.Raw(kMagic);
  file_.Array(header, [&](const auto& entry) {
    file_.Bytes(entry.first);
    file_.Bytes(entry.second);
  });
  file_.Raw(sync_marker_);
}

void ContainerWriter::Append(const Encoder& record) {
  block_ += record.bytes();
  ++block_records_;
  if (block_.size() >= kBlockSize) Finish();
}

const std::string& ContainerWriter::Finish() {
  if (block_records_ > 0) {
    const std::string compressed = Deflate(block_);
    file_.Long(std::exchange(block_records_, 0));
    file_.Bytes(compressed);
    file_.Raw(sync_marker_);
    block_.clear();
  }
  return file_.bytes();
}

ContainerReader::ContainerReader(std::string_view file) {
  if (!file.starts_with(kMagic)) ThrowDamaged("it is not an Avro file");
  Decoder in(file.substr(kMagic.size()));
  for (auto block = in.NextBlock(); block.count > 0; block = in.NextBlock()) {
    for (; block.count > 0; --block.count) {
      const std::string_view key = in.Bytes();
      header_.emplace(key, in.Bytes());
    }
  }
  sync_marker_ = in.Raw(kSyncSize);
  blocks_ = in.Raw(in.remaining());
  const auto schema = header_.find("avro.schema");
  if (schema == header_.end()) ThrowDamaged("it has no Avro schema");
  schema_ = ParseSchema(schema->second);
}

void ContainerReader::ForEachRecord(const std::function<void(Decoder&)>& read) const {
  Decompressor decompressor(CodecOf(header_));
  for (Decoder file(blocks_); file.remaining() > 0;) {
    auto records = static_cast<std::size_t>(file.Long());
    const std::string_view stored = file.Bytes();
    if (file.Raw(kSyncSize) != sync_marker_) ThrowDamaged("a block does not end in the sync marker");
    Decoder block(decompressor.Decompress(stored));
    if (records > block.remaining()) ThrowDamaged("a block has more records than bytes");
    for (; records > 0; --records) read(block);
    if (block.remaining() > 0) ThrowDamaged("a block has bytes after its last record");
  }
}

}  // namespace tarn::iceberg::avro
