#include "iceberg/parquet_metrics.h"

#include <parquet/metadata.h>
#include <parquet/schema.h>
#include <parquet/statistics.h>

#include <algorithm>
#include <unordered_map>

#include "iceberg/parquet_schema.h"

namespace tarn::iceberg {
namespace {

constexpr std::size_t kBoundLength = 16;

bool Continues(char byte) { return (static_cast<unsigned char>(byte) & 0xc0) == 0x80; }

void IndexTypes(const std::vector<Field>& fields, std::unordered_map<int, const Type*>& types) {
  for (const Field& field : fields) {
    types[field.id] = &field.type;
    IndexTypes(field.type.fields, types);
  }
}

/// Merges the statistics of one column's chunks. What one chunk lacks, the file lacks.
class ColumnSummary {
 public:
  explicit ColumnSummary(const Type& type) : type_(type) {}

  void Add(const parquet::ColumnChunkMetaData& chunk) {
    size_ += chunk.total_compressed_size();
    values_ += chunk.num_values();
    const std::shared_ptr<parquet::EncodedStatistics> statistics = chunk.encoded_statistics();
    if (statistics == nullptr || !statistics->has_null_count) {
      counted_ = bounded_ = false;
      return;
    }
    nulls_ += statistics->null_count;
    if (statistics->null_count == chunk.num_values()) return;
    bounded_ = bounded_ && statistics->has_min && statistics->has_max;
    if (!bounded_) return;
    Literal low = Decode(statistics->min());
    Literal high = Decode(statistics->max());
    if (lower_.index() == 0 || low < lower_) lower_ = std::move(low);
    if (upper_ < high) upper_ = std::move(high);
  }

  ColumnMetrics Metrics(int field_id, bool repeated) const {
    ColumnMetrics metrics{.field_id = field_id, .size = size_};
    // Inside a list, Parquet counts an empty list as a null, which would mislead a reader.
    if (repeated) return metrics;
    metrics.value_count = values_;
    if (counted_) metrics.null_count = nulls_;
    if (!bounded_ || lower_.index() == 0) return metrics;
    if (type_.id == TypeId::kString || type_.id == TypeId::kBinary) {
      metrics.lower_bound = ShortLowerBound(std::get<std::string>(lower_), type_.id == TypeId::kString);
      metrics.upper_bound = ShortUpperBound(std::get<std::string>(upper_), type_.id == TypeId::kString);
    } else {
      metrics.lower_bound = SerializeLiteral(lower_, type_);
      metrics.upper_bound = SerializeLiteral(upper_, type_);
    }
    return metrics;
  }

 private:
  /// Parquet's plain encoding of a value is Iceberg's single-value form, but for decimals held as integers.
  Literal Decode(std::string bytes) const {
    if (type_.id == TypeId::kDecimal && type_.precision <= kDigitsOfInt64) std::ranges::reverse(bytes);
    return DeserializeLiteral(bytes, type_);
  }

  const Type& type_;
  std::int64_t size_ = 0;
  std::int64_t values_ = 0;
  std::int64_t nulls_ = 0;
  bool counted_ = true;
  bool bounded_ = true;
  Literal lower_;
  Literal upper_;
};

}  // namespace

std::string ShortLowerBound(std::string_view value, bool text) {
  std::size_t end = 0;
  for (std::size_t units = 0; end < value.size() && units < kBoundLength; ++units) {
    ++end;
    while (text && end < value.size() && Continues(value[end])) ++end;
  }
  return std::string(value.substr(0, end));
}

std::optional<std::string> ShortUpperBound(std::string_view value, bool text) {
  std::string bound = ShortLowerBound(value, text);
  if (bound.size() == value.size()) return bound;
  while (!bound.empty()) {
    // Raising a character's last byte gives the next character, short of a carry, which gives it up.
    const auto last = static_cast<unsigned char>(bound.back());
    if (text ? last != 0x7f && last != 0xbf : last != 0xff) {
      bound.back() = static_cast<char>(last + 1);
      return bound;
    }
    while (text && bound.size() > 1 && Continues(bound.back())) bound.pop_back();
    bound.pop_back();
  }
  return std::nullopt;
}

void DescribeParquetFile(const parquet::FileMetaData& footer, const Schema& schema, DataFile& file) {
  std::unordered_map<int, const Type*> types;
  IndexTypes(schema.fields, types);
  const auto field_id = [&](int column) {
    return footer.schema()->Column(column)->schema_node()->field_id();
  };

  std::vector<ColumnSummary> columns;
  columns.reserve(footer.num_columns());
  for (int column = 0; column < footer.num_columns(); ++column)
    columns.emplace_back(*types.at(field_id(column)));
  for (int index = 0; index < footer.num_row_groups(); ++index) {
    const auto group = footer.RowGroup(index);
    file.split_offsets.push_back(group->file_offset());
    for (int column = 0; column < footer.num_columns(); ++column)
      columns[column].Add(*group->ColumnChunk(column));
  }

  file.record_count = footer.num_rows();
  for (int column = 0; column < footer.num_columns(); ++column) {
    const bool repeated = footer.schema()->Column(column)->max_repetition_level() > 0;
    file.metrics.push_back(columns[column].Metrics(field_id(column), repeated));
  }
  std::ranges::sort(file.metrics, {}, &ColumnMetrics::field_id);
}

}  // namespace tarn::iceberg
