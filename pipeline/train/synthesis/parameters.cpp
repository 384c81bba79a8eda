#include <cmath>

#include "kilnsight/fuzzy/quantile.hpp"
#include "train/synthesis/chance.hpp"
#include "train/synthesis/synthetic_defect.hpp"

namespace kilnsight {

double faintest_contrast(const cv::Mat& frame, const features::Capture& capture) {
  constexpr int kStep = 4;
  cv::RNG random;
  std::vector<double> steps;
  for (int sample = 0; sample < 200; ++sample) {
    const cv::Point2d place = point_inside(capture.outline, kStep, random);
    const int x = std::clamp(cvRound(place.x), 0, frame.cols - 1 - kStep);
    const int y = std::clamp(cvRound(place.y), 0, frame.rows - 1 - kStep);
    const double here = features::luma_at(frame, x, y);
    steps.push_back(
        std::hypot(features::luma_at(frame, x + kStep, y) - here, features::luma_at(frame, x, y + kStep) - here) /
        (here + 0.01));
  }
  return std::clamp(0.05 + 2.5 * fuzzy::quantile(steps, 0.75), 0.0, 0.32);
}

DefectParameters random_defect(cv::Size frame, double faint, cv::RNG& random) {
  const double side = std::min(frame.width, frame.height);
  const auto contrast = [&](double faintest, double plainest, double darker) {
    const double change = log_uniform(random, std::min(faintest, 0.9 * plainest), plainest);
    return chance(random, darker) ? -change : change * 1.3;
  };

  // Only on a smooth glaze is a soft stain told from the surface's own shading.
  if (faint < 0.2 && chance(random, 0.12)) {
    return {DefectKind::stain, log_uniform(random, std::min(20.0, side / 4), std::min(110.0, side / 2)),
            contrast(faint, 0.4, 0.8)};
  }
  const double kind = random.uniform(0.0, 1.0);
  if (kind < 0.3) {
    // The smaller a spot is, the deeper it must be to count as a defect.
    const double size = log_uniform(random, 3.5, std::min(40.0, side / 2));
    return {DefectKind::spot, size, contrast(faint * std::max(1.2, 9 / size), 0.8, 0.8)};
  }
  if (kind < 0.6) return {DefectKind::line, log_uniform(random, 16, std::min(300.0, side)), contrast(faint, 0.7, 0.8)};
  if (kind < 0.8)
    return {DefectKind::chip, log_uniform(random, 14, std::min(140.0, side / 2)), contrast(faint * 1.5, 0.9, 0.65)};
  return {DefectKind::patch, log_uniform(random, std::min(60.0, side / 2), std::min(400.0, side * 2)),
          contrast(faint * 0.5, 0.5, 0.5)};
}

DefectParameters wide_defect(cv::Size frame, cv::RNG& random) {
  const double contrast = random.uniform(0.15, 0.4) * (chance(random, 0.5) ? 1 : -1);
  return {DefectKind::patch, std::sqrt(frame.area()) * random.uniform(0.8, 1.4), contrast};
}

}  // namespace kilnsight
