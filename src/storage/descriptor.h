#pragma once

#include <cstdint>
#include <span>
#include <string_view>

namespace tarn::storage {

/// Owns a file descriptor, which may be the -1 of a failed open().
class Descriptor {
 public:
  explicit Descriptor(int value) : value_(value) {}
  ~Descriptor();
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;

  int get() const { return value_; }
  bool valid() const { return value_ >= 0; }

 private:
  int value_;
};

/// These move every byte or throw. `name` is for the error.
void ReadFully(int descriptor, std::int64_t offset, std::span<char> into, std::string_view name);
void WriteFully(int descriptor, std::int64_t offset, std::string_view bytes, std::string_view name);

}  // namespace tarn::storage
