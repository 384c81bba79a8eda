#pragma once

#include <array>
#include <opencv2/core/mat.hpp>
#include <optional>

#include "kilnsight/features/camera.hpp"
#include "kilnsight/features/capture.hpp"

namespace kilnsight::features {

/// Clockwise from the top left.
using Corners = std::array<cv::Point2f, 4>;

/// The dimensions of ISO 10545-2. Sides run clockwise from the top one, and corners from the top left.
struct PartSize {
  /// Each is measured between its two neighbours, a little way in from the corners.
  std::array<double, 4> sides{};
  /// How far the middle of each side bulges out.
  std::array<double, 4> straightness{};
  /// How far each corner is from square, over the side that follows it. An obtuse one is positive.
  std::array<double, 4> rectangularity{};

  /// The mean of the longer pair of sides, and of the shorter. Both are the mean of all four if the part is square.
  double length() const;
  double width() const;
  PartSize scaled(double factor) const;
};

struct Gauging {
  PartSize size;
  /// Where the fitted sides meet, in the frame.
  Corners corners;
};

struct GaugingOptions {
  /// With this, the size is in millimetres. `origin` is where the frame starts in the camera's.
  const CameraGeometry* camera = nullptr;
  cv::Point origin;
  /// Sides are measured 5 mm from the corners or, if this is not known, a hundredth of a side.
  std::optional<double> pixel_size_mm;
};

/// Measures a rectangular part that lies whole on a background, in pixels. Nothing for any other.
std::optional<Gauging> gauge_part(const cv::Mat& frame, const Capture& capture, const GaugingOptions& options = {});

}  // namespace kilnsight::features
