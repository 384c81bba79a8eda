#include "io/datasets/labelled_folder.hpp"

#include "io/datasets/layouts.hpp"
#include "io/datasets/masks/mask_files.hpp"
#include "io/datasets/naming.hpp"
#include "io/images/file_types.hpp"

namespace kilnsight {

namespace fs = std::filesystem;

LabelledFolder::LabelledFolder(Selection selection, const ClassNumbers& classes, const Notify& warn)
    : folder(selection.folder), classes_(classes), own_name_(leaf_of(parent_of(folder_prefix(folder)))) {
  Names& names = selection.listing.images;
  const Names& sidecars = selection.listing.sidecars;
  Names masks = take_masks(folder, names);
  std::erase_if(masks, [](const std::string& mask) { return lies_in(mask, FolderRole::by_products); });
  // MVTec's test/ folder, given alone, has its masks beside it.
  if (std::error_code ignored; own_name_ == "test" && fs::is_directory(folder / "../ground_truth", ignored)) {
    for (const std::string& name : list_folder(folder / "../ground_truth", warn).images)
      masks.push_back("../ground_truth/" + name);
  }
  for (const std::string& name : names) images.push_back({name});

  const ImageIndex index(names);
  labels_ = read_labels(folder, sidecars, index, selection.yolo_classes, warn);
  attach_labels();
  attach_masks(masks, sidecars, index);
}

std::string LabelledFolder::class_folder(const std::string& image) const {
  if (!shade_folder(image).empty()) return classes_.good_name();
  std::string name = named_folder(image);
  if (name.empty() && !lies_in(image, FolderRole::split) && classes_.is_good(own_name_)) return own_name_;
  // Labelling tools keep the user's own folders below images/, and their own above it.
  return names_classes && lies_in(image, FolderRole::images) && !is_class(name) ? "" : name;
}

bool LabelledFolder::is_class(const std::string& name) const {
  return !name.empty() && (classes_.is_good(name) || marked_classes_.contains(name_key(name)));
}

void LabelledFolder::attach_labels() {
  for (Label& label : labels_) {
    std::vector<Shape>& shapes = label.annotation.shapes;
    std::erase_if(shapes, [&](const Shape& shape) { return classes_.marks_good(shape.name); });
    if (!label.image) {
      if (strays.empty() || strays.back() != label.file) strays.push_back(label.file);
      if (marked_stray.empty() && !shapes.empty()) marked_stray = label.file;
      continue;
    }
    names_classes = true;
    images[*label.image].labels.push_back(&label);
    for (const Shape& shape : shapes) marked_classes_.insert(name_key(shape.name));
  }
}

void LabelledFolder::attach_masks(const Names& files, const Names& sidecars, const ImageIndex& index) {
  std::vector<std::size_t> owners;
  for (const std::string& file : files) {
    const auto owner = reading(folder / file, [&] {
      const auto same_name = index.named_like(file, without_image_extension(leaf_of(file)));
      return same_name ? same_name : index.named_like(file, masked_name(file));
    });
    if (!owner) {
      strays.push_back(file);
      if (marked_stray.empty()) marked_stray = file;
      continue;
    }
    const std::string name = class_folder(images[*owner].name);
    masks_.push_back({file, classes_.is_good(name) ? "" : name});
    owners.push_back(*owner);
  }
  read_mask_set(folder, sidecars, classes_, masks_);

  for (std::size_t i = 0; i < masks_.size(); ++i) {
    LabelledImage& image = images[owners[i]];
    if (image.mask != nullptr) {
      throw InputError(folder, fmt::format("{} and {} are both masks of {}; remove one, or merge them",
                                           image.mask->file, masks_[i].file, image.name));
    }
    image.mask = &masks_[i];
    if (!masks_[i].has_legend) continue;
    names_classes = true;
    for (const auto& [colour, name] : masks_[i].classes) marked_classes_.insert(name_key(name));
  }
}

}  // namespace kilnsight
