#include "generator/tile.hpp"

#include <opencv2/imgproc.hpp>
#include <random>
#include <stdexcept>

#include "generator/scene.hpp"

namespace kilnsight::generator {
namespace {

constexpr int kSmallestSide = 64;

Path tile_corners(const TileOptions& options, cv::RNG& random) {
  const cv::Size2f frame = options.size;
  if (!options.on_belt) return {{0, 0}, {frame.width, 0}, {frame.width, frame.height}, {0, frame.height}};

  const float squareness = std::min(frame.aspectRatio(), 1 / frame.aspectRatio());
  const cv::Point2f centre{frame.width * random.uniform(0.48F, 0.52F), frame.height * random.uniform(0.48F, 0.52F)};
  Path corners(4);
  cv::RotatedRect(centre, frame * (0.84F * options.scale), squareness * random.uniform(-3.0F, 3.0F))
      .points(corners.data());
  return corners;
}

/// The glaze rolls off at the edge, and reflects less light there.
void round_off_edges(Scene& scene) {
  cv::Mat1b inside;
  cv::GaussianBlur(scene.cover, inside, {}, 2);
  scene.surface.forEach([&](cv::Vec3f& colour, const int* at) { colour *= 0.55F + 0.45F * inside(at) / 255; });
}

/// Lays the tile on the belt, under a lamp that is brightest near the middle.
void light_scene(Scene& scene, const TileOptions& options, cv::RNG& random) {
  const cv::Vec3f rubber(27, 25, 24);
  const cv::Size size = scene.surface.size();
  const cv::Mat1f weave = smooth_noise(size, 2.5, random);
  // A line that sorts by shade has a steadier lamp.
  const double drift = options.face ? 0.005 : 0.04;
  const double lamp = options.exposure * random.uniform(1 - drift, 1 + drift);
  scene.surface.forEach([&](cv::Vec3f& colour, const int* at) {
    const cv::Vec3f belt = rubber * (1 + 0.07F * weave(at));
    const cv::Point2f off_centre(at[1] / (size.width - 1.0) - 0.45, at[0] / (size.height - 1.0) - 0.42);
    colour = (belt + (colour - belt) * (scene.cover(at) / 255.0F)) * (lamp * (1 - 0.2 * off_centre.dot(off_centre)));
  });
}

cv::Mat photograph(cv::Mat3f light, double blur, cv::RNG& random) {
  constexpr double kLensSigma = 0.5;
  constexpr double kSensorNoise = 1.2;
  cv::GaussianBlur(light, light, {}, std::hypot(kLensSigma, blur));
  cv::Mat3b image(light.size());
  cv::Mat3f noise(1, light.cols);
  for (int y = 0; y < light.rows; ++y) {
    random.fill(noise, cv::RNG::NORMAL, cv::Scalar::all(0), cv::Scalar::all(kSensorNoise));
    cv::add(light.row(y), noise, image.row(y), cv::noArray(), CV_8U);
  }
  return image;
}

}  // namespace

// cv::RNG gives like first values for like seeds, so the seed is mixed first.
cv::RNG random_stream(int seed, int stream) {
  std::seed_seq mixed{seed, stream};
  return {std::mt19937_64(mixed)()};
}

cv::Mat1b polygon_cover(cv::Size size, const Path& polygon) {
  constexpr int kFractionBits = 4;
  std::vector<cv::Point> fixed_point;
  for (const cv::Point2f& point : polygon) fixed_point.emplace_back(point * (1 << kFractionBits));
  cv::Mat1b cover(size, 0);
  cv::fillPoly(cover, fixed_point, 255, cv::LINE_AA, kFractionBits);
  return cover;
}

Tile generate_tile(const TileOptions& options) {
  if (std::min(options.size.width, options.size.height) < kSmallestSide) {
    throw std::invalid_argument("a generated tile needs at least 64 x 64 pixels");
  }
  cv::RNG random = random_stream(options.seed, 0);
  Scene scene{.surface = glazed_surface(options.glaze, options.size, random),
              .mask = cv::Mat1b(options.size, 0),
              .corners = tile_corners(options, random)};
  scene.cover = polygon_cover(options.size, scene.corners);
  cv::multiply(scene.surface, cv::Scalar(options.tint), scene.surface);
  if (cv::RNG printer = random_stream(options.seed, 3); options.face) print_face(scene, options, printer);
  if (options.on_belt) round_off_edges(scene);

  cv::RNG defect_random = random_stream(options.seed, 1);
  for (const Defect defect : options.defects) add_defect(scene, defect, defect_random);

  light_scene(scene, options, random);
  return {photograph(scene.surface, options.blur, random), scene.mask};
}

}  // namespace kilnsight::generator
