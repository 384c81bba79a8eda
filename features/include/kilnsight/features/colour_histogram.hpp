#pragma once

#include <array>
#include <opencv2/core/mat.hpp>
#include <span>

namespace kilnsight::features {

/// A way in which a pixel can differ from the part's mean colour.
struct ColourBin {
  enum class Axis { brightness, redness, blueness };

  Axis axis;
  /// A pixel counts if it is beyond this, as a share of the mean brightness.
  float step;
  /// Whether no change of lighting gives so much.
  bool plain;
  const char* words;
};

inline constexpr std::array<ColourBin, 13> kColourBins = {{
    {ColourBin::Axis::brightness, -0.7F, true, "far darker"},
    {ColourBin::Axis::brightness, -0.45F, true, "much darker"},
    {ColourBin::Axis::brightness, -0.25F, false, "darker"},
    {ColourBin::Axis::brightness, 0.33F, false, "brighter"},
    {ColourBin::Axis::brightness, 1, true, "much brighter"},
    {ColourBin::Axis::redness, -0.12F, true, "much greener"},
    {ColourBin::Axis::redness, -0.04F, false, "greener"},
    {ColourBin::Axis::redness, 0.04F, false, "redder"},
    {ColourBin::Axis::redness, 0.12F, true, "much redder"},
    {ColourBin::Axis::blueness, -0.12F, true, "much yellower"},
    {ColourBin::Axis::blueness, -0.04F, false, "yellower"},
    {ColourBin::Axis::blueness, 0.04F, false, "bluer"},
    {ColourBin::Axis::blueness, 0.12F, true, "much bluer"},
}};

/// A part's colours, however it lies or is exposed.
struct ColourHistogram {
  /// How far the mean red and the mean blue are from the mean green, as shares of the brightness.
  float redness = 0;
  float blueness = 0;
  /// The share of the part in each of kColourBins: how much print, hole and stain it has.
  std::array<float, kColourBins.size()> shares{};
  /// Its mean blue, green and red, from 0 to 1: the one thing here that depends on the exposure.
  cv::Vec3f mean;
};

/// From a sample of the pixels in each row's span.
ColourHistogram measure_colours(const cv::Mat& frame, std::span<const cv::Range> spans);

}  // namespace kilnsight::features
