#pragma once

#include <sys/types.h>

#include <filesystem>
#include <functional>
#include <set>
#include <string>
#include <unordered_set>

// Names are paths below the hot folder. A folder's ends in '/', and the hot folder's own is empty.
namespace kilnsight::station {

using FolderNames = std::set<std::string, std::less<>>;
/// Each folder at which a file system begins, with its device.
using Mounts = std::set<std::pair<std::string, dev_t>>;

/// A file that is moved during a scan may be seen at neither place, so it is missed only after the next.
inline constexpr int kScansToFindMoved = 2;

/// What is in the hot folder at one time.
struct FolderScan {
  std::unordered_set<std::string> images;
  /// Folders with no image in sight at any depth. A share that is not mounted looks like this.
  FolderNames bare;
  /// Those of them that are links or cannot be read.
  FolderNames closed;
  Mounts mounts;
};

/// Calls `meeting` for each file, and for each folder before it is listed. Throws std::filesystem::filesystem_error.
FolderScan scan_folder(const std::filesystem::path& root, const std::function<void(const std::string&)>& meeting);

/// Whether a file lies in one of these folders, at any depth.
bool lies_in(const FolderNames& folders, std::string_view name);

/// Whether a file is an image, by its extension or else its first bytes, and has no name that programs use while they
/// write.
bool is_camera_image(const std::filesystem::path& root, const std::string& name);

}  // namespace kilnsight::station
