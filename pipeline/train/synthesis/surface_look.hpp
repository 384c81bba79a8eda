#pragma once

#include <vector>

#include "kilnsight/features/capture.hpp"

namespace kilnsight {

/// The size of a surface's own detail at one scale, as a share of the brightness. Both are scaled to be the standard
/// deviation of an even grain.
struct Detail {
  /// From the median: what hides a defect from a person.
  float grain = 0;
  /// From the strongest tenth, so that veins and mottle count: what a classifier could confuse with a defect.
  float marks = 0;
};

/// What hides a defect: the surface's own detail, and the camera's blur.
struct SurfaceLook {
  /// From one pixel up.
  std::vector<Detail> octaves;
  /// The sigma of the camera's blur, in pixels.
  double blur = 0;

  static SurfaceLook measure(const cv::Mat& frame, const features::Capture& capture);

  /// The detail that competes with a mark of this width in pixels.
  Detail detail_at(double width) const;
};

}  // namespace kilnsight
