#pragma once

#include "detect/detector.hpp"

namespace kilnsight {

/// The score of a cell that holds none of the part.
inline constexpr float kOutsideScore = -100;

/// Each cell's score, by the whole ensemble or by the member that never saw a fold.
cv::Mat1f score_cells(const Detector& detector, const features::FeatureMap& map, std::optional<int> held_out_fold = {});

}  // namespace kilnsight
