#pragma once

#include <filesystem>
#include <opencv2/core/mat.hpp>
#include <string>
#include <vector>

#include "kilnsight/pipeline/parts.hpp"
#include "kilnsight/pipeline/recipe.hpp"

namespace kilnsight {

inline constexpr int kGood = 0;

/// A YOLO box or polygon, in shares of the image's width and height.
struct Mark {
  int label = kGood;
  std::vector<cv::Point2f> polygon;
};

struct Example {
  ImageFile image;
  /// Equal for images of one physical part.
  std::string part;
  /// Index into Dataset::classes. For an image with marks, the most frequent of theirs.
  int label = kGood;
  /// Empty where the image has no mask.
  std::filesystem::path mask;
  std::vector<Mark> marks;
};

struct Dataset {
  /// "good", whatever its folder is called and even if it has no image, then the defect classes by name.
  std::vector<std::string> classes;
  std::vector<Example> examples;
};

/// Reads class folders, YOLO's layout or MVTec AD's, and merges several data sets by class name. Throws InputError.
Dataset load_dataset(const std::vector<std::filesystem::path>& folders, const Recipe& recipe, const Notify& warn);

/// 255 where the example's mask marks a defect (CV_8U); empty if it has no mask, or a blank one. Throws InputError for
/// a mask that does not fit a frame of this size.
cv::Mat read_mask(const Example& example, cv::Size frame);

}  // namespace kilnsight
