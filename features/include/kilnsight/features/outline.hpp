#pragma once

#include <opencv2/core/mat.hpp>
#include <vector>

namespace kilnsight::features {

/// Another piece of this size, as a share of the part's, is a part too.
inline constexpr double kSecondPart = 0.25;

/// Where the part lies in a frame.
struct Outline {
  /// What is inspected: convex, so that a chip lies inside it, and just short of the blurred edge. The frame's corners
  /// where no background shows.
  std::vector<cv::Point2f> corners;
  /// The part's centre, its true size out to the edge, and its turn from upright, within 45 degrees either way.
  cv::RotatedRect pose;
  bool on_background = false;
  /// Whether a part on a background runs out of the frame.
  bool cut = false;
  /// Whether it is on a background, and has four nearly straight sides.
  bool rectangular = false;
  /// The largest other piece that lies whole in the frame, as a share of the part's area. It is not inspected.
  double other_piece = 0;
  /// The share of a band just outside the outline that is not background either, as at a lump or a dark border.
  double surround = 0;
  /// How the part stands out: 1 on black, and near 0 on a background of its own colour.
  double contrast = 0;

  /// Only then does the outline show the part's shape.
  bool whole() const { return on_background && !cut; }
  /// Lighting alone can move such an outline into the part.
  bool faint() const { return on_background && contrast < 0.15; }
  /// Whether the outline leaves out a second part or a border of this one, or cannot be trusted not to.
  bool leaves_much_out() const { return faint() || other_piece > kSecondPart || surround > 0.75; }
  /// The same outline after each point p has moved to `scale` * p + `shift`.
  Outline moved(float scale, cv::Point2f shift = {}) const;
};

Outline whole_frame(cv::Size frame);

/// The part against a background that surrounds it, or the whole frame if there is none.
Outline find_outline(const cv::Mat& frame);

/// The pixels of each row of a frame that lie within the outline; empty for a row that misses it.
std::vector<cv::Range> part_spans(const Outline& outline, cv::Size frame);

/// The same pixels as 255, and the others as 0.
cv::Mat1b part_mask(const Outline& outline, cv::Size frame);

}  // namespace kilnsight::features
