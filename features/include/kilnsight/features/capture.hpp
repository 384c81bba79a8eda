#pragma once

#include <opencv2/core/mat.hpp>
#include <vector>

// A frame, throughout Kilnsight, is a grey or BGR cv::Mat of 8 or 16 bits whose white is 255 or 65535.
#include "kilnsight/features/colour_histogram.hpp"
#include "kilnsight/features/outline.hpp"
#include "kilnsight/features/pixels.hpp"

namespace kilnsight::features {

/// Lumas beyond these are clipped: pure white, or pure black.
inline constexpr float kPureWhite = 0.985F;
inline constexpr float kPureBlack = 0.015F;

/// How well the part was photographed.
struct Exposure {
  double brightness = 0;  ///< Median, from 0 to 1.
  double saturated = 0;   ///< Share of the part that is white.
  double black = 0;       ///< Share of the part that is black.
  double focus = 0;       ///< Finest detail relative to coarser detail; blur lowers it.
  /// In how many pixels brightness would cross the part's edge at its steepest; zero where no edge shows. Plain glaze
  /// has no detail but the camera's noise, which looks sharp however blurred the part is; its edge does not.
  double edge_width = 0;
  /// The difference between the brightest and the darkest ninth of the part, as a share of the brightness.
  double unevenness = 0;
  /// The mean size of its coarser detail, as a share of the brightness.
  double grain = 0;
};

struct Capture {
  Outline outline;
  Exposure exposure;
  ColourHistogram histogram{};
};

/// Finds the part, if `find_part` is set, and measures its exposure, focus and colours.
Capture measure_capture(const cv::Mat& frame, bool find_part);

}  // namespace kilnsight::features
