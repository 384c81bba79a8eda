#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <opencv2/core/mat.hpp>
#include <string>
#include <vector>

#include "kilnsight/pipeline/parts.hpp"
#include "kilnsight/pipeline/recipe.hpp"

namespace kilnsight {

inline constexpr int kGood = 0;

/// The outline of a defect, in shares of the image's width and height. It runs clockwise along the edges of pixels.
struct Mark {
  int label = kGood;
  std::vector<cv::Point2f> polygon;
};

/// As 0xRRGGBB. A number in a grey mask is in all three places.
using MaskColour = std::uint32_t;

/// What the colours of a mask stand for.
struct MaskPalette {
  MaskColour background = 0;
  /// Indices into Dataset::classes. Any other colour has the class of the example.
  std::map<MaskColour, int> classes;
};

struct Example {
  ImageFile image;
  /// Equal for images of one physical part.
  std::string part;
  /// Index into Dataset::classes. For an image with marks, the most frequent of theirs.
  int label = kGood;
  /// Empty where the image has no mask, or has marks, which then take in what the mask adds.
  std::filesystem::path mask;
  std::vector<Mark> marks;
  MaskPalette palette;
  /// Whether `parts.pattern` gave `part`.
  bool part_is_given = false;
  /// For a good image in shades/NAME/, that name.
  std::string shade;
};

struct Dataset {
  /// "good", whatever its folder is called and even if it has no image, then the defect classes by name.
  std::vector<std::string> classes;
  std::vector<Example> examples;
};

/// Defective images alone can be evaluated. Training needs good ones too, unless marks say which surface is good.
enum class DatasetUse { any, training };

/// Reads folders of images with any labels and masks, or YOLO's YAML files, and merges them by class name.
/// Throws InputError.
Dataset load_dataset(const std::vector<std::filesystem::path>& paths, const Recipe& recipe, const Notify& warn,
                     DatasetUse use = DatasetUse::any);

/// The index in Dataset::classes of each pixel (CV_8U), which is 0 where the surface is good; empty if the example has
/// no mask, or a blank one. Throws InputError for a mask that does not fit a frame of this size.
cv::Mat read_mask(const Example& example, cv::Size frame);

}  // namespace kilnsight
