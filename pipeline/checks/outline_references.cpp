#include "checks/outline_references.hpp"

#include <opencv2/imgproc.hpp>

namespace kilnsight {
namespace {

// A convex outline's support function, as a share of its mean.
fuzzy::FloatVector support_of(const features::Outline& outline, Eigen::Index directions) {
  const cv::Moments moments = cv::moments(outline.corners);
  const cv::Point2f centre = cv::Point2d(moments.m10, moments.m01) / std::max(moments.m00, 1.0);
  const Eigen::ArrayXf angles = Eigen::ArrayXf::LinSpaced(directions + 1, 0, 2 * CV_PI).head(directions);
  const Eigen::ArrayXf across = angles.cos();
  const Eigen::ArrayXf down = angles.sin();
  Eigen::ArrayXf support = Eigen::ArrayXf::Ones(directions);
  for (const cv::Point2f corner : outline.corners) {
    support = support.max((corner.x - centre.x) * across + (corner.y - centre.y) * down);
  }
  return support.transpose() / support.mean();
}

// The widest gap between two shapes at the turn that fits best, or `best` if that is less.
float gap_between(const fuzzy::FloatVector& shape, const float* reference, float best) {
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

}  // namespace

OutlineReferences OutlineReferences::fit(std::span<const features::Outline> outlines) {
  constexpr Eigen::Index kDirections = 720;
  constexpr Eigen::Index kMostReferences = 16;
  const Eigen::Index count = std::min(std::ssize(outlines), kMostReferences);
  OutlineReferences references{fuzzy::FloatMatrix(count, kDirections)};
  for (Eigen::Index k = 0; k < count; ++k)
    references.supports.row(k) = support_of(outlines[k * outlines.size() / count], kDirections);
  return references;
}

double OutlineReferences::gap(const features::Outline& outline) const {
  const fuzzy::FloatVector shape = support_of(outline, supports.cols());
  float least = HUGE_VALF;
  for (const auto& reference : supports.rowwise()) least = gap_between(shape, reference.data(), least);
  return least;
}

}  // namespace kilnsight
