#pragma once

#include <opencv2/core/mat.hpp>
#include <vector>

// A frame, throughout Kilnsight, is a grey or BGR cv::Mat of 8 or 16 bits whose white is 255 or 65535.
#include "kilnsight/features/colour_histogram.hpp"
#include "kilnsight/features/pixels.hpp"

namespace kilnsight::features {

/// Where the part lies in a frame.
struct Outline {
  /// Convex, so that a chip lies inside it. The frame's corners where no background shows.
  std::vector<cv::Point2f> corners;
  bool on_background = false;
  /// Whether a part on a background runs out of the frame.
  bool cut = false;
  /// The largest other piece that lies whole in the frame, as a share of the part's area. It is not inspected.
  double other_piece = 0;
  /// The share of a band just outside the outline that is not background either, as at a lump or a dark border.
  double surround = 0;
  /// How the part stands out: 1 on black, and near 0 on a background of its own colour.
  double contrast = 0;
};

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
};

struct Capture {
  Outline outline;
  Exposure exposure;
  Makeup makeup{};
};

/// Finds the part, if `find_part` is set, and measures its exposure, focus and make-up.
Capture measure_capture(const cv::Mat& frame, bool find_part);

}  // namespace kilnsight::features
