#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include "iceberg/avro/schema.h"

namespace tarn::iceberg::avro {

/// Throws kCorrupt.
[[noreturn]] void ThrowDamaged(std::string_view reason);

/// Reads Avro's binary encoding by the writer's schema. Trusts nothing: every count and length is checked
/// against the bytes that remain, and failures throw kCorrupt. Views point into the input.
class Decoder {
 public:
  explicit Decoder(std::string_view bytes) : rest_(bytes) {}

  std::size_t remaining() const { return rest_.size(); }

  std::int64_t Long() {
    std::uint64_t value = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
      const auto byte = static_cast<std::uint8_t>(Raw(1)[0]);
      value |= std::uint64_t{byte & 0x7fU} << shift;
      if (byte < 0x80) return static_cast<std::int64_t>((value >> 1U) ^ (0 - (value & 1U)));
    }
    ThrowDamaged("a number is too long");
  }
  std::string_view Raw(std::size_t size) {
    if (size > rest_.size()) ThrowDamaged("it ends too early");
    const std::string_view bytes = rest_.substr(0, size);
    rest_.remove_prefix(size);
    return bytes;
  }
  std::string_view Bytes() { return Raw(static_cast<std::size_t>(Long())); }

  /// The type of the value that follows: for a union, the branch that was written. Null for a null.
  const Node* Resolve(const Node& type) {
    const Node* actual = &type;
    while (actual->kind == Kind::kUnion) {
      const auto branch = static_cast<std::size_t>(Long());
      if (branch >= actual->children.size()) ThrowDamaged("a union has no such branch");
      actual = &actual->children[branch];
    }
    return actual->kind == Kind::kNull ? nullptr : actual;
  }

  /// These read a value of `type`, which may be a union, and fail if it is of another kind.
  std::optional<std::int64_t> OptionalLong(const Node& type);
  std::optional<int> OptionalInt(const Node& type);
  std::optional<bool> OptionalBoolean(const Node& type);
  std::optional<std::string_view> OptionalBytes(const Node& type);
  void Skip(const Node& type);

  /// Calls `read(field)` for each field of a record. It must read or skip the value.
  template <typename Read>
  void Record(const Node& type, Read read) {
    const Node* record = Expect(type, Kind::kRecord);
    if (record == nullptr) ThrowDamaged("a record is null");
    for (const Node& field : record->children) read(field);
  }

  /// Calls `read(item_type)` for each item of an array, which may be null, for as long as `wanted()` holds,
  /// and skips the rest.
  template <typename Read, typename Wanted>
  void ArrayWhile(const Node& type, Wanted wanted, Read read) {
    const Node* array = Expect(type, Kind::kArray);
    if (array == nullptr) return;
    for (Block block = NextBlock(); block.count > 0; block = NextBlock()) {
      for (; block.count > 0 && wanted(); --block.count) read(array->children[0]);
      SkipRest(block, *array);
    }
  }
  template <typename Read>
  void Array(const Node& type, Read read) {
    ArrayWhile(type, [] { return true; }, read);
  }

  /// A run of an array's or a map's items. A count of zero ends them.
  struct Block {
    std::size_t count = 0;
    std::optional<std::size_t> remaining_after;  ///< If the writer stated the block's size.
  };
  Block NextBlock();

 private:
  const Node* Expect(const Node& type, Kind kind);
  void SkipRest(const Block& block, const Node& collection);

  std::string_view rest_;
};

/// The value of a field that may not be null or absent.
template <typename T>
T Required(std::optional<T> value) {
  if (!value) ThrowDamaged("a required field has no value");
  return *value;
}

}  // namespace tarn::iceberg::avro
