#include "checks/shape_limits.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <opencv2/imgproc.hpp>
#include <vector>

#include "kilnsight/fuzzy/quantile.hpp"

namespace kilnsight {
namespace {

// A convex outline's support function, in pixels.
fuzzy::FloatVector reaches_of(const features::Outline& outline, Eigen::Index directions) {
  const cv::Moments moments = cv::moments(outline.corners);
  const cv::Point2f centre = cv::Point2d(moments.m10, moments.m01) / std::max(moments.m00, 1.0);
  const Eigen::ArrayXf angles = Eigen::ArrayXf::LinSpaced(directions + 1, 0, 2 * CV_PI).head(directions);
  const Eigen::ArrayXf across = angles.cos();
  const Eigen::ArrayXf down = angles.sin();
  Eigen::ArrayXf reaches = Eigen::ArrayXf::Ones(directions);
  for (const cv::Point2f corner : outline.corners) {
    reaches = reaches.max((corner.x - centre.x) * across + (corner.y - centre.y) * down);
  }
  return reaches.transpose();
}

// The widest gap between two shapes at the turn that fits best, or `best` if that is less.
float departure_from(const fuzzy::FloatVector& shape, const float* reference, float best) {
  // Coprime with the number of directions, so that a bad turn shows after a few samples from all around.
  constexpr Eigen::Index kLeap = 107;
  const Eigen::Index count = shape.size();
  for (Eigen::Index turn = 0; turn < count; ++turn) {
    float gap = 0;
    for (Eigen::Index k = 0; k < count && gap < best; ++k) {
      gap = std::max(gap, std::abs(shape[k * kLeap % count] - reference[(k * kLeap + turn) % count]));
    }
    best = std::min(best, gap);
  }
  return best;
}

float least_departure(const fuzzy::FloatVector& reaches, const fuzzy::FloatMatrix& references, Eigen::Index but = -1) {
  const fuzzy::FloatVector shape = reaches / reaches.mean();
  float least = HUGE_VALF;
  for (Eigen::Index row = 0; row < references.rows(); ++row) {
    if (row != but) least = departure_from(shape, references.row(row).data(), least);
  }
  return least;
}

}  // namespace

ShapeLimits ShapeLimits::fit(std::span<const features::Outline> outlines) {
  constexpr Eigen::Index kDirections = 720;
  constexpr Eigen::Index kMostReferences = 16;
  constexpr Eigen::Index kMostTried = 10 * kMostReferences;
  const Eigen::Index tried = std::min(std::ssize(outlines), kMostTried);
  fuzzy::FloatMatrix reaches(tried, kDirections);
  std::vector<double> pieces;
  std::vector<double> surrounds;
  for (Eigen::Index k = 0; k < tried; ++k) {
    const features::Outline& outline = outlines[k * outlines.size() / tried];
    reaches.row(k) = reaches_of(outline, kDirections);
    pieces.push_back(outline.other_piece);
    surrounds.push_back(outline.surround);
  }

  const Eigen::Index spacing = (tried + kMostReferences - 1) / kMostReferences;
  ShapeLimits limits{reaches(Eigen::seq(0, Eigen::last, spacing), Eigen::all)};
  for (auto row : limits.references.rowwise()) row /= row.mean();
  std::vector<double> departures(tried);
  for (Eigen::Index k = 0; k < tried; ++k) {
    departures[k] = least_departure(reaches.row(k), limits.references, k % spacing == 0 ? k / spacing : -1);
  }
  // An outline is found to a pixel or two, and sound parts differ by a hundredth.
  const double least = std::max(0.01, 2.5 / reaches.mean());
  limits.most_departure = std::max(least, 2.5 * fuzzy::quantile(departures, 0.95));
  limits.most_other_piece = std::min(kSecondPart, 0.01 + 2 * fuzzy::quantile(pieces, 0.98));
  limits.most_surround = 0.011 + 2 * fuzzy::quantile(surrounds, 0.98);
  return limits;
}

std::optional<std::string> ShapeLimits::check(const features::Outline& outline) const {
  if (outline.other_piece > most_other_piece) {
    return fmt::format("another piece, {:.0f}% of the part's size, lies beside it", 100 * outline.other_piece);
  }
  if (outline.surround > most_surround) {
    return fmt::format("something juts out along {:.0f}% of the outline, or lies against it", 100 * outline.surround);
  }
  const fuzzy::FloatVector reaches = reaches_of(outline, references.cols());
  const double departure = least_departure(reaches, references);
  if (departure <= most_departure) return std::nullopt;
  return fmt::format("a piece may be missing: the outline is {:.1f} px from any trained one; training allows {:.1f}",
                     departure * reaches.mean(), most_departure * reaches.mean());
}

}  // namespace kilnsight
