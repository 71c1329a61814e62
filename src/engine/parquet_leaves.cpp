#include "engine/parquet_leaves.h"

#include <fmt/format.h>
#include <parquet/types.h>

#include <duckdb/common/types/value.hpp>

#include "base/error.h"
#include "base/time.h"
#include "engine/types.h"

namespace tarn::engine {
namespace {

using duckdb::idx_t;
using duckdb::PhysicalType;
using duckdb::RecursiveUnifiedVectorFormat;
using iceberg::Field;
using iceberg::TypeId;

constexpr idx_t kAbsent = duckdb::DConstants::INVALID_INDEX;

/// Parquet's levels at one depth of a column, and the row of that depth's vector that each stands for.
struct Levels {
  void Add(idx_t row, std::int16_t definition, std::int16_t repetition) {
    rows.push_back(row);
    definitions.push_back(definition);
    repetitions.push_back(repetition);
  }

  std::vector<idx_t> rows;  ///< kAbsent under a null, or for an empty list.
  std::vector<std::int16_t> definitions;
  std::vector<std::int16_t> repetitions;
  std::int16_t lists = 0;
};

class Shredder {
 public:
  Shredder(iceberg::DataFileWriter& writer, int& leaf) : writer_(writer), leaf_(leaf) {}

  void Write(const RecursiveUnifiedVectorFormat& values, const Field& field, const std::string& path,
             Levels levels) {
    Resolve(values.unified, field, path, levels);
    if (!field.type.nested()) return WriteLeaf(values, field, path, levels);
    const RecursiveUnifiedVectorFormat* parent = &values;
    if (field.type.id != TypeId::kStruct) levels = Elements(values.unified, levels);
    if (field.type.id == TypeId::kMap) {
      parent = values.children.data();
      Resolve(parent->unified, {.required = true}, path, levels);
    }
    for (std::size_t i = 0; i < field.type.fields.size(); ++i) {
      const Field& child = field.type.fields[i];
      Write(parent->children[i], child, path + "." + child.name, levels);
    }
  }

 private:
  static Error Refusal(const std::string& path, std::string_view what) {
    return {ErrorCode::kQueryFailed, fmt::format("the column {} cannot hold {}", path, what)};
  }

  /// Turns rows into places in the vector's data, and takes its nulls into the levels.
  static void Resolve(const duckdb::UnifiedVectorFormat& values, const Field& field, const std::string& path,
                      Levels& levels) {
    for (std::size_t i = 0; i < levels.rows.size(); ++i) {
      idx_t& row = levels.rows[i];
      if (row == kAbsent) continue;
      row = values.sel->get_index(row);
      if (!values.validity.RowIsValid(row)) {
        if (field.required) throw Refusal(path, "NULL");
        row = kAbsent;
      } else if (!field.required) {
        ++levels.definitions[i];
      }
    }
  }

  static Levels Elements(const duckdb::UnifiedVectorFormat& lists, const Levels& levels) {
    const auto* entries = duckdb::UnifiedVectorFormat::GetData<duckdb::list_entry_t>(lists);
    Levels elements{.lists = static_cast<std::int16_t>(levels.lists + 1)};
    for (std::size_t i = 0; i < levels.rows.size(); ++i) {
      const auto list = levels.rows[i] == kAbsent ? duckdb::list_entry_t(0, 0) : entries[levels.rows[i]];
      if (list.length == 0) elements.Add(kAbsent, levels.definitions[i], levels.repetitions[i]);
      for (idx_t k = 0; k < list.length; ++k) {
        elements.Add(list.offset + k, static_cast<std::int16_t>(levels.definitions[i] + 1),
                     k == 0 ? levels.repetitions[i] : elements.lists);
      }
    }
    return elements;
  }

