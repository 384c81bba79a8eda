#pragma once

#include <array>
#include <opencv2/core/mat.hpp>
#include <span>

namespace kilnsight::features {

/// A way in which a pixel can differ from the part's mean colour.
struct Departure {
  enum class Axis { brightness, redness, blueness };

  Axis axis;
  /// A pixel counts if it is beyond this, as a share of the mean brightness.
  float step;
  /// Whether no change of lighting gives so much.
  bool plain;
  const char* words;
};

inline constexpr std::array<Departure, 13> kDepartures = {{
    {Departure::Axis::brightness, -0.7F, true, "far darker"},
    {Departure::Axis::brightness, -0.45F, true, "much darker"},
    {Departure::Axis::brightness, -0.25F, false, "darker"},
    {Departure::Axis::brightness, 0.33F, false, "brighter"},
    {Departure::Axis::brightness, 1, true, "much brighter"},
    {Departure::Axis::redness, -0.12F, true, "much greener"},
    {Departure::Axis::redness, -0.04F, false, "greener"},
    {Departure::Axis::redness, 0.04F, false, "redder"},
    {Departure::Axis::redness, 0.12F, true, "much redder"},
    {Departure::Axis::blueness, -0.12F, true, "much yellower"},
    {Departure::Axis::blueness, -0.04F, false, "yellower"},
    {Departure::Axis::blueness, 0.04F, false, "bluer"},
    {Departure::Axis::blueness, 0.12F, true, "much bluer"},
}};

/// The share of a part that shows each departure: how much print, hole and stain it has, however it lies or is exposed.
using Makeup = std::array<float, kDepartures.size()>;

/// From a sample of the pixels in each row's span.
Makeup measure_makeup(const cv::Mat& frame, std::span<const cv::Range> spans);

}  // namespace kilnsight::features
