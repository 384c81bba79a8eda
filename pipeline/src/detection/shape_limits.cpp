#include "detection/shape_limits.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <opencv2/imgproc.hpp>
#include <vector>

#include "kilnsight/fuzzy/quantile.hpp"

namespace kilnsight {
namespace {

// By second moments, which unlike a rectangle's sides change smoothly with any shape.
double aspect_of(const features::Outline& outline) {
  const cv::Moments moments = cv::moments(outline.corners);
  const double sum = moments.mu20 + moments.mu02;
  const double difference = std::hypot(moments.mu20 - moments.mu02, 2 * moments.mu11);
  return sum > difference ? std::sqrt((sum - difference) / (sum + difference)) : 0;
}

double fill_of(const features::Outline& outline) {
  return cv::contourArea(outline.corners) / std::max(1.0F, cv::minAreaRect(outline.corners).size.area());
}

// The range of all but the most extreme outlines, and half as much again on each side.
std::pair<double, double> usual_range(std::span<const features::Outline> outlines,
                                      double (*measure)(const features::Outline&)) {
  constexpr double kLeastMargin = 0.02;
  std::vector<double> values(outlines.size());
  std::ranges::transform(outlines, values.begin(), measure);
  const double least = fuzzy::quantile(values, 0.02);
  const double most = fuzzy::quantile(values, 0.98);
  const double margin = std::max(kLeastMargin * most, (most - least) / 2);
  return {least - margin, most + margin};
}

}  // namespace

ShapeLimits ShapeLimits::fit(std::span<const features::Outline> outlines) {
  const auto [least_aspect, most_aspect] = usual_range(outlines, aspect_of);
  const auto [least_fill, most_fill] = usual_range(outlines, fill_of);
  const double usual_piece =
      usual_range(outlines, [](const features::Outline& each) { return each.other_piece; }).second;
  return {least_aspect, most_aspect, least_fill, most_fill, std::min(kSecondPart, 0.01 + 1.5 * usual_piece)};
}

std::optional<std::string> ShapeLimits::check(const features::Outline& outline) const {
  if (outline.other_piece > most_other_piece) {
    return fmt::format("another piece, {:.0f}% of the part's size, lies beside it", 100 * outline.other_piece);
  }
  if (const double fill = fill_of(outline); fill < least_fill || fill > most_fill) {
    return fmt::format(
        "a piece may be missing: the outline fills {:.1f}% of its rectangle; training allows {:.1f}% to {:.1f}%",
        100 * fill, 100 * least_fill, 100 * std::min(1.0, most_fill));
  }
  if (const double aspect = aspect_of(outline); aspect < least_aspect || aspect > most_aspect) {
    return fmt::format(
        "a piece may be missing: the part's width is {:.1f}% of its length; training allows {:.1f}% to {:.1f}%",
        100 * aspect, 100 * least_aspect, 100 * std::min(1.0, most_aspect));
  }
  return std::nullopt;
}

}  // namespace kilnsight