  /// Writes `convert(value)` for each value that is there.
  template <typename From, typename Convert>
  void Emit(const duckdb::UnifiedVectorFormat& values, const Levels& levels, Convert convert) {
    const From* data = duckdb::UnifiedVectorFormat::GetData<From>(values);
    std::vector<decltype(convert(*data))> present;
    present.reserve(levels.rows.size());
    for (const idx_t row : levels.rows) {
      if (row != kAbsent) present.push_back(convert(data[row]));
    }
    writer_.Write(leaf_++, {.count = std::ssize(levels.rows),
                            .definitions = levels.definitions.data(),
                            .repetitions = levels.repetitions.data(),
                            .values = present.data()});
  }

  /// Big-endian, in as many bytes as the type has.
  void EmitWide(const duckdb::UnifiedVectorFormat& values, const Field& field, const Levels& levels) {
    const std::size_t size = iceberg::FixedSize(field.type);
    std::vector<std::uint8_t> bytes(size * levels.rows.size());
    std::uint8_t* next = bytes.data();
    Emit<duckdb::hugeint_t>(values, levels, [&](duckdb::hugeint_t value) {
      ToBigEndian(value, field.type.id, {next, size});
      return parquet::FixedLenByteArray(std::exchange(next, next + size));
    });
  }

  void WriteLeaf(const RecursiveUnifiedVectorFormat& leaf, const Field& field, const std::string& path,
                 const Levels& levels) {
    const duckdb::UnifiedVectorFormat& values = leaf.unified;
    const TypeId type = field.type.id;
    const auto same = [](auto value) { return value; };
    // DuckDB's infinite times are the ends of their range, which other engines would take for real ones.
    const bool timed = type == TypeId::kDate || type == TypeId::kTimestamp || type == TypeId::kTimestampTz;
    const auto finite = [&]<typename Number>(Number value) {
      constexpr Number kEnd = std::numeric_limits<Number>::max();
      if (timed && (value == kEnd || value == -kEnd)) throw Refusal(path, "an infinite time");
      if (type == TypeId::kTime && std::cmp_greater_equal(value, kMicrosPerDay))
        throw Refusal(path, "the time 24:00:00");
      return value;
    };
    const auto bytes = [](const duckdb::string_t& text) {
      return reinterpret_cast<const std::uint8_t*>(text.GetData());
    };
    switch (leaf.logical_type.InternalType()) {
      case PhysicalType::BOOL:
        return Emit<bool>(values, levels, [](bool value) { return static_cast<std::uint8_t>(value); });
      case PhysicalType::INT16:
        return Emit<std::int16_t>(values, levels, [](std::int32_t value) { return value; });
      case PhysicalType::INT32:
        return Emit<std::int32_t>(values, levels, finite);
      case PhysicalType::INT64:
        return Emit<std::int64_t>(values, levels, finite);
      case PhysicalType::FLOAT:
        return Emit<float>(values, levels, same);
      case PhysicalType::DOUBLE:
        return Emit<double>(values, levels, same);
      case PhysicalType::INT128:
        return EmitWide(values, field, levels);
      default:
        break;
    }
    if (type != TypeId::kFixed) {
      return Emit<duckdb::string_t>(values, levels, [&](const duckdb::string_t& text) {
        return parquet::ByteArray(static_cast<std::uint32_t>(text.GetSize()), bytes(text));
      });
    }
    Emit<duckdb::string_t>(values, levels, [&](const duckdb::string_t& text) {
      if (text.GetSize() != iceberg::FixedSize(field.type)) throw Refusal(path, "a value of another length");
      return parquet::FixedLenByteArray(bytes(text));
    });
  }

  iceberg::DataFileWriter& writer_;
  int& leaf_;
};

}  // namespace

void WriteLeaves(const RecursiveUnifiedVectorFormat& values, const Field& field, idx_t first, idx_t end,
                 iceberg::DataFileWriter& writer, int& leaf) {
  Levels levels;
  for (idx_t row = first; row < end; ++row) levels.Add(row, 0, 0);
  Shredder(writer, leaf).Write(values, field, field.name, std::move(levels));
}

}  // namespace tarn::engine
