#pragma once

#include <opencv2/core.hpp>

#include "kilnsight/features/size.hpp"

namespace kilnsight::features {

/// The point that lies these shares of the way across and down.
inline cv::Point2f point_between(const Corners& corners, float across, float down) {
  const cv::Point2f top = corners[0] + (corners[1] - corners[0]) * across;
  return top + (corners[3] + (corners[2] - corners[3]) * across - top) * down;
}

/// The same corners, starting from another.
inline Corners starting_at(const Corners& corners, int first) {
  return {corners.at(first), corners.at((first + 1) % 4), corners.at((first + 2) % 4), corners.at((first + 3) % 4)};
}

inline cv::Size2f size_between(const Corners& corners) {
  return cv::Size2d(cv::norm(corners[1] + corners[2] - corners[0] - corners[3]) / 2,
                    cv::norm(corners[2] + corners[3] - corners[0] - corners[1]) / 2);
}

/// The picture whose first corner is this one's corner `first`.
inline cv::Mat turned_to(const cv::Mat& picture, int first) {
  if (first == 0) return picture;
  cv::Mat turned;
  cv::rotate(picture, turned,
             first == 1   ? cv::ROTATE_90_COUNTERCLOCKWISE
             : first == 2 ? cv::ROTATE_180
                          : cv::ROTATE_90_CLOCKWISE);
  return turned;
}

}  // namespace kilnsight::features
