#pragma once

#include <opencv2/core/mat.hpp>
#include <span>
#include <vector>

#include "cells/kernels.hpp"

// Filters for CV_32F planes with a value for each cell. Borders are mirrored.
namespace kilnsight::features {

cv::Mat box_mean(const cv::Mat& plane, int width, int height);

struct Weight {
  cv::Point offset;
  float weight = 0;
};

/// A filter that reads a few places, none more than 7 cells away.
using SparseFilter = std::vector<Weight>;

/// The greatest response of any of these filters at each place.
cv::Mat strongest_response(const cv::Mat& plane, std::span<const SparseFilter> filters);

inline cv::Mat response(const cv::Mat& plane, const SparseFilter& filter) { return strongest_response(plane, {&filter, 1}); }

}  // namespace kilnsight::features
