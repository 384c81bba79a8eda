#pragma once

#include "io/datasets/labels/yolo_selection.hpp"
#include "io/datasets/marks.hpp"

namespace kilnsight {

/// The images of a data set, each joined to its labels and its mask.
struct LabelledFolder {
  /// Throws InputError.
  LabelledFolder(Selection selection, const ClassNumbers& classes, const Notify& warn);
  LabelledFolder(const LabelledFolder&) = delete;
  LabelledFolder& operator=(const LabelledFolder&) = delete;

  /// The folder that may name an image's class; empty if it has none.
  std::string class_folder(const std::string& image) const;

  /// Whether this is the name of the good class, or of one that labels have.
  bool is_class(const std::string& name) const;

  std::filesystem::path folder;
  std::vector<LabelledImage> images;
  /// Labels and masks that match no image, and the first of those that marks anything.
  Names strays;
  std::string marked_stray;
  /// Whether any labels name their classes, as masks without a legend do not.
  bool names_classes = false;

 private:
  void attach_labels();
  void attach_masks(const Names& files, const Names& sidecars, const ImageIndex& index);

  const ClassNumbers& classes_;
  std::string own_name_;
  std::set<std::string> marked_classes_;
  std::vector<Label> labels_;
  std::vector<Mask> masks_;
};

}  // namespace kilnsight
