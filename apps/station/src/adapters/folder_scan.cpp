#include "adapters/folder_scan.hpp"

#include <unistd.h>

#include <algorithm>
#include <vector>

#include "kilnsight/pipeline/image_file.hpp"
#include "kilnsight/pipeline/names.hpp"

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

}  // namespace

FolderScan scan_folder(const fs::path& root, const std::function<void(const std::string&)>& entering) {
  FolderScan scan{.bare = {""}};
  entering("");
  for (fs::recursive_directory_iterator entry(root); entry != fs::end(entry); ++entry) {
    const std::string name = entry->path().lexically_relative(root).generic_string();
    std::error_code gone;
    if (!entry->is_directory(gone)) {
      if (!is_finished_image_name(name)) continue;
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
      entering(name + "/");
    }
  }
  return scan;
}

bool lies_in(const FolderNames& folders, std::string_view name) {
  return std::ranges::any_of(folders_above(name), [&](std::string_view folder) { return folders.contains(folder); });
}

bool is_finished_image_name(const std::string& name) {
  const fs::path path = name;
  const std::string inner = lower_case(path.stem().extension().native());
  return has_image_extension(name) && inner != ".tmp" && inner != ".part" && std::ranges::none_of(path, is_hidden_step);
}

}  // namespace kilnsight::station
