#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <random>

#include "base/write_failure.hpp"
#include "kilnsight/pipeline/descriptor.hpp"
#include "kilnsight/pipeline/files.hpp"

namespace kilnsight {
namespace {

namespace fs = std::filesystem;

void write_all(const Descriptor& out, std::string_view bytes, const fs::path& file) {
  require_written(out.is_open(), file);
  while (!bytes.empty()) {
    const ssize_t count = ::write(out.get(), bytes.data(), bytes.size());
    if (count < 0 && errno == EINTR) continue;
    require_written(count > 0, file);
    bytes.remove_prefix(count);
  }
}

/// Where the file system allows, the draft gets its name only once it is whole, so a killed process leaves nothing.
void write_draft(const fs::path& draft, std::string_view bytes, const fs::path& file, Sync sync) {
  constexpr mode_t kAsUmaskAllows = 0666;
  if (const Descriptor nameless(::open(draft.parent_path().c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, kAsUmaskAllows));
      nameless.is_open()) {
    write_all(nameless, bytes, file);
    require_written(sync == Sync::later || ::fsync(nameless.get()) == 0, file);
    const std::string handle = fmt::format("/proc/self/fd/{}", nameless.get());
    if (::linkat(AT_FDCWD, handle.c_str(), AT_FDCWD, draft.c_str(), AT_SYMLINK_FOLLOW) == 0) return;
  }
  const Descriptor named(::open(draft.c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, kAsUmaskAllows));
  write_all(named, bytes, file);
  require_written(sync == Sync::later || ::fsync(named.get()) == 0, file);
}

}  // namespace

void write_file(const fs::path& file, std::string_view bytes, Sync sync) {
  struct stat old {};
  const bool exists = ::stat(file.c_str(), &old) == 0;
  if (exists && !S_ISREG(old.st_mode)) {  // A device or a pipe must not be replaced.
    write_all(Descriptor(::open(file.c_str(), O_WRONLY | O_CLOEXEC)), bytes, file);
    return;
  }

  const fs::path target = exists ? fs::canonical(file) : fs::absolute(file);
  const fs::path draft = target.parent_path() / fmt::format(".kilnsight-{}-{:08x}", ::getpid(), std::random_device()());
  try {
    write_draft(draft, bytes, file, sync);
    if (exists) ::chmod(draft.c_str(), old.st_mode & ACCESSPERMS);
    require_written(::rename(draft.c_str(), target.c_str()) == 0, file);
  } catch (...) {
    ::unlink(draft.c_str());
    throw;
  }
  if (sync == Sync::later) return;
  // The new name is durable only once its folder is; some network file systems cannot sync a folder.
  const Descriptor folder(::open(target.parent_path().c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  require_written(!folder.is_open() || ::fsync(folder.get()) == 0 || errno == EINVAL, file);
}

}  // namespace kilnsight
