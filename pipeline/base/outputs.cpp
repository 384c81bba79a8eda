#include "base/outputs.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <random>
#include <system_error>

#include "base/file_descriptor.hpp"
#include "base/files.hpp"
#include "base/text.hpp"

namespace kilnsight {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void fail_to_write(const std::filesystem::path& file, int cause) {
  throw std::system_error(cause, std::generic_category(), "cannot write " + printable(file.string()));
}

/// For a system call that sets errno.
void require_written(bool succeeded, const std::filesystem::path& file) {
  if (!succeeded) fail_to_write(file, errno);
}

void write_all(const FileDescriptor& out, std::string_view bytes, const fs::path& file) {
  require_written(out.is_open(), file);
  while (!bytes.empty()) {
    const ssize_t count = ::write(out.get(), bytes.data(), bytes.size());
    if (count < 0 && errno == EINTR) continue;
    require_written(count > 0, file);
    bytes.remove_prefix(count);
  }
}

/// Writes a byte, since permissions alone do not show a full disk or a file system that takes no files.
void try_output_folder(const fs::path& folder, const fs::path& output) {
  std::error_code error;
  fs::create_directories(folder, error);
  if (error) fail_to_write(output, error.value());

  std::string probe = folder / ".kilnsight-XXXXXX";
  const FileDescriptor file(::mkstemp(probe.data()));
  require_written(file.is_open(), output);
  ::unlink(probe.c_str());
  require_written(::write(file.get(), "", 1) == 1, output);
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

void prepare_output_file(const fs::path& file) {
  std::error_code missing;
  const fs::file_status status = fs::status(file, missing);
  if (fs::is_directory(status) || !file.has_filename()) fail_to_write(file, EISDIR);
  if (fs::exists(status) && ::access(file.c_str(), W_OK) != 0) fail_to_write(file, errno);
  if (!fs::is_other(status)) try_output_folder(fs::absolute(file).parent_path(), file);
}

void prepare_output_folder(const fs::path& folder) { try_output_folder(folder, folder); }

fs::path place_below(const fs::path& folder, const fs::path& name) {
  const fs::path root = fs::canonical(folder);
  fs::path place = root;
  for (const fs::path& step : name.relative_path()) {
    if (step != "." && step != "..") place /= step;
  }
  const fs::path parent = fs::weakly_canonical(place.parent_path());
  if (std::ranges::mismatch(root, parent).in1 != root.end()) {
    throw std::system_error(std::make_error_code(std::errc::operation_not_permitted),
                            "a link leads " + printable(place.string()) + " out of " + printable(folder.string()));
  }
  fs::create_directories(parent);
  return parent / place.filename();
}

}  // namespace kilnsight
