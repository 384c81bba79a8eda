#include "io/datasets/layouts.hpp"

#include <re2/re2.h>

#include <algorithm>

#include "base/text.hpp"
#include "io/datasets/class_numbers.hpp"

namespace kilnsight {

FolderRole role_of(std::string_view folder) {
  static const std::string split = R"((train|test|val|valid|validation|default)(\d{4})?)";
  static const std::pair<RE2, FolderRole> roles[] = {
      {split, FolderRole::split},
      {"images|imgs?|jpegimages|pngimages|obj_.+_data|" + split + "_images", FolderRole::images},
      {"(.+_)?labels|annotations?|xmls?|jsons?", FolderRole::labels},
      {"mask|(.+_)?masks|ground_?truth|segmentationclass(png)?|" + split + "annot", FolderRole::masks},
      {"segmentationobject(png)?|(segmentation.+|annotations)?visualization|imagesets", FolderRole::by_products}};
  const std::string name = lower_case(folder);
  for (const auto& [pattern, role] : roles) {
    if (RE2::FullMatch(name, pattern)) return role;
  }
  return FolderRole::named;
}

Names folders_of(std::string_view path) {
  Names folders;
  for (std::size_t end = 0; (end = path.find('/')) != std::string_view::npos; path.remove_prefix(end + 1)) {
    const std::string_view folder = path.substr(0, end);
    if (!folder.empty() && folder != "." && folder != "..") folders.emplace_back(folder);
  }
  return folders;
}

bool lies_in(std::string_view path, FolderRole role) { return std::ranges::count(folders_of(path), role, role_of) > 0; }

std::string named_folder(std::string_view path) {
  const Names folders = folders_of(path);
  const auto named = std::ranges::find(folders, FolderRole::named, role_of);
  return named == folders.end() ? "" : *named;
}

std::string shade_folder(std::string_view path) {
  Names folders = folders_of(path);
  folders.erase(folders.begin(), std::ranges::find(folders, FolderRole::named, role_of));
  return folders.size() > 1 && lower_case(folders[0]) == "shades" ? folders[1] : "";
}

Names place_of(std::string_view path) {
  static const RE2 suffixed("(.+)(?:_images|_labels|_masks|annot)");
  Names place;
  for (const std::string& folder : folders_of(name_key(path))) {
    if (std::string rest; RE2::FullMatch(folder, suffixed, &rest)) {
      place.push_back(rest);
    } else if (const FolderRole role = role_of(folder); role == FolderRole::named || role == FolderRole::split) {
      place.push_back(folder);
    }
  }
  return place;
}

bool can_name_a_defect(const std::string& folder) {
  return !ClassNumbers("").is_good(folder) && name_key(folder) != "unknown" && name_key(folder) != "shades" &&
         role_of(folder) == FolderRole::named;
}

}  // namespace kilnsight
