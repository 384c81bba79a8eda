#pragma once

#include <opencv2/core/mat.hpp>
#include <span>
#include <vector>

// Filters for small CV_32F planes, where OpenCV's own spend more on setting up than on filtering. Borders are mirrored.
namespace kilnsight::features {

struct Weight {
  cv::Point offset;
  float weight = 0;
};

/// A filter that reads a few places.
using SparseFilter = std::vector<Weight>;

/// The mean of `count` places, `step` apart, around the centre.
SparseFilter line_mean(int count, cv::Point step);

/// The greatest response of these filters, which are all of one length, at each place; in size, if `either_sign`.
cv::Mat strongest_response(const cv::Mat& plane, std::span<const SparseFilter> filters, bool either_sign = false);

inline cv::Mat response(const cv::Mat& plane, const SparseFilter& filter, bool either_sign = false) {
  return strongest_response(plane, {&filter, 1}, either_sign);
}

inline cv::Mat row_mean(const cv::Mat& plane, int width) { return response(plane, line_mean(width, {1, 0})); }

inline cv::Mat box_mean(const cv::Mat& plane, int side) {
  return response(row_mean(plane, side), line_mean(side, {0, 1}));
}

}  // namespace kilnsight::features
