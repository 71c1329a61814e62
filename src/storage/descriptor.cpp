#include "storage/descriptor.h"

#include <fmt/format.h>
#include <unistd.h>

#include "storage/system_error.h"

namespace tarn::storage {

Descriptor::~Descriptor() {
  if (valid()) ::close(value_);
}

void ReadFully(int descriptor, std::int64_t offset, std::span<char> into, std::string_view name) {
  while (!into.empty()) {
    const ssize_t count = ::pread(descriptor, into.data(), into.size(), offset);
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) throw SystemError("read", name);
    if (count == 0) {
      throw Error(ErrorCode::kStorage, fmt::format("cannot read '{}': it is shorter than expected", name));
    }
    offset += count;
    into = into.subspan(static_cast<std::size_t>(count));
  }
}

void WriteFully(int descriptor, std::int64_t offset, std::string_view bytes, std::string_view name) {
  while (!bytes.empty()) {
    const ssize_t count = ::pwrite(descriptor, bytes.data(), bytes.size(), offset);
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) throw SystemError("write", name);
    offset += count;
    bytes.remove_prefix(static_cast<std::size_t>(count));
  }
}

}  // namespace tarn::storage
