#pragma once

#include <filesystem>
#include <functional>
#include <set>
#include <string>
#include <unordered_set>

// Names are paths below the hot folder. A folder's ends in '/', and the hot folder's own is empty.
namespace kilnsight::station {

using FolderNames = std::set<std::string, std::less<>>;

/// What is in the hot folder at one time.
struct FolderScan {
  std::unordered_set<std::string> images;
  /// Folders with no image in sight at any depth. A share that is not mounted looks like this.
  FolderNames bare;
  /// Those of them that are links or cannot be read.
  FolderNames closed;
};

/// Calls `entering` before it lists each folder. Throws std::filesystem::filesystem_error.
FolderScan scan_folder(const std::filesystem::path& root, const std::function<void(const std::string&)>& entering);

/// Whether a file lies in one of these folders, at any depth.
bool lies_in(const FolderNames& folders, std::string_view name);

/// Whether a file of this name is a finished image, going by the names that programs use while they write.
bool is_finished_image_name(const std::string& name);

}  // namespace kilnsight::station
