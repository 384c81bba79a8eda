#include "kilnsight/features/camera.hpp"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <limits>
#include <opencv2/imgproc.hpp>

#include "kilnsight/features/large_matrix.hpp"
#include "kilnsight/features/pixels.hpp"

namespace kilnsight::features {
namespace {

// `gains` has the frame's width and channels, and a few rows.
template <class Pixel>
void apply_gains(const cv::Mat& frame, const cv::Mat& gains, cv::Mat& lit) {
  constexpr float kWhite = std::numeric_limits<Pixel>::max();
  const int count = frame.cols * frame.channels();
  tbb::parallel_for(tbb::blocked_range<int>(0, frame.rows, 128), [&](const tbb::blocked_range<int>& rows) {
    for (int y = rows.begin(); y < rows.end(); ++y) {
      const float place = std::clamp((y + 0.5F) * gains.rows / frame.rows - 0.5F, 0.0F, gains.rows - 1.0F);
      const float between = place - std::floor(place);
      const auto* above = gains.ptr<float>(cvFloor(place));
      const auto* below = gains.ptr<float>(cvCeil(place));
      const auto* from = frame.ptr<Pixel>(y);
      auto* to = lit.ptr<Pixel>(y);
#pragma omp simd
      for (int k = 0; k < count; ++k) {
        // NOLINTNEXTLINE(bugprone-incorrect-roundings): never negative, and lround does not vectorise.
        const int value = static_cast<int>(from[k] * (above[k] + between * (below[k] - above[k])) + 0.5F);
        to[k] = from[k] == kWhite ? from[k] : std::min<int>(value, kWhite);
      }
    }
  });
}

}  // namespace

// The model runs from the ideal point to the distorted one, so it is inverted by iteration. OpenCV's own routine would
// bring three more of its modules into every program that inspects.
cv::Point2d CameraGeometry::on_plane(cv::Point2d pixel) const {
  const cv::Point2d seen((pixel.x - camera_matrix(0, 2)) / camera_matrix(0, 0),
                         (pixel.y - camera_matrix(1, 2)) / camera_matrix(1, 1));
  const auto [k1, k2, p1, p2, k3] = distortion.val;
  cv::Point2d ideal = seen;
  for (int round = 0; round < 20; ++round) {
    const auto [x, y] = ideal;
    const double r2 = ideal.dot(ideal);
    const cv::Point2d tangential(2 * p1 * x * y + p2 * (r2 + 2 * x * x), p1 * (r2 + 2 * y * y) + 2 * p2 * x * y);
    ideal = (seen - tangential) / (1 + r2 * (k1 + r2 * (k2 + r2 * k3)));
  }
  const cv::Vec3d point = homography * cv::Vec3d(ideal.x, ideal.y, 1);
  return {point[0] / point[2], point[1] / point[2]};
}

double CameraGeometry::pixel_size_at(cv::Point2d pixel) const {
  const cv::Point2d here = on_plane(pixel);
  return std::sqrt(
      std::abs((on_plane(pixel + cv::Point2d(1, 0)) - here).cross(on_plane(pixel + cv::Point2d(0, 1)) - here)));
}

cv::Mat correct_lighting(const cv::Mat& frame, const cv::Vec3f& gains, const cv::Mat3f& flat_field) {
  cv::Mat field = flat_field.empty() ? cv::Mat(cv::Mat3f(1, 1, gains)) : cv::Mat(flat_field.mul(cv::Scalar(gains)));
  if (frame.channels() == 1) cv::transform(field, field, kLumaWeights);
  cv::resize(field, field, {frame.cols, field.rows});
  cv::Mat lit = large_matrix(frame.size(), frame.type());
  (frame.depth() == CV_8U ? apply_gains<std::uint8_t> : apply_gains<std::uint16_t>)(frame, field, lit);
  return lit;
}

}  // namespace kilnsight::features
