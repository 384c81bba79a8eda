#pragma once

#include "io/datasets/class_numbers.hpp"
#include "io/datasets/masks/legend.hpp"

namespace kilnsight {

/// A mask of a data set, and what it marks.
struct Mask {
  /// Below the data set's folder.
  std::string file;
  /// The class that its image's folder names, if any.
  std::string folder_class;

  /// Whether a legend names its classes.
  bool has_legend = false;
  MaskColour background = 0;
  /// The colour that surrounds all others, if one does.
  std::optional<MaskColour> border;
  Paint paint;
  /// The defect that each colour in `paint` stands for, if any.
  Legend classes;

  MaskPalette palette(const std::function<int(const std::string& name)>& number) const;
};

/// Fills in what each mask marks. They are read together, since no mask alone shows which colour is the background or
/// what the others mean. A legend is looked for among `sidecars`. Throws InputError.
void read_mask_set(const std::filesystem::path& folder, const Names& sidecars, const ClassNumbers& classes,
                   std::vector<Mask>& masks);

}  // namespace kilnsight
