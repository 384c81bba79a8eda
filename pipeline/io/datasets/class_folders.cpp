
#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <set>

#include "base/text.hpp"
#include "io/datasets/layouts.hpp"
#include "io/datasets/naming.hpp"
#include "io/images/file_types.hpp"
#include "kilnsight/pipeline/error.hpp"

namespace kilnsight {
namespace {

namespace fs = std::filesystem;

std::string top_folder(const std::string& name) {
  const std::size_t slash = name.find('/');
  return slash == std::string::npos ? "" : name.substr(0, slash);
}

std::string below_top_folder(const std::string& name) { return name.substr(name.find('/') + 1); }

bool is_split_folder(const std::string& name) {
  static const std::set<std::string> splits = {"train", "test", "val", "valid", "validation"};
  return splits.contains(lower_case(name));
}

/// The path of the image that a mask belongs to: its own, less the folder of masks. Nothing for any other file.
std::optional<std::string> masked_name(const std::string& name) {
  for (std::size_t start = 0, end = 0; (end = name.find('/', start)) != std::string::npos; start = end + 1) {
    if (is_in_mask_folder(std::string_view(name).substr(start))) return name.substr(0, start) + name.substr(end + 1);
  }
  return std::nullopt;
}

/// Masks by "<class>/<stem>", whatever their extension, and with or without MVTec's "_mask".
class MaskIndex {
 public:
  /// Passes over any file that is no mask.
  void add(const fs::path& folder, const std::string& name) {
    if (const auto image = masked_name(name)) masks_.try_emplace(key_of(*image), Entry{folder, name});
  }

  fs::path take(const std::string& image) {
    auto found = masks_.find(key_of(image));
    if (found == masks_.end()) found = masks_.find(key_of(image) + "_mask");
    if (found == masks_.end()) return {};
    found->second.used = true;
    return found->second.folder / found->second.name;
  }

  Names unused() const {
    Names names;
    for (const auto& [key, entry] : masks_) {
      if (!entry.used) names.push_back(entry.name);
    }
    return names;
  }

 private:
  struct Entry {
    fs::path folder;
    std::string name;
    bool used = false;
  };

  static std::string key_of(const std::string& name) {
    return lower_case(top_folder(name)) + "/" + without_image_extension(below_top_folder(name));
  }

  std::map<std::string, Entry> masks_;
};

MaskIndex find_masks(const fs::path& folder, const std::string& own_name, const Listing& listing, const Notify& warn) {
  MaskIndex masks;
  for (const std::string& name : listing.images) masks.add(folder, name);
  // MVTec's test/ folder, given alone, has its masks beside it.
  if (std::error_code ignored; own_name == "test" && fs::is_directory(folder / "../ground_truth", ignored)) {
    for (const std::string& name : list_folder(folder / "../ground_truth", warn).images) {
      masks.add(folder / "..", "ground_truth/" + name);
    }
  }
  return masks;
}

/// Beside train/, a folder of images is more likely a batch to inspect than a class of defect.
void require_one_level(const fs::path& folder, const Listing& listing) {
  const auto holds_classes = [](const std::string& name) {
    return is_split_folder(top_folder(name)) && !top_folder(below_top_folder(name)).empty();
  };
  const auto split = std::ranges::find_if(listing.images, holds_classes);
  const auto other = std::ranges::find_if(listing.images, [](const std::string& name) {
    return !top_folder(name).empty() && !is_split_folder(top_folder(name)) && !masked_name(name);
  });
  if (split == listing.images.end() || other == listing.images.end()) return;
  throw InputError(
      folder,
      fmt::format("{0}/ holds class folders, but {1}/ lies beside it; give {2}, or move {1}/ into it if it is a class",
                  top_folder(*split), top_folder(*other), (folder / top_folder(*split)).string()));
}

}  // namespace

bool can_name_a_defect(const std::string& folder) {
  const std::string name = lower_case(folder);
  return !ClassNumbers("").is_good(name) && name != "unknown" && name != "images" && name != "labels" &&
         !is_split_folder(name) && !is_in_mask_folder(name + "/");
}

std::vector<Example> read_class_folders(const fs::path& folder, const Listing& listing, ClassNumbers& classes,
                                        const Notify& warn) {
  const std::string own_name = fs::path(folder_prefix(folder)).parent_path().filename().string();
  if (std::error_code ignored; lower_case(own_name) == "images" && fs::is_directory(folder / "../labels", ignored)) {
    throw InputError(folder, "give the folder above it, which also holds YOLO's labels/ and data.yaml");
  }
  require_one_level(folder, listing);
  MaskIndex masks = find_masks(folder, own_name, listing, warn);
  std::vector<Example> examples;
  Names unsorted;
  for (const std::string& name : listing.images) {
    if (masked_name(name)) continue;
    const bool in_split = is_split_folder(top_folder(name));
    const std::string in_class = in_split ? below_top_folder(name) : name;
    std::string class_name = top_folder(in_class);
    if (class_name.empty() && !in_split && classes.is_good(own_name)) class_name = own_name;
    if (class_name.empty()) {
      unsorted.push_back(name);
      continue;
    }
    Example example{.image = {folder / name, name}, .label = classes.number(class_name, folder)};
    // In MVTec's layout the masks belong to test/, whose numbers start again from 000.
    if (in_split) example.mask = masks.take(name);
    if (example.mask.empty() && (!in_split || lower_case(top_folder(name)) == "test"))
      example.mask = masks.take(in_class);
    if (example.label == kGood) example.mask.clear();
    examples.push_back(std::move(example));
  }
  if (examples.empty() && !unsorted.empty()) {
    throw InputError(
        folder, "the images are in no class folder; put good ones in good/, and others in a folder for each defect");
  }
  warn_of_files(warn, folder, "left out images that are in no class folder", unsorted);
  warn_of_files(warn, folder, "masks that match no image", masks.unused());
  return examples;
}

}  // namespace kilnsight
