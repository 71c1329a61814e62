#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>

#include "iceberg/avro/decoder.h"
#include "iceberg/avro/encoder.h"
#include "iceberg/avro/schema.h"

namespace tarn::iceberg::avro {

using Header = std::map<std::string, std::string, std::less<>>;

/// Builds an object container file in memory, compressed with deflate.
class ContainerWriter {
 public:
  ContainerWriter(std::string_view schema, Header header);

  void Append(const Encoder& record);
  /// The size of the file so far, with the unfinished block counted uncompressed.
  std::size_t size() const { return file_.bytes().size() + block_.size(); }
  /// The whole file. More records may be appended afterwards.
  const std::string& Finish();

 private:
  Encoder file_;
  std::string sync_marker_;
  std::string block_;
  std::int64_t block_records_ = 0;
};

/// Reads an object container file whose codec is null, deflate, snappy or zstandard.
/// Throws kCorrupt, or kUnsupported for another codec.
class ContainerReader {
 public:
  /// `file` must outlive the reader.
  explicit ContainerReader(std::string_view file);

  const Header& header() const { return header_; }
  const Node& schema() const { return schema_; }

  /// `read` must consume exactly one record. Holds one block in memory at a time.
  void ForEachRecord(const std::function<void(Decoder&)>& read) const;

 private:
  Header header_;
  Node schema_;
  std::string_view sync_marker_;
  std::string_view blocks_;
};

}  // namespace tarn::iceberg::avro
