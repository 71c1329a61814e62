#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace tarn::ingest {

/// A field of the source, or a piece that a step made of one. 0 is none.
using Slot = std::uint16_t;

enum class Kind : std::uint8_t {
  kNull,
  kText,
  kLiteral,  ///< A JSON number or boolean, as written.
  kJson,     ///< A JSON object or array, as compact text.
  kInteger,
  kBoolean,
  kTime,
  kReal,
};

/// One value on its way from a record to a column. It does not own its text.
struct Value {
  union {
    const char* data = nullptr;
    std::int64_t integer;  ///< Also the bits of a kReal.
  };
  /// The size, slot and kind in one word, so that a value moves in two registers.
  std::uint64_t tag = 0;
  static constexpr unsigned kSlotShift = 16;

  static Value Of(std::string_view text, Slot slot, Kind kind = Kind::kText) {
    Value value;
    value.data = text.data();
    value.tag = Tag(kind, slot) | (static_cast<std::uint64_t>(text.size()) << 32);
    return value;
  }

  static Value Of(std::int64_t number, Slot slot, Kind kind = Kind::kInteger) {
    Value value;
    value.integer = number;
    value.tag = Tag(kind, slot);
    return value;
  }

  Kind kind() const { return static_cast<Kind>(tag & 0xff); }
  /// The slot that this value still has in full. A column that stores the value holds that slot.
  Slot slot() const { return static_cast<Slot>(tag >> kSlotShift); }
  bool null() const { return tag == 0; }
  /// Whether text() may be called.
  bool textual() const { return kind() == Kind::kText || kind() == Kind::kLiteral || kind() == Kind::kJson; }
  std::string_view text() const { return {data, tag >> 32}; }

 private:
  static std::uint64_t Tag(Kind kind, Slot slot) {
    return static_cast<std::uint64_t>(kind) | (static_cast<std::uint64_t>(slot) << kSlotShift);
  }
};

inline constexpr Value kNullValue;

/// A value for each row of a batch, or one for all of them.
class Vector {
 public:
  Vector() = default;
  static Vector PerRow(const Value* values) { return {values, ~std::size_t{0}}; }
  static Vector Constant(const Value* value) { return {value, 0}; }

  const Value& operator[](std::size_t row) const { return values_[row & mask_]; }
  bool constant() const { return mask_ == 0; }
  bool all_null() const { return constant() && values_->null(); }

 private:
  Vector(const Value* values, std::size_t mask) : values_(values), mask_(mask) {}

  const Value* values_ = &kNullValue;
  std::size_t mask_ = 0;
};

}  // namespace tarn::ingest
