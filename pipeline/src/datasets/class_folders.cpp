
#include <set>

#include "datasets/layouts.hpp"
#include "datasets/naming.hpp"
#include "images/file_types.hpp"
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

/// Masks by "<class>/<stem>", whatever their extension, and with or without MVTec's "_mask".
class MaskIndex {
 public:
  void add(const fs::path& folder, const std::string& name) {
    masks_.try_emplace(key_of(below_top_folder(name)), Entry{folder, name});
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
  for (const std::string& name : listing.images) {
    if (is_in_mask_folder(name)) masks.add(folder, name);
  }
  // MVTec's test/ folder, given alone, has its masks beside it.
  if (std::error_code ignored; own_name == "test" && fs::is_directory(folder / "../ground_truth", ignored)) {
    for (const std::string& name : list_folder(folder / "../ground_truth", warn).images) {
      masks.add(folder / "..", "ground_truth/" + name);
    }
  }
  return masks;
}

}  // namespace

std::vector<Example> read_class_folders(const fs::path& folder, const Listing& listing, ClassNumbers& classes,
                                        const Notify& warn) {
  const std::string own_name = fs::path(folder_prefix(folder)).parent_path().filename().string();
  MaskIndex masks = find_masks(folder, own_name, listing, warn);
  std::vector<Example> examples;
  Names unsorted;
  for (const std::string& name : listing.images) {
    if (is_in_mask_folder(name)) continue;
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
