#include <opencv2/imgproc.hpp>

#include "generator/scene.hpp"

namespace kilnsight::generator {
namespace {

/// A base colour (BGR), and the strength of each pattern as a share of it.
struct GlazeLook {
  cv::Vec3f colour;
  float clouds = 0;
  float grain = 0;
  float veins = 0;
};

GlazeLook look_of(Glaze glaze) {
  switch (glaze) {
    case Glaze::ivory:
      return {.colour = {186, 204, 214}, .clouds = 0.008F, .grain = 0.006F};
    case Glaze::granite:
      return {.colour = {122, 126, 138}, .clouds = 0.02F, .grain = 0.11F};
    case Glaze::marble:
      return {.colour = {204, 204, 206}, .clouds = 0.015F, .grain = 0.006F, .veins = 0.22F};
    case Glaze::celadon:
      break;
  }
  return {.colour = {168, 184, 150}, .clouds = 0.014F, .grain = 0.012F};
}

}  // namespace

cv::Mat1f smooth_noise(cv::Size size, double scale, cv::RNG& random) {
  cv::Mat1f coarse(cvCeil(size.height / scale) + 1, cvCeil(size.width / scale) + 1);
  random.fill(coarse, cv::RNG::NORMAL, 0, 1);
  cv::Mat1f noise;
  cv::resize(coarse, noise, size, 0, 0, cv::INTER_CUBIC);
  return noise;
}

cv::Mat1f cloud_pattern(cv::Size size, double scale, cv::RNG& random) {
  cv::Mat1f clouds = smooth_noise(size, scale, random);
  clouds += 0.5 * smooth_noise(size, scale / 3, random);
  clouds += 0.25 * smooth_noise(size, scale / 9, random);
  return clouds;
}

cv::Mat3f glazed_surface(Glaze glaze, cv::Size size, cv::RNG& random) {
  const GlazeLook look = look_of(glaze);
  cv::Vec3f colour = look.colour;
  for (float& channel : colour.val) channel *= 1 + random.gaussian(0.004);

  cv::Mat1f shade(1 + look.clouds * cloud_pattern(size, 60, random));
  shade += look.grain * smooth_noise(size, 1.7, random);
  if (look.veins > 0) {
    // Veins follow the lines where a wide cloud pattern crosses zero.
    cv::Mat1f veins;
    cv::exp(-9 * cv::abs(cloud_pattern(size, 170, random)), veins);
    shade -= look.veins * veins;
  }
  cv::Mat3f surface;
  cv::transform(shade, surface, colour);
  return surface;
}

}  // namespace kilnsight::generator
