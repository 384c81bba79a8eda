#include "detect/detector.hpp"

namespace kilnsight {

fuzzy::FloatMatrix describe_cells(const features::Descriptor& descriptor, const features::FeatureMap& map,
                                  std::span<const cv::Point> cells) {
  fuzzy::FloatMatrix described(std::ssize(cells), descriptor.size());
  fuzzy::FloatVector padded(descriptor.stride);
  for (int k = 0; k < described.rows(); ++k) {
    map.describe(cells[k].y, {cells[k].x, cells[k].x + 1}, descriptor.size(), padded.data());
    described.row(k) = padded.head(descriptor.size());
  }
  return described;
}

std::vector<std::shared_ptr<const features::Descriptor>> make_descriptors(const Recipe& recipe, bool colour) {
  const auto texture = features::texture_descriptor(recipe.stages.cell, colour);
  if (recipe.classifier.level == Level::image) return {features::global_descriptor(recipe.stages.image, texture)};
  return {texture};
}

}  // namespace kilnsight
