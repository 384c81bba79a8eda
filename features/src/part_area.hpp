#pragma once

#include <opencv2/core/mat.hpp>
#include <vector>

#include "kilnsight/features/capture.hpp"

namespace kilnsight::features {

/// The pixels of each row of a frame that lie within the outline; empty for a row that misses it.
std::vector<cv::Range> part_spans(const Outline& outline, cv::Size frame);

/// The luma of one pixel, from 0 to 1.
inline float luma_at(const cv::Mat& frame, int x, int y) {
  const auto luma = [&](const auto* pixel) {
    return frame.channels() == 1 ? pixel[0] : 0.125F * pixel[0] + 0.5625F * pixel[1] + 0.3125F * pixel[2];
  };
  return frame.depth() == CV_8U ? luma(frame.ptr<std::uint8_t>(y, x)) / 255
                                : luma(frame.ptr<std::uint16_t>(y, x)) / 65535;
}

}  // namespace kilnsight::features
