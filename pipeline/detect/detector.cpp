#include "detect/detector.hpp"

#include <opencv2/core/fast_math.hpp>

namespace kilnsight {

double SurfacePrior::log_odds(std::span<const float> extremes) const {
  const auto values = fuzzy::FloatVector::Map(extremes.data(), std::ssize(extremes));
  return std::clamp(weights.dot(values.cast<double>()) + offset, -limit, limit);
}

fuzzy::FloatMatrix describe_cells(const features::Descriptor& descriptor, const features::FeatureMap& map,
                                  std::span<const cv::Point> cells) {
  fuzzy::FloatMatrix described(std::ssize(cells), descriptor.size());
  fuzzy::FloatVector padded(descriptor.stride);
  for (int k = 0; k < described.rows(); ++k) {
    map.describe(cells[k].y, {cells[k].x, cells[k].x + 1}, padded.data());
    described.row(k) = padded.head(descriptor.size());
  }
  return described;
}

std::vector<float> feature_extremes(const features::FeatureMap& map) {
  std::vector<float> extremes = map.cheap_quantiles(0.99);
  std::ranges::copy(map.cheap_quantiles(0.01), std::back_inserter(extremes));
  return extremes;
}

int pyramid_levels_for(double part_width) {
  // In the coarsest level's pixels: a stain a third as wide as this is a spot there.
  constexpr double kWidestPart = 130;
  return 1 + std::max(0, cvCeil(std::log(part_width / kWidestPart) / std::log(kPyramidStep)));
}

std::vector<std::shared_ptr<const features::Descriptor>> make_descriptors(const Recipe& recipe, bool colour,
                                                                          int pyramid_levels) {
  std::vector descriptors{features::texture_descriptor(recipe.stages.cell, colour)};
  if (recipe.classifier.level == Level::image)
    return {features::global_descriptor(recipe.stages.image, descriptors.front())};
  while (std::ssize(descriptors) < pyramid_levels) {
    descriptors.push_back(
        features::texture_descriptor(recipe.stages.cell, colour, kPyramidStep * descriptors.back()->reduction));
  }
  return descriptors;
}

}  // namespace kilnsight
