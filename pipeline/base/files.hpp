#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>

namespace kilnsight {

inline constexpr std::size_t kKibibyte = 1024;
inline constexpr std::size_t kMebibyte = 1024 * kKibibyte;

/// The bytes of a file or pipe. Throws InputError, naming it, if it cannot be read or holds more than `limit` bytes.
std::string read_file(const std::filesystem::path& file, std::size_t limit);

/// Text as UTF-8 with "\n" line ends, from UTF-8 or the encoding that its byte-order mark names.
/// Throws InputError, naming `source` and the line, for anything else.
std::string decode_text(std::string_view bytes, const std::string& source);

/// `read_file`, then `decode_text`.
std::string read_text_file(const std::filesystem::path& file, std::size_t limit);

/// Whether a file is on the disk before the write returns. One that can be made again need not wait for that.
enum class Sync { now, later };

/// Writes all of `bytes`, or leaves the file as it was and throws std::system_error.
void write_file(const std::filesystem::path& file, std::string_view bytes, Sync sync = Sync::now);

}  // namespace kilnsight
