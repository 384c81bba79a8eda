#include "part/rectangle.hpp"

#include <algorithm>
#include <cmath>
#include <opencv2/imgproc.hpp>

namespace kilnsight::features {
namespace {

// Reweighted least squares.
void fit_bow(const Points& edge, double scatter, Side& side) {
  for (const double tolerance : {1e6, 8.0, 4.0, 2.0, scatter, scatter}) {
    cv::Matx33d gram = cv::Matx33d::eye() * 1e-9;
    cv::Vec3d moments;
    for (const cv::Point2f point : edge) {
      const double t = side.along(point);
      const double weight = 1 / (1 + std::pow(side.offset(point) / tolerance, 2));
      const cv::Vec3d powers(1, t, t * t);
      gram += weight * powers * powers.t();
      moments += weight * powers * (point - side.middle).dot(side.normal);
    }
    side.bow = gram.solve(moments, cv::DECOMP_CHOLESKY);
  }
}

}  // namespace

std::vector<EdgeProbe> probes_around(const Points& hull, int count) {
  const double spacing = cv::arcLength(hull, true) / count;
  const double turn = cv::contourArea(hull, true) > 0 ? 1 : -1;
  std::vector<EdgeProbe> probes;
  double travelled = 0;
  for (std::size_t k = 0; k < hull.size(); ++k) {
    const cv::Point2f segment = hull[(k + 1) % hull.size()] - hull[k];
    const double length = cv::norm(segment);
    for (; travelled < length; travelled += spacing) {
      probes.push_back(
          {hull[k] + segment * (travelled / length), cv::Point2f(segment.y, -segment.x) * (turn / length)});
    }
    travelled -= length;
  }
  return probes;
}

cv::RotatedRect upright_box(const Points& points) {
  cv::RotatedRect box = cv::minAreaRect(points);
  const float quarter_turns = std::round(box.angle / 90);
  box.angle -= 90 * quarter_turns;
  if (cvRound(quarter_turns) % 2 != 0) std::swap(box.size.width, box.size.height);
  return box;
}

double Side::meeting(const Side& other, double t) const {
  for (int round = 0; round < 6; ++round) t = along(other.at(other.along(at(t))));
  return t;
}

std::optional<Sides> fit_sides(const Points& edge, const cv::RotatedRect& box, double scatter) {
  // Clockwise from the bottom left.
  std::array<cv::Point2f, 4> corners;
  box.points(corners.data());
  Sides sides;
  for (int k = 0; k < 4; ++k) {
    const cv::Point2f end = corners.at((k + 2) % 4);
    const cv::Point2f middle = (corners.at((k + 1) % 4) + end) / 2;
    sides.at(k) = {middle, end - middle, (middle - box.center) / cv::norm(middle - box.center)};
  }
  std::array<Points, 4> nearest;
  for (const cv::Point2f point : edge) {
    const auto* side =
        std::ranges::min_element(sides, {}, [&](const Side& each) { return std::abs(each.offset(point)); });
    if (std::abs(side->along(point)) < 0.95) nearest.at(side - sides.data()).push_back(point);
  }
  if (std::ranges::any_of(nearest, [](const Points& points) { return points.size() < 6; })) return std::nullopt;
  for (int k = 0; k < 4; ++k) fit_bow(nearest.at(k), scatter, sides.at(k));
  return sides;
}

Points outline_of(const Sides& sides) {
  constexpr int kPieces = 16;
  Points outline;
  for (int k = 0; k < 4; ++k) {
    const double first = sides.at(k).meeting(sides.at((k + 3) % 4), -1);
    const double last = sides.at(k).meeting(sides.at((k + 1) % 4), 1);
    for (int piece = 0; piece < kPieces; ++piece)
      outline.push_back(sides.at(k).at(std::lerp(first, last, 1.0 * piece / kPieces)));
  }
  return outline;
}

}  // namespace kilnsight::features
