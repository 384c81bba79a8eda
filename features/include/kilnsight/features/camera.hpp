#pragma once

#include <opencv2/core/mat.hpp>
#include <optional>

namespace kilnsight::features {

/// Where each pixel of a frame lies on the plane of the parts' faces. Points are in OpenCV's convention, in which the
/// centre of the first pixel is (0, 0).
struct CameraGeometry {
  cv::Matx33d camera_matrix = cv::Matx33d::eye();
  /// k1, k2, p1, p2 and k3 of the Brown-Conrady model.
  cv::Vec<double, 5> distortion;
  /// From a point without distortion, in focal lengths from the optical axis, to millimetres.
  cv::Matx33d homography = cv::Matx33d::eye();

  cv::Point2d on_plane(cv::Point2d pixel) const;
  /// In millimetres.
  double pixel_size_at(cv::Point2d pixel) const;
};

/// What `kilnsight calibrate` measured.
struct Camera {
  cv::Size frame;
  std::optional<CameraGeometry> geometry;
  /// The gains of blue, green and red that make the light even, on a coarse grid over the frame. May be empty.
  cv::Mat3f flat_field;
};

/// The frame times the gains of blue, green and red, and times a flat field unless that is empty. A clipped value stays
/// clipped, so that the checks of exposure still see it.
cv::Mat correct_lighting(const cv::Mat& frame, const cv::Vec3f& gains, const cv::Mat3f& flat_field);

}  // namespace kilnsight::features
