#include "iceberg/column_chunk.h"

#include <arrow/buffer.h>
#include <parquet/column_page.h>
#include <parquet/column_writer.h>
#include <parquet/encoding.h>
#include <parquet/metadata.h>
#include <parquet/statistics.h>

#include <algorithm>
#include <bit>
#include <string>

#include "base/limits.h"
#include "iceberg/value_dictionary.h"

namespace tarn::iceberg {
namespace {

using parquet::Encoding;

constexpr std::size_t kMostCodes = 28000;
constexpr std::size_t kMostDictionaryBytes = kMiB;
/// Values are coded this many at a time, between checks of the dictionary's size.
constexpr std::size_t kStride = 4096;

/// Levels or codes. While all are the same, they take no room and no time.
class SmallNumbers {
 public:
  void Append(std::span<const std::int16_t> more) {
    if (more.empty()) return;
    if (size_ == 0) first_ = more[0];
    if (all_.empty() && more[0] == first_ && std::equal(more.begin() + 1, more.end(), more.begin())) {
      size_ += more.size();
      return;
    }
    Spell();
    all_.insert(all_.end(), more.begin(), more.end());
    size_ = all_.size();
  }

  std::size_t size() const { return size_; }
  std::size_t EstimatedSize(int highest) const { return all_.size() * std::bit_width<unsigned>(highest) / 8; }

  const std::int16_t* Spell() {
    all_.resize(size_, first_);
    return all_.data();
  }

  /// Appends Parquet's run-length encoding of numbers up to `highest`.
  void Encode(std::int16_t highest, std::string& page) const {
    if (all_.empty()) {
      // One run: twice its length as a varint, then the number.
      std::size_t header = size_ << 1;
      for (; header >= 0x80; header >>= 7) page += static_cast<char>(header | 0x80);
      page += static_cast<char>(header);
      page.append(reinterpret_cast<const char*>(&first_), highest > 0xff ? 2 : 1);
      return;
    }
    const auto count = static_cast<int>(size_);
    const int room = parquet::LevelEncoder::MaxBufferSize(Encoding::RLE, highest, count);
    const std::size_t start = page.size();
    page.resize(start + room);
    parquet::LevelEncoder encoder;
    encoder.Init(Encoding::RLE, highest, count, reinterpret_cast<std::uint8_t*>(&page[start]), room);
    if (encoder.Encode(count, all_.data()) != count)
      throw parquet::ParquetException("levels did not fit their page");
    page.resize(start + encoder.len());
  }

 private:
  std::size_t size_ = 0;
  std::int16_t first_ = 0;
  std::vector<std::int16_t> all_;  ///< Empty while all are `first_`.
};

std::size_t CountEqual(std::span<const std::int16_t> levels, std::int16_t level) {
  if (std::equal(levels.begin() + 1, levels.end(), levels.begin()))
    return levels[0] == level ? levels.size() : 0;
  return std::ranges::count(levels, level);
}

template <typename Type>
class TypedChunk final : public ColumnChunk {
 public:
  using Value = typename Type::c_type;
  static constexpr bool kCodable = std::is_same_v<Value, std::int32_t> ||
                                   std::is_same_v<Value, std::int64_t> ||
                                   std::is_same_v<Value, parquet::ByteArray>;

  TypedChunk(parquet::ColumnChunkMetaDataBuilder& metadata, const ChunkProperties& properties,
             const std::shared_ptr<arrow::io::OutputStream>& sink, TextWatcher* watcher = nullptr)
      : metadata_(metadata),
        column_(*metadata.descr()),
        properties_(properties),
        sink_(sink),
        watcher_(watcher) {}

  void Write(const LeafBatch& batch) override {
    const auto count = static_cast<std::size_t>(batch.count);
    if (count == 0) return;
    const std::span definitions(batch.definitions, column_.max_definition_level() > 0 ? count : 0);
    const std::span repetitions(batch.repetitions, column_.max_repetition_level() > 0 ? count : 0);
    rows_ += static_cast<std::int64_t>(repetitions.empty() ? count : CountEqual(repetitions, 0));
    const auto* values = static_cast<const Value*>(batch.values);
    const auto present = [&] {
      return definitions.empty() ? count : CountEqual(definitions, column_.max_definition_level());
    };
    if (writer_ == nullptr) {
      if (Code({values, present()}, batch.cycle)) {
        definitions_.Append(definitions);
        repetitions_.Append(repetitions);
        count_ += count;
        return;
      }
      HandOver();
    }
    if (watcher_ != nullptr) Show({values, batch.cycle == 0 ? present() : batch.cycle});
    Writer().WriteBatch(batch.count, batch.definitions, batch.repetitions, values);
  }

