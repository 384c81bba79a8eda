#pragma once

#include "train/inventory/frames.hpp"
#include "train/synthesis/synthetic_defect.hpp"

// A few dozen real defects are learned by heart, along with the parts they lie on. Moved to other parts, turned and
// faded, they teach what the defect itself looks like.
namespace kilnsight {

/// A masked defect, lifted from its image.
struct Clipping {
  int label = kGood;
  int fold = 0;
  /// Brightness relative to the surface around it, and how much of each pixel it covers.
  cv::Mat1f relief;
  cv::Mat1f cover;
  /// Whether it reaches the left or the top of its frame; one on the far side is mirrored so that it does.
  bool at_side = false;
  bool at_end = false;
};

std::vector<Clipping> clip_defects(std::span<const Shot> shots, const CaptureOptions& options);

/// A clipping turned, scaled, faded and placed at random; `relief` gets its brightness in the stencil's box.
Stencil place_clipping(const Clipping& clipping, cv::Size frame, const features::Outline& outline, cv::RNG& random,
                       cv::Mat1f& relief);

void paste(const cv::Mat1f& relief, const Stencil& stencil, cv::Mat& frame);

}  // namespace kilnsight
