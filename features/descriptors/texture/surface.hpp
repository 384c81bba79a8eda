#pragma once

#include <opencv2/core/mat.hpp>
#include <span>

#include "kilnsight/features/capture.hpp"

namespace kilnsight::features {

/// The side of a cell, in pixels.
inline constexpr int kCellSize = 8;

/// The part in a frame, as rows of floats. It keeps `spans`, which are the part's pixels in each row.
class Surface {
 public:
  /// In cells: a frame that is cut no nearer to the part than this reads the same.
  static constexpr int kBackdropReach = 12;

  Surface(const cv::Mat& frame, const Capture& capture, std::span<const cv::Range> spans);

  cv::Size size() const { return frame_.size(); }

  /// Log2 of brightness relative to the part's, so that exposure cancels. Beyond the part, it is that of the nearest
  /// surface, so that neither the background nor a sound edge is seen. `out` needs room for one more vector.
  void read_brightness(int y, float* out) const;

  /// Red and blue less green, over brightness, for a row of cells. All zero for a grey frame.
  void read_chroma(int row, std::span<float> redness, std::span<float> blueness) const;

 private:
  cv::Mat1f extend_beyond_outline() const;

  cv::Mat frame_;
  std::span<const cv::Range> spans_;
  float gain_;
  /// With a value for each cell; empty if the part fills the frame.
  cv::Mat1f backdrop_;
};

}  // namespace kilnsight::features
