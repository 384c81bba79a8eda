#include "kilnsight/pipeline/files.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unicode/ucnv.h>
#include <unicode/unistr.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <random>
#include <system_error>

#include "kilnsight/pipeline/error.hpp"
#include "kilnsight/pipeline/names.hpp"

namespace kilnsight {
namespace {

namespace fs = std::filesystem;

class Descriptor {
 public:
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor() {
    if (is_open()) ::close(number_);
  }

  bool is_open() const { return number_ >= 0; }
  int get() const { return number_; }

 private:
  int number_;
};

[[noreturn]] void refuse_to_read(const fs::path& file, const std::string& why) {
  throw InputError(fmt::format("{}: {}", printable(file.string()), why));
}

std::string size_in_words(std::size_t bytes) {
  if (bytes % kMebibyte == 0) return fmt::format("{} MiB", bytes / kMebibyte);
  if (bytes % kKibibyte == 0) return fmt::format("{} KiB", bytes / kKibibyte);
  return fmt::format("{} bytes", bytes);
}

void require_written(bool succeeded, const fs::path& file) {
  if (succeeded) return;
  const int cause = errno;
  throw std::system_error(cause, std::generic_category(), "cannot write " + printable(file.string()));
}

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
void write_draft(const fs::path& draft, std::string_view bytes, const fs::path& file) {
  constexpr mode_t kAsUmaskAllows = 0666;
  if (const Descriptor nameless(::open(draft.parent_path().c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, kAsUmaskAllows));
      nameless.is_open()) {
    write_all(nameless, bytes, file);
    require_written(::fsync(nameless.get()) == 0, file);
    const std::string handle = fmt::format("/proc/self/fd/{}", nameless.get());
    if (::linkat(AT_FDCWD, handle.c_str(), AT_FDCWD, draft.c_str(), AT_SYMLINK_FOLLOW) == 0) return;
  }
  const Descriptor named(::open(draft.c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, kAsUmaskAllows));
  write_all(named, bytes, file);
  require_written(::fsync(named.get()) == 0, file);
}

}  // namespace

std::string read_file(const fs::path& file, std::size_t limit) {
  const Descriptor in(::open(file.c_str(), O_RDONLY | O_CLOEXEC));
  struct stat status {};
  if (!in.is_open() || ::fstat(in.get(), &status) != 0) refuse_to_read(file, std::generic_category().message(errno));
  const auto check_size = [&](std::size_t size) {
    if (size > limit) refuse_to_read(file, "the file is larger than the limit of " + size_in_words(limit));
  };
  check_size(status.st_size);

  std::string bytes;
  bytes.reserve(status.st_size);
  std::array<char, 64 * kKibibyte> block;
  while (const ssize_t count = ::read(in.get(), block.data(), block.size())) {
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) refuse_to_read(file, std::generic_category().message(errno));
    check_size(bytes.size() + count);
    bytes.append(block.data(), count);
  }
  return bytes;
}

std::string decode_text(std::string_view bytes, const std::string& source) {
  if (bytes.empty()) return {};
  UErrorCode status = U_ZERO_ERROR;
  const auto size = static_cast<int32_t>(bytes.size());
  int32_t mark_size = 0;
  const char* marked = ucnv_detectUnicodeSignature(bytes.data(), size, &mark_size, &status);
  const icu::UnicodeString wide(bytes.data(), size, marked != nullptr ? marked : "UTF-8");
  std::string text;
  wide.tempSubString(marked != nullptr ? 1 : 0).toUTF8String(text);

  std::size_t kept = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '\r' && text[at + 1] == '\n') continue;
    text[kept++] = text[at] == '\r' ? '\n' : text[at];
  }
  text.resize(kept);

  // ICU puts U+FFFD for bytes that it cannot decode; UTF-16 without its mark shows as zeros.
  const std::size_t fault = std::min(text.find("\uFFFD"), text.find('\0'));
  if (fault != std::string::npos) {
    const auto line = 1 + std::ranges::count(std::string_view(text).substr(0, fault), '\n');
    throw InputError(fmt::format("{}:{}: this is not UTF-8 text; save the file as UTF-8", printable(source), line));
  }
  return text;
}

std::string read_text_file(const fs::path& file, std::size_t limit) {
  return decode_text(read_file(file, limit), file.string());
}

void write_file(const fs::path& file, std::string_view bytes) {
  struct stat old {};
  const bool exists = ::stat(file.c_str(), &old) == 0;
  if (exists && !S_ISREG(old.st_mode)) {  // A device or a pipe must not be replaced.
    write_all(Descriptor(::open(file.c_str(), O_WRONLY | O_CLOEXEC)), bytes, file);
    return;
  }

  const fs::path target = exists ? fs::canonical(file) : fs::absolute(file);
  const fs::path draft = target.parent_path() / fmt::format(".kilnsight-{}-{:08x}", ::getpid(), std::random_device()());
  try {
    write_draft(draft, bytes, file);
    if (exists) ::chmod(draft.c_str(), old.st_mode & ACCESSPERMS);
    require_written(::rename(draft.c_str(), target.c_str()) == 0, file);
  } catch (...) {
    ::unlink(draft.c_str());
    throw;
  }
  // The new name is durable only once its folder is; some network file systems cannot sync a folder.
  const Descriptor folder(::open(target.parent_path().c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  require_written(!folder.is_open() || ::fsync(folder.get()) == 0 || errno == EINVAL, file);
}

}  // namespace kilnsight
