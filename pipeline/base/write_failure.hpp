#pragma once

#include <cerrno>
#include <filesystem>
#include <system_error>

#include "base/text.hpp"

namespace kilnsight {

[[noreturn]] inline void fail_to_write(const std::filesystem::path& file, int cause) {
  throw std::system_error(cause, std::generic_category(), "cannot write " + printable(file.string()));
}

/// For a system call that sets errno.
inline void require_written(bool succeeded, const std::filesystem::path& file) {
  if (!succeeded) fail_to_write(file, errno);
}

}  // namespace kilnsight
