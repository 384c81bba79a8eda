#include "base/files.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unicode/ucnv.h>
#include <unicode/unistr.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <system_error>

#include "base/file_descriptor.hpp"
#include "kilnsight/pipeline/error.hpp"

namespace kilnsight {
namespace {

namespace fs = std::filesystem;

std::string size_in_words(std::size_t bytes) {
  if (bytes % kMebibyte == 0) return fmt::format("{} MiB", bytes / kMebibyte);
  if (bytes % kKibibyte == 0) return fmt::format("{} KiB", bytes / kKibibyte);
  return fmt::format("{} bytes", bytes);
}

}  // namespace

std::string read_file(const fs::path& file, std::size_t limit) {
  const FileDescriptor in(::open(file.c_str(), O_RDONLY | O_CLOEXEC));
  struct stat status {};
  if (!in.is_open() || ::fstat(in.get(), &status) != 0) throw InputError(file, std::generic_category().message(errno));
  const auto check_size = [&](std::size_t size) {
    if (size > limit) throw InputError(file, "the file is larger than the limit of " + size_in_words(limit));
  };
  check_size(status.st_size);

  std::string bytes;
  bytes.reserve(status.st_size);
  std::array<char, 64 * kKibibyte> block;
  while (const ssize_t count = ::read(in.get(), block.data(), block.size())) {
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) throw InputError(file, std::generic_category().message(errno));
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
    throw InputError(fmt::format("{}:{}: this is not UTF-8 text; save the file as UTF-8", source, line));
  }
  return text;
}

std::string read_text_file(const fs::path& file, std::size_t limit) {
  return decode_text(read_file(file, limit), file.string());
}

}  // namespace kilnsight
