#pragma once

#include "train/inventory/frames.hpp"
#include "train/synthesis/synthetic_defect.hpp"

// Cut-paste augmentation. A few dozen real defects are learned by heart, along with the parts they lie on. Moved to
// other parts, turned and faded, they teach what the defect itself looks like.
namespace kilnsight {

/// A masked defect, lifted from its image.
struct CutOut {
  int label = kGood;
  int fold = 0;
  /// Brightness relative to the surface around it, and how much of each pixel it covers.
  cv::Mat1f relief;
  cv::Mat1f alpha;
  /// Whether it reaches the left or the top of its frame; one on the far side is mirrored so that it does.
  bool at_side = false;
  bool at_end = false;
};

std::vector<CutOut> cut_out_defects(std::span<const TrainingFrame> frames, const CaptureOptions& options,
                                    ProgressMeter& progress);

/// A cut-out turned, scaled, faded and placed at random; `relief` gets its brightness in the mask's box.
AlphaMask place_cut_out(const CutOut& cut_out, int reduction, cv::Size frame, const features::Outline& outline,
                        cv::RNG& random, cv::Mat1f& relief);

void paste(const cv::Mat1f& relief, const AlphaMask& mask, cv::Mat& frame);

}  // namespace kilnsight
