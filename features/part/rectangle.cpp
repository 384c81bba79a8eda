#include "part/rectangle.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace kilnsight::features {
namespace {

// One side of a rectangular part: a parabola, since lenses bend straight edges.
struct Side {
  cv::Point2f middle;
  cv::Point2f half;
  cv::Point2f normal;
  cv::Vec3d bow;

  cv::Point2f at(double t) const { return middle + half * t + normal * (bow[0] + t * (bow[1] + t * bow[2])); }
  double along(cv::Point2f point) const { return (point - middle).dot(half) / half.dot(half); }
  double offset(cv::Point2f point) const { return (point - at(along(point))).dot(normal); }

  // Reweighted least squares, so that chips do not pull the side in.
  void fit(const Points& edge) {
    for (const double tolerance : {1e6, 8.0, 4.0, 2.0, 1.5, 1.5}) {
      cv::Matx33d gram = cv::Matx33d::eye() * 1e-9;
      cv::Vec3d moments;
      for (const cv::Point2f point : edge) {
        const double t = along(point);
        const double weight = 1 / (1 + std::pow(offset(point) / tolerance, 2));
        const cv::Vec3d powers(1, t, t * t);
        gram += weight * powers * powers.t();
        moments += weight * powers * (point - middle).dot(normal);
      }
      bow = gram.solve(moments, cv::DECOMP_CHOLESKY);
    }
  }
};

}  // namespace

Points complete_rectangle(const Points& edge, const cv::RotatedRect& box) {
  std::array<cv::Point2f, 4> corners;
  box.points(corners.data());
  std::array<Side, 4> sides;
  for (int k = 0; k < 4; ++k) {
    const cv::Point2f middle = (corners.at(k) + corners.at((k + 1) % 4)) / 2;
    sides.at(k) = {middle, corners.at((k + 1) % 4) - middle, (middle - box.center) / cv::norm(middle - box.center)};
  }
  std::array<Points, 4> nearest;
  for (const cv::Point2f point : edge) {
    const auto* side =
        std::ranges::min_element(sides, {}, [&](const Side& each) { return std::abs(each.offset(point)); });
    if (std::abs(side->along(point)) < 0.95) nearest.at(side - sides.data()).push_back(point);
  }
  if (std::ranges::any_of(nearest, [](const Points& points) { return points.size() < 6; })) return edge;
  for (int k = 0; k < 4; ++k) sides.at(k).fit(nearest.at(k));

  const auto meeting = [](const Side& side, const Side& other, double t) {
    for (int round = 0; round < 6; ++round) t = side.along(other.at(other.along(side.at(t))));
    return t;
  };
  constexpr int kPieces = 16;
  Points outline;
  for (int k = 0; k < 4; ++k) {
    const double first = meeting(sides.at(k), sides.at((k + 3) % 4), -1);
    const double last = meeting(sides.at(k), sides.at((k + 1) % 4), 1);
    for (int piece = 0; piece < kPieces; ++piece)
      outline.push_back(sides.at(k).at(std::lerp(first, last, 1.0 * piece / kPieces)));
  }
  return outline;
}

}  // namespace kilnsight::features
