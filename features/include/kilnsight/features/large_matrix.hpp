#pragma once

#include <opencv2/core/mat.hpp>

namespace kilnsight::features {

/// An unfilled matrix that may be as large as a frame. It asks for huge pages, since each of a frame's thousands of
/// ordinary ones costs a fault when it is new, and a look-up when it is read.
cv::Mat large_matrix(cv::Size size, int type);

}  // namespace kilnsight::features
