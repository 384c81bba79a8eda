#pragma once

#include <cmath>
#include <cstdint>
#include <opencv2/core/mat.hpp>

namespace kilnsight::features {

/// Of blue, green and red.
inline const cv::Matx13f kLumaWeights(0.125F, 0.5625F, 0.3125F);

template <class Colour>
float luma_of(const Colour& colour) {
  return 0.125F * colour[0] + 0.5625F * colour[1] + 0.3125F * colour[2];
}

/// The luma of one pixel, from 0 to 1.
inline float luma_at(const cv::Mat& frame, int x, int y) {
  const auto luma = [&](const auto* pixel) { return frame.channels() == 1 ? pixel[0] : luma_of(pixel); };
  return frame.depth() == CV_8U ? luma(frame.ptr<std::uint8_t>(y, x)) / 255
                                : luma(frame.ptr<std::uint16_t>(y, x)) / 65535;
}

/// The blue, green and red of one pixel, from 0 to 1; all equal in a grey frame.
inline cv::Vec3f colour_at(const cv::Mat& frame, int x, int y) {
  const auto colour = [&](const auto* pixel, float unit) {
    const int step = frame.channels() == 1 ? 0 : 1;
    return cv::Vec3f(pixel[0] * unit, pixel[step] * unit, pixel[2 * step] * unit);
  };
  return frame.depth() == CV_8U ? colour(frame.ptr<std::uint8_t>(y, x), 1.0F / 255)
                                : colour(frame.ptr<std::uint16_t>(y, x), 1.0F / 65535);
}

/// Scattered pixels of a large frame come from memory, so a loop over them asks for later ones in good time. Rows past
/// the frame are passed over.
inline void prefetch_pixel(const cv::Mat& frame, int x, int y) {
  if (y < frame.rows) __builtin_prefetch(frame.ptr(y, x));
}

/// Between two greys, their difference.
inline float colour_distance(const cv::Vec3f& one, const cv::Vec3f& other) {
  const cv::Vec3f difference = one - other;
  return std::sqrt(difference.dot(difference) / 3);
}

}  // namespace kilnsight::features
