#pragma once

#include <opencv2/core/mat.hpp>
#include <vector>

#include "kilnsight/features/capture.hpp"

namespace kilnsight::features {

/// The pixels of each row of a frame that lie within the outline; empty for a row that misses it.
std::vector<cv::Range> part_spans(const Outline& outline, cv::Size frame);

}  // namespace kilnsight::features
