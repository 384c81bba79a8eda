#include <algorithm>
#include <cmath>
#include <numbers>
#include <opencv2/imgproc.hpp>

#include "generator/scene.hpp"

namespace kilnsight::generator {
namespace {

constexpr float kFullTurn = 2 * std::numbers::pi_v<float>;
constexpr int kSupersampling = 4;

cv::Point2f heading(float angle) { return {std::cos(angle), std::sin(angle)}; }

/// A point well inside the tile.
cv::Point2f point_on_face(const Scene& scene, cv::RNG& random) {
  const float across = random.uniform(0.15F, 0.85F);
  const float down = random.uniform(0.15F, 0.85F);
  const Path& corners = scene.corners;
  return corners[0] + across * (corners[1] - corners[0]) + down * (corners[3] - corners[0]);
}

/// Grows with the square root of the tile's side, from 1 for a sample tile.
float defect_scale(const Scene& scene) { return std::sqrt(std::min(scene.mask.rows, scene.mask.cols) / 256.0F); }

/// A closed outline whose radius varies by about the share `roughness`.
Path ragged_disc(cv::Point2f centre, float radius, float roughness, cv::RNG& random) {
  constexpr int kPoints = 40;
  std::array<float, kPoints> bulge{};
  for (int lobes = 2; lobes <= 9; ++lobes) {
    const float height = random.uniform(0.0F, 2 * roughness / lobes);
    const float phase = random.uniform(0.0F, kFullTurn);
    for (int k = 0; k < kPoints; ++k) bulge[k] += height * std::sin(phase + lobes * kFullTurn * k / kPoints);
  }
  Path outline;
  for (int k = 0; k < kPoints; ++k)
    outline.push_back(centre + radius * (1 + bulge[k]) * heading(kFullTurn * k / kPoints));
  return outline;
}

/// Calls `paint(pixel, strength)` for each pixel of the tile under the shape, and marks those that it mostly covers.
template <typename Paint>
void stamp_shape(Scene& scene, Path shape, double softness, Paint paint) {
  const int margin = 2 + cvCeil(3 * softness);
  const cv::Rect bounds = cv::boundingRect(shape) - cv::Point(margin, margin) + cv::Size(2 * margin, 2 * margin);
  for (cv::Point2f& point : shape) point = (point - cv::Point2f(bounds.tl())) * kSupersampling;
  cv::Mat1f strength;
  polygon_cover(bounds.size() * kSupersampling, shape).convertTo(strength, CV_32F, 1.0 / 255);
  cv::resize(strength, strength, bounds.size(), 0, 0, cv::INTER_AREA);
  if (softness > 0) cv::GaussianBlur(strength, strength, {}, softness);

  const cv::Rect visible = bounds & cv::Rect({}, scene.mask.size());
  for (int y = visible.y; y < visible.br().y; ++y) {
    for (int x = visible.x; x < visible.br().x; ++x) {
      const float here = strength(y - bounds.y, x - bounds.x);
      if (here > 0.3F && scene.cover(y, x) > 127) scene.mask(y, x) = 255;
      paint(cv::Point(x, y), here);
    }
  }
}

void shade_shape(Scene& scene, const Path& shape, double softness, const cv::Vec3f& gain) {
  stamp_shape(scene, shape, softness, [&](cv::Point at, float strength) {
    scene.surface(at) += strength * (scene.surface(at).mul(gain) - scene.surface(at));
  });
}

/// A thin, wandering line that tapers at both ends.
void add_crack(Scene& scene, cv::RNG& random) {
  constexpr float kStep = 3;
  const int steps = random.uniform(15, 34) * defect_scale(scene);
  const float half_width = random.uniform(0.35F, 0.7F);
  const float darkness = random.uniform(0.35F, 0.6F);
  cv::Point2f at = point_on_face(scene, random);
  const cv::Point2f inwards = (scene.corners[0] + scene.corners[2]) / 2 - at;
  float direction = std::atan2(inwards.y, inwards.x) + random.uniform(-0.8F, 0.8F);
  Path left, right;
  for (int step = 0; step <= steps; ++step) {
    const cv::Point2f side =
        heading(direction + kFullTurn / 4) * half_width * std::sqrt(4.0F * step * (steps - step)) / steps;
    left.push_back(at - side);
    right.push_back(at + side);
    direction += random.gaussian(0.08);
    at += kStep * heading(direction + random.gaussian(0.35));
  }
  left.insert(left.end(), right.rbegin(), right.rend());
  shade_shape(scene, left, 0, cv::Vec3f::all(darkness));
}

/// A tiny crater: in shadow, with a glint on its far rim.
void add_pinhole(Scene& scene, cv::RNG& random) {
  const cv::Point2f centre = point_on_face(scene, random);
  const float radius = random.uniform(1.4F, 2.3F);
  shade_shape(scene, ragged_disc(centre + cv::Point2f(1, 1), radius + 0.7F, 0.03F, random), 0.5, cv::Vec3f::all(1.25F));
  shade_shape(scene, ragged_disc(centre, radius, 0.05F, random), 0, cv::Vec3f::all(0.36F));
}

/// A grain of iron that has stained the glaze around it.
void add_speck(Scene& scene, cv::RNG& random) {
  const cv::Point2f centre = point_on_face(scene, random);
  const float radius = random.uniform(2.2F, 4.0F);
  shade_shape(scene, ragged_disc(centre, 1.4F * radius, 0.15F, random), 1.2, {0.68F, 0.82F, 0.98F});
  shade_shape(scene, ragged_disc(centre, radius, 0.25F, random), 0.4, {0.3F, 0.38F, 0.6F});
}

/// A flake off an edge, which bares the rough body and takes a bite out of the outline.
void add_chip(Scene& scene, cv::RNG& random) {
  const cv::Vec3f body(104, 134, 176);
  const int edge = random.uniform(0, 4);
  const cv::Point2f from = scene.corners[edge];
  const cv::Point2f centre = from + random.uniform(0.05F, 0.95F) * (scene.corners[(edge + 1) % 4] - from);
  const float radius = random.uniform(9.0F, 16.0F) * defect_scale(scene);
  stamp_shape(scene, ragged_disc(centre, radius, 0.22F, random), 0, [&](cv::Point at, float strength) {
    scene.surface(at) += strength * (body * (1 + random.gaussian(0.1)) - scene.surface(at));
  });
  stamp_shape(scene, ragged_disc(centre, 0.4F * radius, 0.3F, random), 0,
              [&](cv::Point at, float strength) { scene.cover(at) = cvRound(scene.cover(at) * (1 - strength)); });
}

/// A patch where the glaze ran thin and pale, inside a thicker, darker rim.
void add_glaze_fault(Scene& scene, cv::RNG& random) {
  const cv::Point2f centre = point_on_face(scene, random);
  const float radius = random.uniform(9.0F, 18.0F) * defect_scale(scene);
  Path outline = ragged_disc(centre, radius, 0.25F, random);
  shade_shape(scene, outline, 1.5, {0.88F, 0.9F, 0.84F});
  for (cv::Point2f& point : outline) point = centre + 0.8F * (point - centre);
  shade_shape(scene, outline, 1.5, {1.2F, 1.2F, 1.48F});
}

}  // namespace

void add_defect(Scene& scene, Defect defect, cv::RNG& random) {
  switch (defect) {
    case Defect::chip:
      return add_chip(scene, random);
    case Defect::crack:
      return add_crack(scene, random);
    case Defect::glaze_fault:
      return add_glaze_fault(scene, random);
    case Defect::pinhole:
      return add_pinhole(scene, random);
    case Defect::speck:
      return add_speck(scene, random);
  }
}

std::string defect_name(Defect defect) {
  constexpr std::array<const char*, kDefects.size()> kNames = {"chip", "crack", "glaze_fault", "pinhole", "speck"};
  return kNames.at(static_cast<size_t>(defect));
}

}  // namespace kilnsight::generator
