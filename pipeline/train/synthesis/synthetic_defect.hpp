#pragma once

#include <opencv2/core.hpp>

#include "train/synthesis/surface_look.hpp"

namespace kilnsight {

enum class DefectKind { spot, scratch, crack, chip, patch, stain, band, bald, rough, stripe };

/// A synthetic defect. Lengths are in the pixels of the frame that it is painted on.
struct DefectParameters {
  DefectKind kind = DefectKind::spot;
  /// A line's length, a band's or a stripe's width, or any other kind's diameter.
  double size = 0;
  /// Of a line.
  double width = 0;
  /// The change in brightness as a share of the surface's; negative is darker.
  double contrast = 0;
  /// The sigma of the camera's blur.
  double blur = 0;

  /// Of a line, after the blur.
  double seen_width() const { return std::hypot(width, 2 * blur); }
};

/// A frame at one level of the pyramid, as defects are made for it.
struct Canvas {
  const SurfaceLook& look;
  int reduction = 1;
  /// The part's shorter side, in this level's pixels.
  double part_width = 0;
  bool printed = false;
};

/// Of any kind, of a size that suits the level, and from faint to plain.
DefectParameters random_defect(const Canvas& canvas, cv::RNG& random);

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

/// Where defects may go: a frame, less the cells that others have taken.
struct Room {
  cv::Size frame;
  cv::Size cell;
  cv::Mat1b taken;
};

/// A random shape and place on the part. The box is empty if it missed the frame, or is large and plainly has no room.
AlphaMask place_defect(const DefectParameters& defect, const Room& room, const features::Outline& outline,
                       cv::RNG& random);

void paint(const DefectParameters& defect, const AlphaMask& mask, cv::Mat& frame, cv::RNG& random);

}  // namespace kilnsight
