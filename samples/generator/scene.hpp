#pragma once

#include <opencv2/core.hpp>
#include <vector>

#include "generator/tile.hpp"

namespace kilnsight::generator {

using Path = std::vector<cv::Point2f>;

/// A tile before it is photographed.
struct Scene {
  cv::Mat3f surface;  ///< The tile's colour, continued to the frame's edges.
  cv::Mat1b cover;    ///< How much of each pixel is tile.
  cv::Mat1b mask;
  Path corners;
};

/// Smooth random values of about unit spread, which change over `scale` pixels.
cv::Mat1f smooth_noise(cv::Size size, double scale, cv::RNG& random);

/// The same with two finer octaves.
cv::Mat1f cloud_pattern(cv::Size size, double scale, cv::RNG& random);

/// One of several independent sequences for a seed.
cv::RNG random_stream(int seed, int stream);

/// An antialiased polygon.
cv::Mat1b polygon_cover(cv::Size size, const Path& polygon);

cv::Mat3f glazed_surface(Glaze glaze, cv::Size size, cv::RNG& random);

void print_face(Scene& scene, const TileOptions& options, cv::RNG& random);

void add_defect(Scene& scene, Defect defect, cv::RNG& random);

}  // namespace kilnsight::generator
