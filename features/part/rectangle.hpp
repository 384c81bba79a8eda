#pragma once

#include <opencv2/core.hpp>
#include <vector>

namespace kilnsight::features {

using Points = std::vector<cv::Point2f>;

/// The outline of a rectangle with its corners restored: a convex hull would cut a broken corner off, unseen.
Points complete_rectangle(const Points& edge, const cv::RotatedRect& box);

}  // namespace kilnsight::features
