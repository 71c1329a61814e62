#include "upkeep/column_tally.h"

#include <parquet/column_reader.h>
#include <parquet/exception.h>
#include <parquet/statistics.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <optional>

#include "iceberg/parquet_columns.h"

namespace tarn::upkeep {
namespace {

using iceberg::Literal;

constexpr std::int64_t kBatch = 2048;

/// A value in a form that sorts as Iceberg sorts it, unless it is the bytes of a decimal.
template <typename Value>
auto Sortable(const Value& value, const parquet::ColumnDescriptor& column) {
  if constexpr (std::is_same_v<Value, parquet::ByteArray>) {
    return std::string_view(reinterpret_cast<const char*>(value.ptr), value.len);
  } else if constexpr (std::is_same_v<Value, parquet::FixedLenByteArray>) {
    return std::string_view(reinterpret_cast<const char*>(value.ptr),
                            static_cast<std::size_t>(column.type_length()));
  } else {
    return value;
  }
}

template <typename Value>
Literal ToLiteral(Value value, bool decimal) {
  if constexpr (std::is_same_v<Value, std::string_view>) {
    if (decimal)
      return iceberg::DeserializeLiteral(value, {.id = iceberg::TypeId::kDecimal, .precision = 38});
    return std::string(value);
  } else if constexpr (std::is_same_v<Value, bool>) {
    return value;
  } else if constexpr (std::is_floating_point_v<Value>) {
    return static_cast<double>(value);
  } else {
    return decimal ? Literal(iceberg::Int128{value}) : Literal(std::int64_t{value});
  }
}

void Widen(const Literal& value, ColumnTally& tally) {
  if (iceberg::IsNull(tally.least) || value < tally.least) tally.least = value;
  if (tally.greatest < value) tally.greatest = value;
}

template <typename Value>
void AddValues(std::span<Value> values, const parquet::ColumnDescriptor& column, ColumnTally& tally) {
  if constexpr (std::is_floating_point_v<Value>) {
    const auto nans = std::ranges::remove_if(values, [](Value value) { return std::isnan(value); });
    tally.nans += std::ssize(nans);
    values = values.first(values.size() - nans.size());
  }
  if (values.empty()) return;
  const bool decimal = column.logical_type()->is_decimal();
  const auto sortable = [&](const Value& value) { return Sortable(value, column); };
  if (decimal && !std::is_arithmetic_v<Value>) {
    for (const Value& value : values) Widen(ToLiteral(sortable(value), decimal), tally);
    return;
  }
  const auto [least, greatest] = std::ranges::minmax_element(values, {}, sortable);
  Widen(ToLiteral(sortable(*least), decimal), tally);
  Widen(ToLiteral(sortable(*greatest), decimal), tally);
}

template <typename Reader>
void AddAs(parquet::ColumnReader& reader, ColumnTally& tally) {
  using Value = Reader::T;
  const parquet::ColumnDescriptor& column = *reader.descr();
  std::array<std::int16_t, kBatch> definitions{};
  std::array<std::int16_t, kBatch> repetitions{};
  std::array<Value, kBatch> values{};
  while (reader.HasNext()) {
    std::int64_t present = 0;
    const std::int64_t count = static_cast<Reader&>(reader).ReadBatch(
        kBatch, definitions.data(), repetitions.data(), values.data(), &present);
    if (count == 0) throw parquet::ParquetException("a page has fewer values than its header says");
    tally.values += count;
    tally.nulls += count - present;
    tally.rows += std::count(repetitions.begin(), repetitions.begin() + count, 0);
    if constexpr (!std::is_same_v<Value, parquet::Int96>)
      AddValues(std::span<Value>(values).first(static_cast<std::size_t>(present)), column, tally);
  }
}

/// Empty if `bytes` are no value of the column.
std::optional<Literal> DecodeBound(std::string_view bytes, const parquet::ColumnDescriptor& column) {
  const bool decimal = column.logical_type()->is_decimal();
  std::optional<Literal> bound;
  iceberg::WithPhysicalType(column.physical_type(), [&]<typename Type>(Type) {
    using Value = Type::c_type;
    if constexpr (std::is_same_v<Value, bool>) {
      if (bytes.size() == 1) bound = bytes[0] != 0;
    } else if constexpr (std::is_arithmetic_v<Value>) {
      if (bytes.size() != sizeof(Value)) return;
      Value value{};
      std::memcpy(&value, bytes.data(), bytes.size());
      bound = ToLiteral(value, decimal);
    } else {
      bound = ToLiteral(bytes, decimal);
    }
  });
  return bound;
}

}  // namespace

ColumnTally ColumnTally::Of(parquet::ColumnReader& reader) {
  ColumnTally tally;
  iceberg::WithPhysicalType(
      reader.type(), [&]<typename Type>(Type) { AddAs<parquet::TypedColumnReader<Type>>(reader, tally); });
  return tally;
}

void ColumnTally::Add(const ColumnTally& other) {
  rows += other.rows;
  values += other.values;
  nulls += other.nulls;
  nans += other.nans;
  if (iceberg::IsNull(other.least)) return;
  Widen(other.least, *this);
  Widen(other.greatest, *this);
}

bool ColumnTally::IsWithin(const parquet::EncodedStatistics& statistics,
                           const parquet::ColumnDescriptor& column) const {
  const std::optional<Literal> lower = statistics.has_min ? DecodeBound(statistics.min(), column) : Literal();
  const std::optional<Literal> upper = statistics.has_max ? DecodeBound(statistics.max(), column) : Literal();
  return lower && upper && !std::is_lt(iceberg::Compare(least, *lower)) &&
         !std::is_gt(iceberg::Compare(greatest, *upper));
}

}  // namespace tarn::upkeep
