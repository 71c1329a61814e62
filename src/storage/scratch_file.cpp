#include "storage/scratch_file.h"

#include <fcntl.h>
#include <unistd.h>

#include <cstdlib>
#include <string>

#include "storage/descriptor.h"
#include "storage/system_error.h"

namespace tarn::storage {

ScratchFile::ScratchFile(const std::filesystem::path& folder) : folder_(folder) {
  std::error_code failure;
  std::filesystem::create_directories(folder, failure);
  if (failure) throw SystemError("create the folder", folder.native(), failure.value());
  std::string name = folder / "tarn-scratch-XXXXXX";
  descriptor_ = ::mkostemp(name.data(), O_CLOEXEC);
  if (descriptor_ < 0) throw SystemError("create a temporary file in", folder.native());
  ::unlink(name.c_str());
}

ScratchFile::~ScratchFile() { ::close(descriptor_); }

std::int64_t ScratchFile::Append(std::string_view bytes) {
  const std::int64_t offset = size_.fetch_add(std::ssize(bytes));
  WriteFully(descriptor_, offset, bytes, folder_.native());
  return offset;
}

void ScratchFile::Read(std::int64_t offset, std::span<char> into) const {
  ReadFully(descriptor_, offset, into, folder_.native());
}

}  // namespace tarn::storage
