#pragma once

#include <map>
#include <opencv2/core/mat.hpp>

#include "kilnsight/features/capture.hpp"

namespace kilnsight::features {

/// A frame at lower resolutions, each made when it is first asked for.
class ImagePyramid {
 public:
  struct Level {
    cv::Mat frame;
    Capture capture;
  };

  ImagePyramid(const cv::Mat& frame, const Capture& capture) : levels_{{1, {frame, capture}}} {}

  /// Each pixel is the mean of a square of `reduction` pixels a side. Ask for the finer levels first.
  const Level& at(int reduction);

 private:
  std::map<int, Level> levels_;
};

}  // namespace kilnsight::features
