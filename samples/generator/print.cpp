#include <opencv2/imgproc.hpp>

#include "generator/scene.hpp"

namespace kilnsight::generator {
namespace {

/// As shares of the tile's side: the design's margin, and how far the printer may be out.
constexpr float kDesignMargin = 0.1F;
constexpr float kMisregistration = 0.006F;

/// Marble, as a factor on the glaze: broad veins, hairline veins and clouds.
cv::Mat1f design_of(int face, int side) {
  cv::RNG random = random_stream(face, 2);
  const cv::Size size(side, side);
  cv::Mat1f ink(1 + 0.03 * cloud_pattern(size, side / 9.0, random));
  // Veins follow the lines where a cloud pattern crosses zero.
  for (const auto& [scale, sharpness, depth] : {std::tuple(0.5, 7.0, 0.22), std::tuple(0.25, side / 28.0, 0.2)}) {
    cv::Mat1f veins;
    cv::exp(-sharpness * cv::abs(cloud_pattern(size, side * scale, random)), veins);
    ink = ink.mul(1 - depth * veins);
  }
  cv::GaussianBlur(ink, ink, {}, 0.6);
  return ink;
}

}  // namespace

void print_face(Scene& scene, const TileOptions& options, cv::RNG& random) {
  const int side = std::max(options.size.width, options.size.height);
  cv::Mat1f design = design_of(options.face.value(), side);
  const int across = cvRound(side * random.uniform(0.25, 0.7));
  if (options.print_fault == PrintFault::blocked_nozzle) design.col(across) *= 1.15;
  if (options.print_fault == PrintFault::gap) cv::circle(design, {across, side / 2}, side / 10, 1, cv::FILLED);

  const float off_centre = options.print_fault == PrintFault::shifted ? 0.04F : 0;
  const float left = kDesignMargin + off_centre + random.uniform(-kMisregistration, kMisregistration);
  const float top = kDesignMargin + random.uniform(-kMisregistration, kMisregistration);
  const float seen = 1 - 2 * kDesignMargin;
  const std::array shown{cv::Point2f(left, top) * side, cv::Point2f(left + seen, top) * side,
                         cv::Point2f(left + seen, top + seen) * side};
  const int turn = options.size.width == options.size.height ? random.uniform(0, 4) : 2 * random.uniform(0, 2);
  const std::array placed{scene.corners[turn], scene.corners[(turn + 1) % 4], scene.corners[(turn + 2) % 4]};
  cv::Mat1f ink;
  cv::warpAffine(design, ink, cv::getAffineTransform(shown.data(), placed.data()), options.size, cv::INTER_CUBIC,
                 cv::BORDER_REPLICATE);
  scene.surface.forEach([&](cv::Vec3f& colour, const int* at) { colour *= ink(at); });
}

}  // namespace kilnsight::generator
