#pragma once

#include <span>
#include <string>
#include <vector>

#include "kilnsight/features/cell_texture.hpp"
#include "kilnsight/fuzzy/embedding.hpp"
#include "kilnsight/pipeline/recipe.hpp"

namespace kilnsight {

/// The features that a recipe gives the classifier.
struct FeatureSet {
  FeatureSet(const Recipe& recipe, bool colour);

  int size() const { return static_cast<int>(names.size()); }

  Level level;
  /// Measured at either level, since it tells whether a surface is familiar.
  features::CellLayout cells;
  std::vector<std::string> image_stages;
  std::vector<std::string> names;
  std::vector<std::string> meanings;
};

/// A frame as the classifier sees it: a grid of cells, which for `classifier.level: image` is one cell.
class Surface {
 public:
  Surface(const cv::Mat& frame, const features::Capture& capture, const FeatureSet& set);

  /// Non-zero for the cells that hold some of the part.
  const cv::Mat1b& inside() const { return inside_; }
  /// In pixels.
  cv::Size cell_size() const { return cell_size_; }
  const std::vector<float>& signature() const { return texture_.signature(); }

  /// The features of some cells of a row; they lie in `scratch`.
  fuzzy::FloatRows describe(int row, cv::Range columns, fuzzy::FloatMatrix& scratch) const;
  /// The same for the cells' own measures alone, at `classifier.level: cell`.
  fuzzy::FloatRows describe_own(int row, cv::Range columns, fuzzy::FloatMatrix& scratch) const;
  fuzzy::FloatMatrix describe(std::span<const cv::Point> cells) const;

 private:
  const FeatureSet& set_;
  features::CellTexture texture_;
  std::vector<float> whole_image_;
  cv::Mat1b inside_;
  cv::Size cell_size_;
};

}  // namespace kilnsight
