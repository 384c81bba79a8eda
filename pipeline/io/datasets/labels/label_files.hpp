#pragma once

#include "io/datasets/image_index.hpp"
#include "io/datasets/labels/yolo_text.hpp"
#include "kilnsight/pipeline/parts.hpp"

namespace kilnsight {

/// What one file says of one image.
struct Label {
  /// Below the data set's folder.
  std::string file;
  Annotation annotation;
  /// Nothing if the data set has no such image.
  std::optional<std::size_t> image;
  /// Whether its tool writes a file for each image, and so none for an image with nothing to mark.
  bool one_for_each_image = false;
};

/// The labels among the sidecars of a folder. Without `yolo_classes`, YOLO's are looked for among them too. Warns of
/// JSON and XML that holds none. Throws InputError.
std::vector<Label> read_labels(const std::filesystem::path& folder, const Names& sidecars, const ImageIndex& images,
                               const NumberedNames& yolo_classes, const Notify& warn);

}  // namespace kilnsight
