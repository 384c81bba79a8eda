#pragma once

#include <opencv2/core/mat.hpp>
#include <span>
#include <vector>

namespace kilnsight {

/// What tells one physical part from another, whatever the exposure: about 4 KB.
struct Fingerprint {
  cv::Size size;
  /// The whole frame's light and shade, as a unit row: a cheap way to choose which frames to compare.
  cv::Mat layout;
  /// The phase spectrum of the fine grain at the frame's centre, which no two parts share.
  cv::Mat grain;
};

Fingerprint fingerprint(const cv::Mat& frame);

/// A number for each frame, from 0 in order of appearance, equal for shots of one physical part. They may differ in
/// exposure, crop and a shift of some pixels, but not be turned or scaled. An empty fingerprint joins nothing.
std::vector<int> group_shots(std::span<const Fingerprint> prints);

}  // namespace kilnsight
