#include "cells/plane_filters.hpp"

#include <opencv2/imgproc.hpp>

namespace kilnsight::features {

cv::Mat box_mean(const cv::Mat& plane, int width, int height) {
  cv::Mat mean;
  cv::blur(plane, mean, {width, height}, {-1, -1}, cv::BORDER_REFLECT | cv::BORDER_ISOLATED);
  return mean;
}

cv::Mat strongest_response(const cv::Mat& plane, std::span<const SparseFilter> filters) {
  constexpr int kMargin = 7;
  cv::Mat1f padded;
  cv::copyMakeBorder(plane, padded, kMargin, kMargin + 1, kMargin, kMargin, cv::BORDER_REFLECT | cv::BORDER_ISOLATED);
  cv::Mat1f strongest(plane.rows, plane.cols + kernels::kSlack, std::numeric_limits<float>::lowest());
  std::vector<kernels::Tap> taps;
  for (const SparseFilter& filter : filters) {
    taps.clear();
    for (const auto& [offset, weight] : filter) taps.push_back({offset.y * padded.cols + offset.x, weight});
    for (int row = 0; row < plane.rows; ++row) kernels::raise_to_response(&padded(row + kMargin, kMargin), taps, plane.cols, strongest[row]);
  }
  return strongest.colRange(0, plane.cols);
}

}  // namespace kilnsight::features
