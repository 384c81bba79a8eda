#pragma once

#include <array>
#include <opencv2/core.hpp>
#include <optional>
#include <vector>

namespace kilnsight::features {

using Points = std::vector<cv::Point2f>;

struct EdgeProbe {
  cv::Point2f point;
  cv::Point2f outwards;
};

/// Evenly spaced around a convex shape.
std::vector<EdgeProbe> probes_around(const Points& hull, int count);

/// The smallest rectangle around the points, turned by no more than 45 degrees.
cv::RotatedRect upright_box(const Points& points);

/// One side of a rectangular part: a parabola, since lenses bend straight edges. `t` runs along it from -1 to 1.
struct Side {
  cv::Point2f middle;
  cv::Point2f half;
  cv::Point2f normal;
  cv::Vec3d bow;

  cv::Point2f at(double t) const { return middle + half * t + normal * (bow[0] + t * (bow[1] + t * bow[2])); }
  double along(cv::Point2f point) const { return (point - middle).dot(half) / half.dot(half); }
  double offset(cv::Point2f point) const { return (point - at(along(point))).dot(normal); }
  /// Where it meets a neighbour, near `t`.
  double meeting(const Side& other, double t) const;
};

/// Clockwise, from the top of an upright box.
using Sides = std::array<Side, 4>;

/// A point that lies `scatter` from its side counts half, so that chips do not pull the side in. Nothing if a side has
/// too few points.
std::optional<Sides> fit_sides(const Points& edge, const cv::RotatedRect& box, double scatter);

/// The outline of a rectangle with its corners restored: a convex hull would cut a broken corner off, unseen.
Points outline_of(const Sides& sides);

}  // namespace kilnsight::features
