#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <random>

#include "base/file_descriptor.hpp"
#include "base/files.hpp"
#include "base/write_failure.hpp"

namespace kilnsight {
namespace {

namespace fs = std::filesystem;

void write_all(const FileDescriptor& out, std::string_view bytes, const fs::path& file) {
  require_written(out.is_open(), file);
  while (!bytes.empty()) {
    const ssize_t count = ::write(out.get(), bytes.data(), bytes.size());
    if (count < 0 && errno == EINTR) continue;
    require_written(count > 0, file);
    bytes.remove_prefix(count);
  }
}

}  // namespace

void write_file(const fs::path& file, std::string_view bytes, Sync sync) {
  struct stat old {};
  const bool exists = ::stat(file.c_str(), &old) == 0;
  if (exists && !S_ISREG(old.st_mode)) {  // A device or a pipe must not be replaced.
    write_all(FileDescriptor(::open(file.c_str(), O_WRONLY | O_CLOEXEC)), bytes, file);
    return;
  }

  const fs::path target = exists ? fs::canonical(file) : fs::absolute(file);
  const fs::path draft = target.parent_path() / fmt::format(".kilnsight-{}-{:08x}", ::getpid(), std::random_device()());
  try {
    constexpr mode_t kAsUmaskAllows = 0666;
    const FileDescriptor out(::open(draft.c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, kAsUmaskAllows));
    write_all(out, bytes, file);
    require_written(sync == Sync::later || ::fsync(out.get()) == 0, file);
    if (exists) ::chmod(draft.c_str(), old.st_mode & ACCESSPERMS);
    require_written(::rename(draft.c_str(), target.c_str()) == 0, file);
  } catch (...) {
    ::unlink(draft.c_str());
    throw;
  }
  if (sync == Sync::later) return;
  // The new name is durable only once its folder is; some network file systems cannot sync a folder.
  const FileDescriptor folder(::open(target.parent_path().c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  require_written(!folder.is_open() || ::fsync(folder.get()) == 0 || errno == EINVAL, file);
}

}  // namespace kilnsight
