#pragma once

#include <opencv2/core/mat.hpp>

namespace kilnsight::features::kernels {

/// Fills some rows of `means` with the means of squares of `factor` pixels a side. The last squares may repeat the
/// frame's last pixels. OpenCV's own area filter is vectorised only for a factor of two.
void block_means(const cv::Mat& frame, int factor, cv::Range rows, cv::Mat& means);

}  // namespace kilnsight::features::kernels
