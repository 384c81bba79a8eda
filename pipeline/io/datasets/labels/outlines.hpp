#pragma once

#include "io/datasets/labels/annotation.hpp"

namespace kilnsight {

/// A mark in whole pixels within its image. The corners go clockwise from the highest, and none is needless, so that
/// one mark is the same from every form of label.
struct MarkOutline {
  std::string name;
  std::vector<cv::Point> corners;
  /// From the least corner to the greatest.
  cv::Rect extent;
};

/// The marks of an annotation, on an image of this size. Throws InputError if they cannot have been drawn on it.
std::vector<MarkOutline> outlines_of(const Annotation& annotation, cv::Size image);

}  // namespace kilnsight
