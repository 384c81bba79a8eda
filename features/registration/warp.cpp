#include "kilnsight/features/print.hpp"
#include "registration/corners.hpp"

namespace kilnsight::features {

Warp Warp::between(const Corners& tile, const Corners& face, const CoarseMatch& match) {
  Warp warp{point_between(tile, 0.5F, 0.5F), std::max(1.0F, std::sqrt(size_between(tile).area()) / 2)};
  const Corners turned = starting_at(tile, match.turn);
  cv::Matx66d gram;
  cv::Matx<double, 6, 2> moments;
  for (const float down : {0.0F, 0.5F, 1.0F}) {
    for (const float across : {0.0F, 0.5F, 1.0F}) {
      const cv::Vec6d powers = warp.powers(point_between(turned, across, down));
      const cv::Point2f target = point_between(face, across + match.shift.x, down + match.shift.y);
      gram += powers * powers.t();
      moments += powers * cv::Matx12d(target.x, target.y);
    }
  }
  warp.terms = gram.solve(moments, cv::DECOMP_CHOLESKY).t();
  return warp;
}

cv::Vec6d Warp::powers(cv::Point2d point) const {
  const auto [x, y] = (point - centre) / radius;
  return {1, x, y, x * x, x * y, y * y};
}

cv::Matx22d Warp::jacobian(cv::Point2d point) const {
  const auto [x, y] = (point - centre) / radius;
  return terms * cv::Matx<double, 6, 2>(0, 0, 1, 0, 0, 1, 2 * x, 0, y, x, 0, 2 * y) * (1 / radius);
}

cv::Point2d Warp::inverse(cv::Point2d on_face) const {
  cv::Point2d point = centre;
  for (int round = 0; round < 4; ++round) point += jacobian(point).inv() * (on_face - (*this)(point));
  return point;
}

}  // namespace kilnsight::features
