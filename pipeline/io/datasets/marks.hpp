#pragma once

#include "io/datasets/labels/label_files.hpp"
#include "io/datasets/labels/outlines.hpp"
#include "io/datasets/masks/mask_set.hpp"

namespace kilnsight {

/// An image of a data set, with all that was found for it.
struct LabelledImage {
  std::string name;
  std::vector<const Label*> labels;
  const Mask* mask = nullptr;
};

struct ImageMarks {
  cv::Size size;
  std::vector<MarkOutline> outlines;
};

/// What its labels mark, and what its mask adds to that. Reads the image for its size. Throws InputError.
ImageMarks marks_on(const std::filesystem::path& folder, const LabelledImage& image);

}  // namespace kilnsight