  std::int64_t rows() const override { return rows_; }

  std::int64_t EstimatedSize() const override {
    if (writer_ != nullptr) {
      return writer_->total_compressed_bytes() + writer_->total_compressed_bytes_written() +
             writer_->estimated_buffered_value_bytes() + writer_->estimated_buffered_dict_bytes();
    }
    return static_cast<std::int64_t>(dictionary_.bytes() + codes_.EstimatedSize(HighestCode()) +
                                     definitions_.EstimatedSize(1));
  }

  std::int64_t Close() override {
    if (writer_ != nullptr) return writer_->Close();
    ShowDictionary();
    const std::unique_ptr<parquet::PageWriter> pages = OpenPages(false);
    const bool coded = codes_.size() > 0;
    std::int64_t size = 0;
    parquet::EncodedStatistics statistics;
    if constexpr (kCodable) {
      if (coded) size = WriteDictionary(*pages, statistics);
    }
    size += WriteDataPage(*pages);
    statistics.set_null_count(static_cast<std::int64_t>(count_ - codes_.size()));
    statistics.ApplyStatSizeLimits(properties_.usual->max_statistics_size(column_.path()));
    statistics.set_is_signed(column_.sort_order() == parquet::SortOrder::SIGNED);
    metadata_.SetStatistics(statistics);
    pages->Close(coded, false);
    return size;
  }

 private:
  parquet::TypedColumnWriter<Type>& Writer() {
    return static_cast<parquet::TypedColumnWriter<Type>&>(*writer_);
  }

  void Show(std::span<const Value> values) {
    if constexpr (std::is_same_v<Value, parquet::ByteArray>)
      watcher_->See(column_.schema_node()->field_id(), values);
  }

  /// While there is a dictionary, the watcher is spared all repeats.
  void ShowDictionary() {
    if constexpr (kCodable) {
      if (watcher_ != nullptr) Show(dictionary_.values());
    }
  }

  std::int16_t HighestCode() const {
    return static_cast<std::int16_t>(std::max<std::size_t>(dictionary_.values().size(), 2) - 1);
  }

  /// False, with no code added, if the values are too many for a dictionary to pay.
  bool Code(std::span<const Value> values, std::size_t cycle) {
    if (values.empty()) return true;
    if constexpr (kCodable) {
      thread_local std::vector<std::int16_t> codes;
      codes.resize(values.size());
      const std::size_t distinct = cycle == 0 ? values.size() : cycle;
      for (std::size_t start = 0; start < distinct; start += kStride) {
        std::int16_t* code = &codes[start];
        for (const Value& value : values.subspan(start, std::min(kStride, distinct - start)))
          *code++ = dictionary_.CodeOf(value);
        if (dictionary_.values().size() > kMostCodes || dictionary_.bytes() > kMostDictionaryBytes)
          return false;
      }
      // Texts that never repeat are ids, and such long numbers are times. Short ones, such as ports, soon
      // will.
      const std::size_t telling = std::is_same_v<Value, parquet::ByteArray> ? 256 : 2048;
      unique_ = !std::is_same_v<Value, std::int32_t> && dictionary_.values().size() >= telling &&
                dictionary_.values().size() * 32 > (codes_.size() + values.size()) * 31;
      if (unique_) return false;
      for (std::size_t done = distinct; done < codes.size(); done *= 2) {
        std::copy_n(codes.begin(), std::min(done, codes.size() - done), &codes[done]);
      }
      codes_.Append(codes);
    }
    return kCodable;
  }

  void HandOver() {
    ShowDictionary();
    const bool plain = unique_ || dictionary_.bytes() > kMostDictionaryBytes;
    writer_ = parquet::ColumnWriter::Make(&metadata_, OpenPages(true),
                                          (plain ? properties_.plain : properties_.usual).get());
    if (count_ == 0) return;
    const auto values =
        std::make_unique<Value[]>(codes_.size() + 1);  // NOLINT(*-avoid-c-arrays): may be bool
    if constexpr (kCodable) {
      const std::int16_t* codes = codes_.Spell();
      for (std::size_t index = 0; index < codes_.size(); ++index)
        values[index] = dictionary_.values()[codes[index]];
    }
    Writer().WriteBatch(static_cast<std::int64_t>(count_), definitions_.Spell(), repetitions_.Spell(),
                        values.get());
    definitions_ = repetitions_ = codes_ = {};
  }

