#include "cli/output.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <utility>

#include "base/limits.h"
#include "base/uuid.h"
#include "cli/interrupt.h"

namespace tarn::cli {

Output::Output(const std::filesystem::path& file) : name_(file) {
  struct stat existing{};
  const bool exists = stat(file.c_str(), &existing) == 0;
  if (exists && !S_ISREG(existing.st_mode)) {
    // A device or a pipe is written to, never replaced.
    descriptor_ = open(file.c_str(), O_WRONLY | O_CLOEXEC);
  } else {
    std::error_code error;
    target_ = exists ? std::filesystem::canonical(file, error) : file;
    partial_ = target_.parent_path() / (".tarn-" + NewUuid() + ".partial");
    descriptor_ = open(partial_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
                       exists ? existing.st_mode & 0777 : 0666);
  }
  if (descriptor_ < 0) Fail();
}

Output::~Output() {
  if (descriptor_ != STDOUT_FILENO) close(descriptor_);
  if (!partial_.empty()) unlink(partial_.c_str());
}

void Output::Write(std::string_view bytes) {
  buffer_ += bytes;
  if (buffer_.size() >= 64 * kKiB) Flush();
}

void Output::Flush() {
  const std::string bytes = std::exchange(buffer_, {});
  for (std::string_view rest = bytes; !rest.empty();) {
    const ssize_t written = write(descriptor_, rest.data(), rest.size());
    if (written >= 0) {
      rest.remove_prefix(static_cast<std::size_t>(written));
    } else if (errno == EAGAIN) {
      pollfd ready{.fd = descriptor_, .events = POLLOUT};
      poll(&ready, 1, -1);
    } else if (errno != EINTR) {
      Fail();
    }
    if (!rest.empty()) Interruption().ThrowIfCancelled();
  }
}

void Output::Commit() {
  Flush();
  if (partial_.empty()) return;
  if (fsync(descriptor_) != 0 || rename(partial_.c_str(), target_.c_str()) != 0) Fail();
  partial_.clear();
}

void Output::Fail() {
  const int cause = errno;
  reader_gone_ = cause == EPIPE;
  throw Error(ErrorCode::kStorage, "cannot write to " + name_ + ": " + std::strerror(cause));
}

}  // namespace tarn::cli
