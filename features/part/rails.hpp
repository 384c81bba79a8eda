#pragma once

#include <opencv2/core.hpp>
#include <vector>

namespace kilnsight::features {

/// A guide rail or a belt: a narrow stripe that runs through the whole frame, and so is no part.
struct Rail {
  bool upright = true;
  /// Its columns, if it is upright, or else its rows; and its colour in each of them.
  cv::Range lines;
  std::vector<cv::Vec3f> colours;

  /// From a colour seen at a point of the thumbnail to the rail's own there. Infinite beside the rail.
  float distance(cv::Point point, const cv::Vec3f& colour) const;
  /// Marks the rail where the part lies on both sides of it, since a belt may be just as bright as the part.
  void bridge(cv::Mat1b& part) const;
};

/// In a thumbnail: stripes that differ from the background by over `contrast`, and are alike at both of their ends.
std::vector<Rail> find_rails(const cv::Mat3f& thumbnail, const cv::Vec3f& background, float contrast);

}  // namespace kilnsight::features
