#pragma once

#include <filesystem>

#include "station/part.hpp"

// What can be learned of a file in the hot folder without reading it all.
namespace kilnsight::station {

/// Unset unless it is a regular file. `content` is left 0.
std::optional<FileVersion> version_on_disk(const std::filesystem::path& file);
bool same_version(const std::optional<FileVersion>& a, const FileVersion& b);

/// The size and the date, which a file keeps when it is renamed or moved.
using FileStamp = std::pair<std::int64_t, std::int64_t>;
inline FileStamp stamp_of(const FileVersion& version) { return {version.size, version.modified}; }

/// How long after its date the file, or a folder above it, came to its place. Both times are by the file server's
/// clock, so the station's own need not agree with it.
Duration age_on_arrival(const std::filesystem::path& root, const std::string& name, const FileVersion& version);

/// A few bytes from the middle of a file, which tell later whether it has been completed or overwritten.
class Glimpse {
 public:
  Glimpse() = default;
  Glimpse(const std::filesystem::path& file, std::int64_t size);

  /// Whether it tells nothing, as where the file is yet to be filled or the image is clipped.
  bool is_blank() const;
  bool is_still_in(const std::filesystem::path& file) const;

 private:
  std::int64_t offset_ = 0;
  std::string bytes_;
};

}  // namespace kilnsight::station
