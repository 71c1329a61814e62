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
#include "iceberg/small_numbers.h"
#include "iceberg/value_dictionary.h"

namespace tarn::iceberg {
namespace {

using parquet::Encoding;

constexpr std::size_t kMostDictionaryBytes = kMiB;

std::span<const std::uint16_t> Unsigned(std::span<const std::int16_t> levels) {
  return {reinterpret_cast<const std::uint16_t*>(levels.data()), levels.size()};
}

const std::int16_t* Spelt(SmallNumbers& levels) {
  return reinterpret_cast<const std::int16_t*>(levels.Spell());
}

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
        definitions_.Append(Unsigned(definitions));
        repetitions_.Append(Unsigned(repetitions));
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
    return static_cast<std::int64_t>(dictionary_.bytes() + codes_.EstimatedSize(CodeBits()) +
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

  int CodeBits() const {
    const int bits = std::bit_width(std::max<std::size_t>(dictionary_.values().size(), 2) - 1);
    // ZSTD gives frequent bytes short codes, which pays only where no number lies across two.
    return codec_ == parquet::Compression::ZSTD && bits < 8 ? static_cast<int>(std::bit_ceil<unsigned>(bits))
                                                            : bits;
  }

  /// False, with no code added, if the values are too many for a dictionary to pay.
  bool Code(std::span<const Value> values, std::size_t cycle) {
    if (values.empty()) return true;
    if constexpr (kCodable) {
      thread_local std::vector<std::uint16_t> codes;
      const std::size_t distinct = cycle == 0 ? values.size() : cycle;
      codes.resize(std::max(codes.size(), values.size()));
      for (std::size_t done = 0; done < distinct;) {
        const std::size_t count =
            std::min({distinct - done, dictionary_.room(), ValueDictionary<Value>::kMostAtOnce});
        dictionary_.Code(values.subspan(done, count), &codes[done]);
        if (count == 0 || dictionary_.bytes() > kMostDictionaryBytes) return false;
        done += count;
      }
      // Texts that never repeat are ids, and such long numbers are times. Short ones, such as ports, soon
      // will.
      const std::size_t telling = std::is_same_v<Value, parquet::ByteArray> ? 256 : 2048;
      unique_ = !std::is_same_v<Value, std::int32_t> && dictionary_.values().size() >= telling &&
                dictionary_.values().size() * 32 > (codes_.size() + values.size()) * 31;
      if (unique_) return false;
      if (distinct == 1) {
        codes_.AppendCopies(codes[0], values.size());
        return true;
      }
      for (std::size_t done = distinct; done < values.size(); done *= 2)
        std::copy_n(codes.begin(), std::min(done, values.size() - done), &codes[done]);
      codes_.Append({codes.data(), values.size()});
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
      const std::uint16_t* codes = codes_.Spell();
      for (std::size_t index = 0; index < codes_.size(); ++index)
        values[index] = dictionary_.values()[codes[index]];
    }
    Writer().WriteBatch(static_cast<std::int64_t>(count_), Spelt(definitions_), Spelt(repetitions_),
                        values.get());
    definitions_ = repetitions_ = codes_ = {};
  }

  std::unique_ptr<parquet::PageWriter> OpenPages(bool buffered) {
    return parquet::PageWriter::Open(sink_, codec_, &metadata_, -1, -1, arrow::default_memory_pool(),
                                     buffered, nullptr, nullptr,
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
      levels.Encode(std::bit_width<unsigned>(highest), page);
      const auto size = static_cast<std::uint32_t>(page.size() - start);
      std::memcpy(&page[start - 4], &size, 4);
    };
    add_levels(repetitions_, column_.max_repetition_level());
    add_levels(definitions_, column_.max_definition_level());
    if (codes_.size() > 0) {
      page += static_cast<char>(CodeBits());
      codes_.Encode(CodeBits(), page);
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
  const parquet::Compression::type codec_ = properties_.usual->compression(column_.path());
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
