#include "station/adapters/folder_scan.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <vector>

#include "base/text.hpp"
#include "io/images/image_file.hpp"

namespace kilnsight::station {
namespace {

namespace fs = std::filesystem;

/// The last holds a Synology share's thumbnails.
bool is_hidden_step(const fs::path& step) {
  const std::string& name = step.native();
  return name.starts_with('.') || name.starts_with('~') || name == "lost+found" || name == "@eaDir";
}

std::vector<std::string_view> folders_above(std::string_view name) {
  std::vector<std::string_view> folders = {""};
  for (std::size_t slash = name.find('/'); slash != std::string_view::npos; slash = name.find('/', slash + 1)) {
    folders.push_back(name.substr(0, slash + 1));
  }
  return folders;
}

dev_t device_of(const fs::path& folder) {
  struct stat info {};
  return ::stat(folder.c_str(), &info) == 0 ? info.st_dev : 0;
}

}  // namespace

FolderScan scan_folder(const fs::path& root, const std::function<void(const std::string&)>& meeting) {
  FolderScan scan{.bare = {""}, .mounts = {{"", device_of(root)}}};
  meeting("");
  for (fs::recursive_directory_iterator entry(root); entry != fs::end(entry); ++entry) {
    const std::string name = entry->path().lexically_relative(root).generic_string();
    std::error_code gone;
    if (!entry->is_directory(gone)) {
      meeting(name);
      if (!is_camera_image(root, name)) continue;
      scan.images.insert(name);
      for (const std::string_view folder : folders_above(name)) scan.bare.erase(std::string(folder));
    } else if (is_hidden_step(entry->path().filename())) {
      entry.disable_recursion_pending();
    } else if (entry->is_symlink(gone) || ::access(entry->path().c_str(), R_OK | X_OK) != 0) {
      entry.disable_recursion_pending();
      scan.bare.insert(name + "/");
      scan.closed.insert(name + "/");
    } else {
      scan.bare.insert(name + "/");
      const dev_t device = device_of(entry->path());
      if (device != device_of(entry->path().parent_path())) scan.mounts.emplace(name + "/", device);
      meeting(name + "/");
    }
  }
  return scan;
}

bool lies_in(const FolderNames& folders, std::string_view name) {
  return std::ranges::any_of(folders_above(name), [&](std::string_view folder) { return folders.contains(folder); });
}

bool is_camera_image(const fs::path& root, const std::string& name) {
  const fs::path path = name;
  const auto is_temporary = [](const fs::path& extension) {
    return lower_case(extension.native()) == ".tmp" || lower_case(extension.native()) == ".part";
  };
  if (is_temporary(path.extension()) || is_temporary(path.stem().extension())) return false;
  if (std::ranges::any_of(path, is_hidden_step)) return false;
  // Whatever follows an image's extension, as in "a.jpg.upload", marks a file that is on its way.
  return has_image_extension(name) || (!has_image_extension(path.stem().native()) && is_image_file(root / path));
}

}  // namespace kilnsight::station
