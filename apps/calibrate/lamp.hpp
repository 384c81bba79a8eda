#pragma once

#include <filesystem>
#include <opencv2/core/mat.hpp>

#include "kilnsight/pipeline/model.hpp"

namespace kilnsight::calibrate {

/// The gains that make the light even, from photographs of a plain white tile.
class FlatField {
 public:
  /// Throws InputError for a frame that is clipped or too dark.
  void add(const cv::Mat& frame);
  bool empty() const { return sums_.empty(); }

  /// They keep the mean colour, and continue smoothly where no tile lay.
  cv::Mat3f gains() const;

 private:
  cv::Mat3f sums_;
  cv::Mat1f counts_;
};

/// The model with gains that make a kept tile look `after` a change of lamp as it did `before`. Throws InputError.
Model relight(const Model& model, const std::filesystem::path& before, const std::filesystem::path& after);

}  // namespace kilnsight::calibrate
