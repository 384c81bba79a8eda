#pragma once

#include "io/datasets/labels/yolo_text.hpp"
#include "io/datasets/listing.hpp"

namespace kilnsight {

/// The files that make up one data set.
struct Selection {
  std::filesystem::path folder;
  Listing listing;
  /// Empty unless a YAML file was given.
  NumberedNames yolo_classes;
};

/// The images that a YOLO YAML file lists under `train`, `val` and `test`, with their labels and masks. All in its
/// folder if it has none of these keys. Throws InputError.
Selection select_by_yaml(const std::filesystem::path& file, const Notify& warn);

}  // namespace kilnsight
