#pragma once

#include <opencv2/core.hpp>

#include "kilnsight/features/capture.hpp"

namespace kilnsight {

enum class DefectKind { spot, line, patch, chip, stain };

/// A defect to draw.
struct DefectParameters {
  DefectKind kind = DefectKind::spot;
  /// A line's length, or any other kind's diameter, in pixels.
  double size = 0;
  /// The change in brightness as a share of the surface's; negative is darker.
  double contrast = 0;
};

/// The least contrast at which a line stands out from this part's own texture.
double faintest_contrast(const cv::Mat& frame, const features::Capture& capture);

/// Of any kind and size that fits this frame, from `faint` to plain.
DefectParameters random_defect(cv::Size frame, double faint, cv::RNG& random);

/// A fault over much of the frame: the only kind that features of the whole image can show.
DefectParameters wide_defect(cv::Size frame, cv::RNG& random);

/// Where a defect lies in a frame.
struct AlphaMask {
  cv::Rect box;
  /// How much of each pixel of the box it covers.
  cv::Mat1f alpha;
};

/// Anywhere over `margin` pixels inside the outline.
cv::Point2d point_inside(const features::Outline& outline, double margin, cv::RNG& random);

/// Anywhere on the part, and more often near its edge, where there is little surface but many kinds of it.
cv::Point2d random_place(const features::Outline& outline, cv::RNG& random);

/// A random shape and place on the part; the box is empty if the shape missed the frame.
AlphaMask place_defect(const DefectParameters& defect, cv::Size frame, const features::Outline& outline,
                       cv::RNG& random);

void paint(const DefectParameters& defect, const AlphaMask& mask, cv::Mat& frame, cv::RNG& random);

}  // namespace kilnsight
