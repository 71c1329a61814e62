// Preloaded into tarn, this numbers each call that it or SQLite makes on a file below a folder, and spoils
// one.
//
//   FAULT_ROOT    the folder
//   FAULT_LOG     gets a line for each call: its kind and its path
//   FAULT_AT      the number of the call to spoil, from 0
//   FAULT_KIND    error, lost-reply, full or kill
//   FAULT_SYNCED  a folder that gets, by inode, each file's bytes and each folder's entries as last synced
#include <dlfcn.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdarg>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <mutex>
#include <string>
#include <string_view>

namespace {

namespace fs = std::filesystem;

std::string Variable(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

struct Plan {
  std::string root = Variable("FAULT_ROOT");
  std::string log = Variable("FAULT_LOG");
  std::string kind = Variable("FAULT_KIND");
  std::string synced = Variable("FAULT_SYNCED");
  long at = kind.empty() ? -1 : std::stol(Variable("FAULT_AT"));
  long calls = 0;
  std::mutex mutex;
};

/// Never destroyed, since files are still closed at exit.
Plan& ThePlan() {
  static Plan& plan = *new Plan;
  return plan;
}

/// Set while this library itself uses files.
thread_local bool inside = false;

template <typename Function>
Function* Real(Function* /*ours*/, const char* name) {
  return reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name));
}

std::string LinkOf(int descriptor) { return "/proc/self/fd/" + std::to_string(descriptor); }

std::string PathOf(int descriptor) {
  std::error_code closed;
  return fs::read_symlink(LinkOf(descriptor), closed);
}

ino_t InodeOf(const fs::path& path) {
  struct stat status{};
  return stat(path.c_str(), &status) == 0 ? status.st_ino : 0;
}

void NoteSynced(const fs::path& file) {
  if (ThePlan().synced.empty()) return;
  const fs::path copy = fs::path(ThePlan().synced) / std::to_string(InodeOf(file));
  if (!fs::is_directory(file)) {
    fs::copy_file(file, copy, fs::copy_options::overwrite_existing);
    return;
  }
  std::ofstream entries(copy);
  for (const fs::directory_entry& entry : fs::directory_iterator(file)) {
    entries << InodeOf(entry) << (entry.is_directory() ? " folder " : " file ")
            << entry.path().filename().native() << '\n';
  }
}

/// Keeps a file that is about to lose its name open for good, so that no other gets its inode.
void Pin(const char* path) {
  if (!ThePlan().synced.empty()) open(path, O_PATH | O_CLOEXEC);
}

int Fail(int error) {
  errno = error;
  return -1;
}

/// `call` takes whether it is to write only half, and whether the file is below the root.
template <typename Call>
auto Intercept(std::string_view kind, const std::string& path, const Call& call)
    -> decltype(call(false, false)) {
  Plan& plan = ThePlan();
  if (inside || plan.root.empty() || !(path + '/').starts_with(plan.root + '/')) return call(false, false);
  const std::scoped_lock lock(plan.mutex);
  inside = true;
  const std::unique_ptr<bool, void (*)(bool*)> leave(&inside, [](bool* flag) { *flag = false; });
  if (!plan.log.empty()) std::ofstream(plan.log, std::ios::app) << kind << ' ' << path << '\n';
  const long number = plan.calls++;
  const bool needs_space = kind == "write" || kind == "create";
  if (plan.kind == "full" && number >= plan.at && needs_space)
    return number == plan.at && kind == "write" ? call(true, true) : Fail(ENOSPC);
  if (number != plan.at || plan.kind == "full") return call(false, true);
  if (plan.kind == "lost-reply") call(false, true);
  if (plan.kind == "kill") {
    if (kind == "write") call(true, true);
    kill(getpid(), SIGKILL);
  }
  return Fail(EIO);
}

int Open(const char* path, int flags, std::va_list more) {
  const bool creates = (flags & O_CREAT) != 0 || (flags & O_TMPFILE) == O_TMPFILE;
  const mode_t mode = creates ? va_arg(more, mode_t) : 0;
  return Intercept(creates && access(path, F_OK) != 0 ? "create" : "open", path,
                   [&](bool, bool) { return Real(&open, "open")(path, flags, mode); });
}

int Sync(int descriptor) {
  return Intercept("sync", PathOf(descriptor), [&](bool, bool ours) {
    // The machine's own power stays on, so a real sync would only be slow.
    if (ours) NoteSynced(LinkOf(descriptor));
    return 0;
  });
}

template <typename Function>
int Remove(Function* real, const char* path) {
  return Intercept("remove", path, [&](bool, bool ours) {
    if (ours) Pin(path);
    return real(path);
  });
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming,readability-inconsistent-declaration-parameter-name,cert-dcl50-cpp,modernize-avoid-variadic-functions):
// the C library declares these
extern "C" {

int open(const char* path, int flags, ...) {
  std::va_list more;
  va_start(more, flags);
  const int descriptor = Open(path, flags, more);
  va_end(more);
  return descriptor;
}

ssize_t pread(int descriptor, void* bytes, size_t size, off_t offset) {
  return Intercept("read", PathOf(descriptor),
                   [&](bool, bool) { return Real(&pread, "pread")(descriptor, bytes, size, offset); });
}

ssize_t pwrite(int descriptor, const void* bytes, size_t size, off_t offset) {
  return Intercept("write", PathOf(descriptor), [&](bool half, bool) {
    return Real(&pwrite, "pwrite")(descriptor, bytes, half ? (size + 1) / 2 : size, offset);
  });
}

int ftruncate(int descriptor, off_t size) noexcept {
  return Intercept("truncate", PathOf(descriptor),
                   [&](bool, bool) { return Real(&ftruncate, "ftruncate")(descriptor, size); });
}

int mkdir(const char* path, mode_t mode) noexcept {
  return Intercept(access(path, F_OK) != 0 ? "create" : "open", path,
                   [&](bool, bool) { return Real(&mkdir, "mkdir")(path, mode); });
}

int rename(const char* from, const char* to) noexcept {
  return Intercept("rename", to, [&](bool, bool ours) {
    if (ours) Pin(to);
    return Real(&rename, "rename")(from, to);
  });
}

int unlink(const char* path) noexcept { return Remove(Real(&unlink, "unlink"), path); }
int remove(const char* path) noexcept { return Remove(Real(&unlink, "remove"), path); }
int fsync(int descriptor) { return Sync(descriptor); }
int fdatasync(int descriptor) { return Sync(descriptor); }

int open64(const char* path, int flags, ...) __attribute__((alias("open")));
ssize_t pread64(int descriptor, void* bytes, size_t size, off_t offset) __attribute__((alias("pread")));
ssize_t pwrite64(int descriptor, const void* bytes, size_t size, off_t offset)
    __attribute__((alias("pwrite")));
int ftruncate64(int descriptor, off_t size) noexcept __attribute__((alias("ftruncate")));

}  // extern "C"
// NOLINTEND(readability-identifier-naming,readability-inconsistent-declaration-parameter-name,cert-dcl50-cpp,modernize-avoid-variadic-functions)
