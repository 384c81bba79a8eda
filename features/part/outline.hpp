#pragma once

#include "kilnsight/features/capture.hpp"

namespace kilnsight::features {

Outline whole_frame(cv::Size frame);

/// The part against a background that surrounds it, or the whole frame if there is none.
Outline find_outline(const cv::Mat& frame);

}  // namespace kilnsight::features
