#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace tarn::iceberg::avro {

/// Builds Avro's binary encoding. The caller follows the schema.
class Encoder {
 public:
  /// Also for int.
  void Long(std::int64_t value) {
    auto rest = (static_cast<std::uint64_t>(value) << 1U) ^ static_cast<std::uint64_t>(value >> 63);
    for (; rest >= 0x80; rest >>= 7U) bytes_ += static_cast<char>(rest | 0x80U);
    bytes_ += static_cast<char>(rest);
  }
  void Boolean(bool value) { bytes_ += static_cast<char>(value); }
  /// Also for string.
  void Bytes(std::string_view value) {
    Long(std::ssize(value));
    Raw(value);
  }
  /// For fixed, float and double.
  void Raw(std::string_view value) { bytes_ += value; }

  /// Chooses a branch of the union ["null", T]. Returns `present`; if it is true, the value must follow.
  bool Present(bool present) {
    Long(present ? 1 : 0);
    return present;
  }
  void OptionalLong(std::optional<std::int64_t> value) {
    Present(value.has_value());
    if (value) Long(*value);
  }
  void OptionalBytes(const std::optional<std::string>& value) {
    Present(value.has_value());
    if (value) Bytes(*value);
  }

  template <typename Items, typename Write>
  void Array(const Items& items, Write write) {
    if (!items.empty()) Long(std::ssize(items));
    for (const auto& item : items) write(item);
    Long(0);
  }
  /// An array of `count` items in the form that states its size, so that readers can jump over it.
  void SizedArray(std::int64_t count, const Encoder& items) {
    if (count > 0) {
      Long(-count);
      Bytes(items.bytes());
    }
    Long(0);
  }

  const std::string& bytes() const { return bytes_; }
  void Clear() { bytes_.clear(); }

 private:
  std::string bytes_;
};

}  // namespace tarn::iceberg::avro
