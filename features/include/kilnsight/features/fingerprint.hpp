#pragma once

#include <opencv2/core/mat.hpp>

namespace kilnsight::features {

/// What tells one physical part from another, whatever the exposure: about 4 KB, or 8 KB for a large frame.
struct Fingerprint {
  cv::Size size;
  /// The whole frame's light and shade, as a unit row: a cheap way to choose which frames to compare.
  cv::Mat layout;
  /// The phase spectrum of the grain at the frame's centre, where the surface is plainest.
  cv::Mat grain;
  /// A large frame's grain is sampled so coarsely that it may be a printed one. This is at the scale of the pixels.
  cv::Mat fine_grain;
};

Fingerprint fingerprint(const cv::Mat& frame);

/// Whether the two frames are near enough in size to show one surface.
bool comparable(const Fingerprint& a, const Fingerprint& b);

/// The peak of the grains' phase correlation over all shifts: 1 for equal frames, and 0 if they are not comparable.
float grain_likeness(const Fingerprint& a, const Fingerprint& b);

/// The same for the finest grain, which parts with one printed pattern do not share.
float fine_grain_likeness(const Fingerprint& a, const Fingerprint& b);

/// Unrelated surfaces have a likeness near 0.1, and two shots of one surface above 0.45.
inline constexpr float kSameSurface = 0.35F;

}  // namespace kilnsight::features
