#include "station/adapters/file_facts.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>

#include "base/file_descriptor.hpp"

namespace kilnsight::station {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kGlimpseBytes = 256;

std::int64_t in_nanoseconds(const timespec& time) { return time.tv_sec * 1'000'000'000 + time.tv_nsec; }

std::string bytes_at(const fs::path& file, std::int64_t offset, std::size_t size) {
  const FileDescriptor in(::open(file.c_str(), O_RDONLY | O_CLOEXEC));
  std::string bytes(size, '\0');
  bytes.resize(std::max<ssize_t>(0, ::pread(in.get(), bytes.data(), size, offset)));
  return bytes;
}

}  // namespace

std::optional<FileVersion> version_on_disk(const fs::path& file) {
  struct stat info {};
  if (::stat(file.c_str(), &info) != 0 || !S_ISREG(info.st_mode)) return std::nullopt;
  return FileVersion{info.st_size, in_nanoseconds(info.st_mtim), in_nanoseconds(info.st_ctim)};
}

bool same_version(const std::optional<FileVersion>& a, const FileVersion& b) {
  return a && stamp_of(*a) == stamp_of(b) && a->changed == b.changed;
}

Duration age_on_arrival(const fs::path& root, const std::string& name, const FileVersion& version) {
  std::int64_t arrived = version.changed;
  // Moving a folder changes the folder, but none of its files.
  for (fs::path folder = fs::path(name).parent_path(); !folder.empty(); folder = folder.parent_path()) {
    struct stat info {};
    if (::stat((root / folder).c_str(), &info) == 0) arrived = std::max(arrived, in_nanoseconds(info.st_ctim));
  }
  return std::chrono::duration_cast<Duration>(std::chrono::nanoseconds(arrived - version.modified));
}

Glimpse::Glimpse(const fs::path& file, std::int64_t size)
    : offset_(size / 2), bytes_(size == 0 ? "" : bytes_at(file, offset_, kGlimpseBytes)) {}

bool Glimpse::is_blank() const { return std::ranges::adjacent_find(bytes_, std::not_equal_to()) == bytes_.end(); }

bool Glimpse::is_still_in(const fs::path& file) const {
  // A writer may set the size first, and fill in the zeros later.
  return std::ranges::equal(bytes_, bytes_at(file, offset_, bytes_.size()),
                            [](char then, char now) { return then == now || then == '\0'; });
}

}  // namespace kilnsight::station
