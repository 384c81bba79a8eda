#pragma once

#include <memory>
#include <opencv2/core/mat.hpp>
#include <opencv2/core/utility.hpp>
#include <string>
#include <vector>

#include "kilnsight/features/capture.hpp"

namespace kilnsight::features {

/// The side of a cell, in pixels.
inline constexpr int kCellSize = 8;

/// The columns and rows of cells that cover a frame.
inline cv::Size cell_grid(cv::Size frame) {
  return {cv::divUp(frame.width, kCellSize), cv::divUp(frame.height, kCellSize)};
}

const std::vector<std::string>& cell_stage_names();
/// Rises whenever the stage's values change, so that a stored model is never fed other features than it learned.
int cell_stage_version(const std::string& stage);

struct CellFeature {
  std::string name;
  std::string meaning;
};

struct MeasureSet;

/// The features that a list of stages gives.
class CellLayout {
 public:
  /// Throws std::invalid_argument for an unknown stage. Without `colour`, chroma is left out.
  CellLayout(const std::vector<std::string>& stages, bool colour);

  const std::vector<CellFeature>& features() const { return features_; }
  int size() const { return static_cast<int>(features_.size()); }
  /// Floats from one cell's features to the next one's; the kernels write whole vectors.
  int stride() const;
  int signature_size() const;
  /// How many of the first features are the cell's own measures, which cost least.
  int own_size() const;
  const MeasureSet& measures() const { return *measures_; }

 private:
  std::shared_ptr<const MeasureSet> measures_;
  std::vector<CellFeature> features_;
};

/// The texture of a frame, cell by cell. Cells cover the whole frame, so the last ones may reach past it.
class CellTexture {
 public:
  /// `layout` must outlive this object.
  CellTexture(const cv::Mat& frame, const Capture& capture, const CellLayout& layout);

  /// Non-zero for each cell that holds some of the part.
  const cv::Mat& inside() const { return inside_; }
  /// The median over the part of each measure: the surface as a whole.
  const std::vector<float>& signature() const { return medians_; }

  /// Writes the features of the cells `columns` of a row, `layout.stride()` floats apart.
  void describe(int row, cv::Range columns, float* features) const;
  /// The same for the first `layout.own_size()` features alone.
  void describe_own(int row, cv::Range columns, float* features) const;

 private:
  const CellLayout& layout_;
  /// CV_16S, with each cell's measures side by side.
  cv::Mat measures_;
  cv::Mat inside_;
  std::vector<float> medians_;
  /// The cells that are inside, in each row and in each column.
  std::vector<cv::Range> row_spans_;
  std::vector<cv::Range> column_spans_;
};

}  // namespace kilnsight::features
