#pragma once

#include "detect/detector.hpp"
#include "kilnsight/pipeline/evidence.hpp"

namespace kilnsight {

struct Search {
  /// Asks only the members that never saw this fold.
  std::optional<int> held_out_fold;
  /// Whether to say of the strongest findings which prototypes they are nearest, and which features set them apart.
  bool explain = false;
};

/// Runs every detector on a frame whose capture is in `evidence`, and fills in the cell scores, findings and rest.
/// Returns the signature of the surface.
std::vector<float> find_defects(const cv::Mat& frame, std::span<const Detector> detectors, const Search& search,
                                Evidence& evidence);

}  // namespace kilnsight