  std::unique_ptr<parquet::PageWriter> OpenPages(bool buffered) {
    return parquet::PageWriter::Open(sink_, properties_.usual->compression(column_.path()), &metadata_, -1,
                                     -1, arrow::default_memory_pool(), buffered, nullptr, nullptr,
                                     /*page_write_checksum_enabled=*/true);
  }

  std::int64_t WriteDictionary(parquet::PageWriter& pages, parquet::EncodedStatistics& statistics) {
    const std::span<const Value> values = dictionary_.values();
    const auto count = static_cast<int>(values.size());
    const auto bounds = parquet::MakeStatistics<Type>(&column_);
    bounds->Update(values.data(), count, 0);
    statistics = bounds->Encode();
    const auto encoder = parquet::MakeTypedEncoder<Type>(Encoding::PLAIN, false, &column_);
    encoder->Put(values.data(), count);
    return pages.WriteDictionaryPage(parquet::DictionaryPage(encoder->FlushValues(), count, Encoding::PLAIN));
  }

  /// A version 1 page: each kind of level after its length, then the codes after their width.
  std::int64_t WriteDataPage(parquet::PageWriter& pages) {
    std::string page;
    const auto add_levels = [&](const SmallNumbers& levels, std::int16_t highest) {
      if (highest == 0) return;
      const std::size_t start = page.append(4, '\0').size();
      levels.Encode(highest, page);
      const auto size = static_cast<std::uint32_t>(page.size() - start);
      std::memcpy(&page[start - 4], &size, 4);
    };
    add_levels(repetitions_, column_.max_repetition_level());
    add_levels(definitions_, column_.max_definition_level());
    if (codes_.size() > 0) {
      page += static_cast<char>(std::bit_width<unsigned>(HighestCode()));
      codes_.Encode(HighestCode(), page);
    }
    auto bytes = std::make_shared<arrow::Buffer>(std::string_view(page));
    if (pages.has_compressor()) {
      const std::shared_ptr<arrow::ResizableBuffer> compressed = parquet::AllocateBuffer();
      pages.Compress(*bytes, compressed.get());
      bytes = compressed;
    }
    return pages.WriteDataPage(
        parquet::DataPageV1(bytes, static_cast<std::int32_t>(count_),
                            codes_.size() > 0 ? Encoding::RLE_DICTIONARY : Encoding::PLAIN, Encoding::RLE,
                            Encoding::RLE, std::ssize(page)));
  }

  parquet::ColumnChunkMetaDataBuilder& metadata_;
  const parquet::ColumnDescriptor& column_;
  const ChunkProperties& properties_;
  const std::shared_ptr<arrow::io::OutputStream>& sink_;
  TextWatcher* watcher_;
  std::int64_t rows_ = 0;
  std::size_t count_ = 0;
  SmallNumbers definitions_;
  SmallNumbers repetitions_;
  SmallNumbers codes_;
  ValueDictionary<std::conditional_t<kCodable, Value, std::int32_t>> dictionary_;
  bool unique_ = false;
  std::shared_ptr<parquet::ColumnWriter> writer_;
};

}  // namespace

std::unique_ptr<ColumnChunk> ColumnChunk::Make(parquet::ColumnChunkMetaDataBuilder& metadata,
                                               const ChunkProperties& properties,
                                               const std::shared_ptr<arrow::io::OutputStream>& sink,
                                               TextWatcher* watcher) {
  switch (metadata.descr()->physical_type()) {
    case parquet::Type::BOOLEAN:
      return std::make_unique<TypedChunk<parquet::BooleanType>>(metadata, properties, sink);
    case parquet::Type::INT32:
      return std::make_unique<TypedChunk<parquet::Int32Type>>(metadata, properties, sink);
    case parquet::Type::INT64:
      return std::make_unique<TypedChunk<parquet::Int64Type>>(metadata, properties, sink);
    case parquet::Type::FLOAT:
      return std::make_unique<TypedChunk<parquet::FloatType>>(metadata, properties, sink);
    case parquet::Type::DOUBLE:
      return std::make_unique<TypedChunk<parquet::DoubleType>>(metadata, properties, sink);
    case parquet::Type::FIXED_LEN_BYTE_ARRAY:
      return std::make_unique<TypedChunk<parquet::FLBAType>>(metadata, properties, sink);
    default:
      return std::make_unique<TypedChunk<parquet::ByteArrayType>>(metadata, properties, sink, watcher);
  }
}

}  // namespace tarn::iceberg
